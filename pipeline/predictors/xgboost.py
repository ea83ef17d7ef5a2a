"""This predictor is boosted trees with balanced class weights, on the same k best features as the logistic model."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.feature_model import FeatureModel, TrainingStatistics, Values
from pipeline.predictors.protocol import Fit, Floats, TrainingData
from pipeline.predictors.search import balanced_weights, fit_on_best_features
from pipeline.progress import Progress

TREES = 60
PARAMETERS = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.15, "max_bin": 64, "nthread": 1}
_FILE = "trees.json"


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(FeatureModel):
    """A tree model is a fitted XGBoost booster. The library is loaded only when the model first scores a window."""

    trees: bytes
    """The trees in XGBoost's JSON format. They take standardised features."""

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.trees))

    def margins(self, values: Values) -> Floats:
        margin = self._booster.inplace_predict(self.statistics.standardise(values), predict_type="margin")
        return np.asarray(margin, dtype=np.float64)[:, None]

    @cached_property
    def _splits(self) -> list[tuple[int, float]]:
        """Each split of every tree is a feature's index and a standardised threshold."""
        splits = []
        for tree in json.loads(self.trees)["learner"]["gradient_booster"]["model"]["trees"]:
            nodes = zip(tree["split_indices"], tree["split_conditions"], tree["left_children"], strict=True)
            # A leaf has no child, which XGBoost writes as -1.
            splits += [(feature_index, threshold) for feature_index, threshold, child in nodes if child >= 0]
        return splits

    def landmarks(self, feature_index: int) -> Floats:
        """Return the ends of a feature's training range, and one value between each two of its splits."""
        statistics = self.statistics
        standardised = np.array([threshold for feature, threshold in self._splits if feature == feature_index])
        thresholds = standardised * statistics.scale[feature_index] + statistics.mean[feature_index]
        edges = np.unique(np.r_[statistics.lowest[feature_index], thresholds, statistics.highest[feature_index]])
        midpoints = (edges[:-1] + edges[1:]) / 2
        return np.r_[edges[:1], midpoints, edges[-1:]]

    def contributions(self, values: Values) -> Floats:
        """Return each window's TreeSHAP values, with the base value in a last column."""
        import xgboost

        matrix = xgboost.DMatrix(self.statistics.standardise(values))
        return np.asarray(self._booster.predict(matrix, pred_contribs=True), dtype=np.float64)

    def exact_shap(self, filled: Floats) -> tuple[Floats, float]:
        contributions = self.contributions(filled)
        return contributions[:, :-1], float(contributions[0, -1])

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_bytes(self.trees)
        return {"kind": "trees", "seen": self.statistics.to_json()}

    @classmethod
    def open(cls, data: dict[str, Any], folder: Path) -> Self:
        return cls(TrainingStatistics.from_json(data["seen"]), (folder / _FILE).read_bytes())


def fit(data: TrainingData, progress: Progress) -> Fit:
    """Search the preictal period and the number of features, and fit the best on the whole training period."""
    return fit_on_best_features(data, progress, _models)


def _models(
    statistics: TrainingStatistics, standardised: Floats, preictal: NDArray[np.bool_], k_grid: Sequence[int]
) -> Iterator[TreeModel]:
    """Yield a model of the first k features for each k."""
    import xgboost

    for k in k_grid:
        matrix = xgboost.DMatrix(standardised[:, :k], preictal, weight=balanced_weights(preictal), nthread=1)
        booster = xgboost.train(PARAMETERS, matrix, TREES)
        yield TreeModel(statistics.first(k), bytes(booster.save_raw("json")))
