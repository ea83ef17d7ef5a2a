"""This solver fits logistic regressions and linear SVMs by Newton's method.

It gives the weights that scikit-learn's `LogisticRegression` and `LinearSVC` converge to, and the tests hold it to
them. A search is much quicker with it, because each fit starts from the answer at the neighbouring grid point.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.predictors.protocol import Floats

_MOST_STEPS = 200
_TOLERANCE = 1e-9
"""The fit has converged when a step promises less than this share of the objective."""
_SUFFICIENT_DECREASE = 1e-4
"""A step is halved until it gives this share of the decrease that it promised (Armijo's rule)."""
_SMALLEST_STEP = 1e-9
_JITTER = 1e-12
"""It is added to the Hessian's diagonal, so that an unpenalised intercept cannot make it singular."""


def signed_rows(standardised: Floats, preictal: NDArray[np.bool_]) -> Floats:
    """Return the rows that `solve` takes: 1 and then a window's features, all negated for an interictal window.

    A row times the weights is then positive if the window is called correctly. The array is stored by column, so
    that its first k columns need no copy.
    """
    rows = np.ones((len(standardised), standardised.shape[1] + 1), order="F")
    rows[:, 1:] = standardised
    rows *= np.where(preictal, 1.0, -1.0)[:, None]
    return rows


def resized(weights: Floats, k: int) -> Floats:
    """Return the intercept and `k` weights, by dropping the last weights or by adding zeros."""
    missing = max(k + 1 - len(weights), 0)
    return np.r_[weights[: k + 1], np.zeros(missing)]


def solve(signed: Floats, cost: Floats | float, start: Floats, *, hinge: bool) -> Floats:
    """Find the weights that minimise ½‖weights‖² + Σ cost × loss(margin).

    Args:
        signed: The training windows as `signed_rows` gives them, of the shape (windows, 1 + features).
        cost: The weight of each window's loss, or one weight for all, which scikit-learn calls C.
        start: The intercept and the weights to start from.
        hinge: Whether the loss is an SVM's squared hinge, rather than the logistic loss.

    Returns:
        The intercept, followed by one weight for each feature.
    """
    penalty = np.ones(len(start))
    if not hinge:
        penalty[0] = 0  # Only LinearSVC penalises its intercept.

    def objective_at(weights: Floats, margins: Floats) -> float:
        return float(penalty @ weights**2 / 2 + (cost * _loss(margins, hinge)).sum())

    weights = start
    margins = signed @ start
    objective = objective_at(weights, margins)
    for _ in range(_MOST_STEPS):
        descent, curvature = _loss_derivatives(margins, hinge)
        gradient = penalty * weights - (cost * descent) @ signed
        weighted_rows = signed * np.sqrt(cost * curvature)[:, None]
        hessian = weighted_rows.T @ weighted_rows + np.diag(penalty + _JITTER)
        step = np.linalg.solve(hessian, -gradient)
        promised = -gradient @ step
        if promised < _TOLERANCE * objective:
            return weights + step

        margin_step = signed @ step
        size = 1.0
        new_objective = objective_at(weights + step, margins + margin_step)
        while new_objective > objective - _SUFFICIENT_DECREASE * size * promised and size > _SMALLEST_STEP:
            size /= 2
            new_objective = objective_at(weights + size * step, margins + size * margin_step)

        earlier_margins = margins
        weights = weights + size * step
        margins = margins + size * margin_step
        objective = new_objective
        if hinge and size == 1 and ((earlier_margins < 1) == (margins < 1)).all():
            break  # The objective is quadratic while the same windows are inside the margin, so the step was exact.
    return weights


def _loss(margins: Floats, hinge: bool) -> Floats:
    if hinge:
        return np.maximum(1 - margins, 0) ** 2
    return np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)  # log(1 + e⁻ᵐ), without overflow.


def _loss_derivatives(margins: Floats, hinge: bool) -> tuple[Floats, Floats]:
    """Return how steeply each window's loss falls as its margin grows, and the loss's second derivative."""
    if hinge:
        return 2 * np.maximum(1 - margins, 0), np.where(margins < 1, 2.0, 0.0)
    error_probability = expit(-margins)
    return error_probability, error_probability * (1 - error_probability)
