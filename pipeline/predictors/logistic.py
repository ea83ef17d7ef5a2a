"""Logistic regression with balanced class weights, on the k best features."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.feature_model import TrainingStatistics
from pipeline.predictors.linear import LinearModel, resized, signed_rows, solve
from pipeline.predictors.protocol import Fit, Floats, TrainingData
from pipeline.predictors.search import balanced_weights, fit_on_best_features
from pipeline.progress import Progress


def fit(data: TrainingData, progress: Progress) -> Fit:
    return fit_on_best_features(data, progress, _models)


def _models(
    statistics: TrainingStatistics, standard: Floats, preictal: NDArray[np.bool_], ks: Sequence[int]
) -> Iterator[LinearModel]:
    signed, cost, w = signed_rows(standard, preictal), balanced_weights(preictal), np.zeros(1)
    for k in ks:
        w = solve(signed[:, : k + 1], cost, resized(w, k), hinge=False)
        yield LinearModel(statistics.first(k), w[None, 1:], w[:1], np.ones((1, k), dtype=bool))
