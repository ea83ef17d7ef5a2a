"""`from_estimator` makes a predictor of any scikit-learn-style classifier."""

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
    """A user's fitted classifier can be explained, but not saved: the only way to store any estimator is a pickle."""

    estimator: Any

    def margins(self, values: Values) -> Floats:
        """Return the classifier's decision function, or else its log-odds, or else ±1 for its call."""
        standardised = self.statistics.standardise(values)
        if hasattr(self.estimator, "decision_function"):
            margin = self.estimator.decision_function(standardised)
        elif hasattr(self.estimator, "predict_proba"):
            probability = self.estimator.predict_proba(standardised)[:, 1]
            margin = logit(np.clip(probability, 1e-6, 1 - 1e-6))
        else:
            margin = np.where(self.estimator.predict(standardised) > 0.5, 1.0, -1.0)
        return np.asarray(margin, dtype=np.float64).reshape(-1, 1)


def from_estimator(estimator: Any) -> Predictor:
    """Return a predictor that `train` can take, which fits copies of a classifier.

    It searches the preictal period and k as the logistic model does. Each copy gets the k best features, standardised,
    of a balanced sample of windows.

    Args:
        estimator: An unfitted classifier with `fit`, and with `decision_function`, `predict_proba` or `predict`. Any
            `random_state` of it that is left at None takes the run's seed.
    """

    def fit(data: TrainingData, progress: Progress) -> Fit:
        return fit_on_best_features(data, progress, partial(_models, estimator, data.settings.seed))

    return fit


def _models(
    estimator: Any,
    seed: int,
    statistics: TrainingStatistics,
    standardised: Floats,
    preictal: NDArray[np.bool_],
    k_grid: Sequence[int],
) -> Iterator[EstimatorModel]:
    """Yield a fitted copy of the estimator for each k, all from the same balanced sample."""
    rows = balanced_sample(np.where(preictal, Phase.PREICTAL, Phase.INTERICTAL), seed, member=0)
    for k in k_grid:
        copy = _seeded_copy(estimator, seed)
        copy.fit(standardised[rows, :k], preictal[rows].astype(int))
        yield EstimatorModel(statistics.first(k), copy)


def _seeded_copy(estimator: Any, seed: int) -> Any:
    """Return an unfitted copy in which every `random_state` that was None is `seed`."""
    copy = clone(estimator, safe=False)
    parameters = copy.get_params() if hasattr(copy, "get_params") else {}
    seeds = {name: seed for name, value in parameters.items() if name.endswith("random_state") and value is None}
    if seeds:
        copy.set_params(**seeds)
    return copy
