"""This predictor is a logistic regression with balanced class weights, on the k best features."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.feature_model import TrainingStatistics
from pipeline.predictors.linear import LinearModel
from pipeline.predictors.protocol import Fit, Floats, TrainingData
from pipeline.predictors.search import balanced_weights, fit_on_best_features
from pipeline.predictors.solver import resized, signed_rows, solve
from pipeline.progress import Progress


def fit(data: TrainingData, progress: Progress) -> Fit:
    """Search the preictal period and the number of features, and fit the best on the whole training period."""
    return fit_on_best_features(data, progress, _models)


def _models(
    statistics: TrainingStatistics, standardised: Floats, preictal: NDArray[np.bool_], k_grid: Sequence[int]
) -> Iterator[LinearModel]:
    """Yield a model of the first k features for each k. Each fit starts from the one before."""
    signed = signed_rows(standardised, preictal)
    cost = balanced_weights(preictal)
    solution = np.zeros(1)
    for k in k_grid:
        solution = solve(signed[:, : k + 1], cost, resized(solution, k), hinge=False)
        yield LinearModel(
            statistics.first(k), weights=solution[None, 1:], intercepts=solution[:1], chosen=np.ones((1, k), dtype=bool)
        )
