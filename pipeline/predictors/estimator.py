"""Any scikit-learn-style classifier as a predictor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.base import clone

from pipeline.periods import Phase
from pipeline.predictors.feature_model import FeatureModel, TrainingStatistics, Values
from pipeline.predictors.protocol import Fit, Floats, Predictor, TrainingData
from pipeline.predictors.search import balanced_sample, fit_on_best_features
from pipeline.progress import Progress


@dataclass(frozen=True, eq=False, repr=False)
class EstimatorModel(FeatureModel):
    """It can be explained, but not saved: the only way to store any estimator is a pickle."""

    estimator: Any

    def margins(self, values: Values) -> Floats:
        standard = self.statistics.standardise(values)
        if hasattr(self.estimator, "decision_function"):
            margin = self.estimator.decision_function(standard)
        elif hasattr(self.estimator, "predict_proba"):
            margin = logit(np.clip(self.estimator.predict_proba(standard)[:, 1], 1e-6, 1 - 1e-6))
        else:
            margin = np.where(self.estimator.predict(standard) > 0.5, 1.0, -1.0)
        return np.asarray(margin, dtype=np.float64).reshape(-1, 1)


def from_estimator(estimator: Any) -> Predictor:
    """Copies of `estimator` get the k best features, standardised, of a balanced sample of windows.

    Any `random_state` that is left at None takes the run's seed.
    """

    def fit(data: TrainingData, progress: Progress) -> Fit:
        return fit_on_best_features(data, progress, partial(_models, estimator, data.settings.seed))

    return fit


def _models(
    estimator: Any,
    seed: int,
    statistics: TrainingStatistics,
    standard: Floats,
    preictal: NDArray[np.bool_],
    ks: Sequence[int],
) -> Iterator[EstimatorModel]:
    rows = balanced_sample(np.where(preictal, Phase.PREICTAL, Phase.INTERICTAL), seed, 0)
    for k in ks:
        copy = clone(estimator, safe=False)
        given = copy.get_params() if hasattr(copy, "get_params") else {}
        if unset := [name for name, value in given.items() if name.endswith("random_state") and value is None]:
            copy.set_params(**dict.fromkeys(unset, seed))
        copy.fit(standard[rows, :k], preictal[rows].astype(int))
        yield EstimatorModel(statistics.first(k), copy)
