"""Boosted trees with balanced weights, on the same k best features as the logistic model."""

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
    trees: bytes
    """In XGBoost's JSON format. They take standardised features."""

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.trees))

    def margins(self, values: Values) -> Floats:
        margin = self._booster.inplace_predict(self.statistics.standardise(values), predict_type="margin")
        return np.asarray(margin, dtype=np.float64)[:, None]

    @cached_property
    def _splits(self) -> list[tuple[int, float]]:
        trees = json.loads(self.trees)["learner"]["gradient_booster"]["model"]["trees"]
        nodes = (zip(t["split_indices"], t["split_conditions"], t["left_children"], strict=True) for t in trees)
        return [(position, value) for tree in nodes for position, value, child in tree if child >= 0]

    def landmarks(self, position: int) -> Floats:
        """One value between each two splits."""
        statistics = self.statistics
        splits = np.array([value for own, value in self._splits if own == position])
        edges = np.unique(
            np.r_[
                statistics.lowest[position],
                splits * statistics.scale[position] + statistics.mean[position],
                statistics.highest[position],
            ]
        )
        return np.r_[edges[:1], (edges[:-1] + edges[1:]) / 2, edges[-1:]]

    def contributions(self, values: Values) -> Floats:
        """TreeSHAP values, and the base value in a last column."""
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
    return fit_on_best_features(data, progress, _models)


def _models(
    statistics: TrainingStatistics, standard: Floats, preictal: NDArray[np.bool_], ks: Sequence[int]
) -> Iterator[TreeModel]:
    import xgboost

    for k in ks:
        matrix = xgboost.DMatrix(standard[:, :k], preictal, weight=balanced_weights(preictal), nthread=1)
        yield TreeModel(statistics.first(k), bytes(xgboost.train(PARAMETERS, matrix, TREES).save_raw("json")))
