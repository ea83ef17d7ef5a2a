"""Ictalens's own classifier blends quick models, weighted by how they do on inner folds of the training rows."""

import warnings
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from pipeline.segments import learners
from pipeline.segments.data import Rows, Values
from pipeline.segments.learners import Learner
from pipeline.segments.protocol import TrainingSet

INNER_FOLDS = 4
INNER_ROWS = 7000
"""The learners are weighed on about this many rows."""
KERNEL_ROWS = 12_000
"""A kernel's memory grows with the square of the rows, so a larger table gets no learner that has one."""
NARROW = 32
WIDE = 200
"""A table is narrow up to the first number of columns, and wide above the second."""
LEAST_WEIGHT = 0.05
"""A learner with less than this share of the weight is left out of the blend."""


class Blend:
    """A blend's probabilities are the weighted mean of its members'. `weights` has each member's weight by name."""

    def __init__(self, training: TrainingSet) -> None:
        self._scaler = _Scaler(training.values, training.labels)
        values = self._scaler.transform(training.values)
        rows, columns = values.shape
        candidates = _suitable_learners(rows, columns, training.classes)
        with warnings.catch_warnings(action="ignore"):  # Some fits are stopped before they converge, on purpose.
            self.weights = _weigh(candidates, values, training)
            self._members = {
                name: candidates[name](values, training.labels, training.settings.seed) for name in self.weights
            }

    def predict_proba(self, values: Values) -> Values:
        scaled = self._scaler.transform(values)
        shares = (weight * self._members[name].predict_proba(scaled) for name, weight in self.weights.items())
        return np.asarray(sum(shares))


def _suitable_learners(rows: int, columns: int, classes: int) -> dict[str, Learner]:
    """Return the learners that are worth trying on a table of this size, by the names that a run records."""
    short = rows <= KERNEL_ROWS
    narrow = columns <= NARROW
    wide = columns > WIDE
    suitable: dict[str, Learner] = {}
    if short:
        suitable["Laplace ridge"] = learners.KernelRidge
        if narrow:
            suitable["nearest neighbour"] = learners.NearestNeighbour
        elif classes > 2:
            suitable["Gaussian ridge"] = partial(learners.KernelRidge, gaussian=True)
        else:
            suitable["support vectors"] = learners.SupportVectors
    if narrow:
        suitable["densities"] = learners.Mixtures
        suitable["quadratic"] = learners.Quadratic
    if not short or not (narrow or wide):
        suitable["network"] = learners.AveragedNetwork
    if not short or not wide:
        suitable["trees"] = learners.boosted_trees
    return suitable


def _weigh(candidates: dict[str, Learner], values: Values, training: TrainingSet) -> dict[str, float]:
    """Return the weights, which add up to 1, of the learners that earn a place in the blend.

    They are the non-negative least-squares fit of the learners' held-out probabilities to the true classes.
    """
    rows = learners.sample_rows(training.labels, training.settings.seed, INNER_ROWS)
    held_out = _held_out_probabilities(list(candidates.values()), values, training, rows)
    truth = np.eye(training.classes)[training.labels[rows]]
    weights, _ = nnls(held_out.reshape(len(candidates), -1).T, truth.ravel())
    weights += 1e-9  # If no learner is of any use, all count equally.
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return {name: float(weight / weights.sum()) for name, weight in zip(candidates, weights, strict=True) if weight}


def _held_out_probabilities(
    candidates: list[Learner], values: Values, training: TrainingSet, rows: Rows
) -> NDArray[np.float64]:
    """Cross-validate each learner within `rows`. Return probabilities of the shape (learners, rows, classes)."""
    probabilities = np.empty((len(candidates), len(rows), training.classes))
    for done, (train, test) in enumerate(training.splitter.part(rows).pairs(INNER_FOLDS)):
        training.progress(done / (INNER_FOLDS + 1))
        for position, learner in enumerate(candidates):
            fitted = learner(values[rows[train]], training.labels[rows[train]], training.settings.seed)
            probabilities[position, test] = fitted.predict_proba(values[rows[test]])
            del fitted  # A kernel is large, so the next learner should not have to share the memory with it.
    return probabilities


class _Scaler:
    """The scaler standardises and clips the columns. Those of a narrow table are also whitened."""

    def __init__(self, values: Values, labels: Rows) -> None:
        self._mean = values.mean(axis=0)
        deviation = values.std(axis=0)
        varies = deviation > 1e-6 * np.abs(self._mean)
        self._scale = np.where(varies, deviation, np.float32(np.inf))  # A constant column becomes 0.
        self._whitening: Values | None = None
        if 1 < values.shape[1] <= NARROW:
            self._whitening = _whitening(self.transform(values), labels)

    def transform(self, values: Values) -> Values:
        standardised = (values - self._mean) / self._scale
        if self._whitening is None:
            return np.asarray(standardised.clip(-6, 6))
        return np.asarray(standardised.clip(-50, 50) @ self._whitening)


def _whitening(values: Values, labels: Rows) -> Values:
    """Return the matrix that removes the correlations which the classes share, and makes a typical value 1 in size."""
    covariances = [np.cov(values[labels == label].T, bias=True) for label in np.unique(labels)]
    shared = np.mean([covariance / max(np.trace(covariance), 1e-9) for covariance in covariances], axis=0)
    variances, axes = np.linalg.eigh(shared)
    whitening = axes / np.sqrt(np.maximum(variances, 1e-6))
    typical_size = np.median(np.abs(values @ whitening))
    return (whitening / max(typical_size, 1e-6)).astype(np.float32)
