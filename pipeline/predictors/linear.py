"""Linear models, as plain numbers that can be stored and explained, and the solver that fits them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel, TrainingStatistics, Values
from pipeline.predictors.protocol import Floats


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(FeatureModel):
    weights: Floats
    """One row a member, per standard deviation. 0 where that member did not choose the feature."""
    intercepts: Floats
    chosen: NDArray[np.bool_]
    """Which features each member chose."""

    @property
    def slopes(self) -> Floats:
        """The weights per unit of each feature."""
        return self.weights / self.statistics.scale

    def margins(self, values: Values) -> Floats:
        return self.statistics.standardise(values) @ self.weights.T + self.intercepts

    @property
    def members(self) -> int:
        return len(self.weights)

    def coefficients(self) -> tuple[Floats, NDArray[np.intp]]:
        return self.weights.mean(axis=0), self.chosen.sum(axis=0)

    def exact_shap(self, filled: Floats) -> tuple[Floats, float] | None:
        """One linear model adds up exactly, against the mean window. The median of several does not."""
        if self.members > 1:
            return None
        base = float(self.score(self.statistics.mean[None])[0])
        return self.statistics.standardise(filled) * self.weights, base

    def exact_flips(self, filled: Floats) -> Floats:
        """Each member changes its vote at one known distance; the answer is where the majority does."""
        margins = self.margins(filled)[:, None, None, :]
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = -margins / (self.weights.T[:, None, :] * DIRECTIONS[:, None])
        crossing[~(crossing >= 0)] = np.inf
        members = margins.shape[-1]
        if members == 1:
            return np.asarray(crossing[..., 0])
        order = crossing.argsort(axis=-1)
        change = np.take_along_axis(np.broadcast_to(np.where(margins > 0, -1, 1), crossing.shape), order, axis=-1)
        before = (margins > 0).sum(axis=-1, keepdims=True)
        reverses = (2 * (before + change.cumsum(axis=-1)) > members) != (2 * before > members)
        return np.asarray(np.where(reverses, np.take_along_axis(crossing, order, axis=-1), np.inf).min(axis=-1))

    def scores_along(self, filled: Floats, order: NDArray[np.intp]) -> Floats:
        steps = self.statistics.standardise(filled)[:, order, None] * self.weights.T[order]
        return np.asarray(np.median(steps.cumsum(axis=1) + self.intercepts, axis=2))

    def scores_over_grid(self, filled: Floats, position: int, grid: Floats) -> Floats:
        """An ensemble gives its members' mean margin, which stays a straight line."""
        slopes = self.slopes.mean(axis=0)
        rest = (
            (filled - self.statistics.mean) @ slopes + self.intercepts.mean() - filled[:, position] * slopes[position]
        )
        return rest[:, None] + grid * slopes[position]

    def save(self, folder: Path) -> dict[str, Any]:
        arrays = {name: getattr(self, name).tolist() for name in ("weights", "intercepts", "chosen")}
        return {"kind": "linear", "seen": self.statistics.to_json()} | arrays

    @classmethod
    def open(cls, data: dict[str, Any], folder: Path) -> Self:
        return cls(
            TrainingStatistics.from_json(data["seen"]),
            *(np.array(data[name]) for name in ("weights", "intercepts", "chosen")),
        )


def solve(signed: Floats, cost: Floats | float, start: Floats, *, hinge: bool) -> Floats:
    """The weights that scikit-learn's `LinearSVC` (with `hinge`) or `LogisticRegression` converge to.

    Each row of `signed` is 1 and then a window's features, negated for an interictal window. The result
    starts with the intercept. Newton's method from a neighbouring grid point's answer needs few steps.
    """
    penalty = np.ones(len(start))
    penalty[0] = hinge  # Only LinearSVC penalises its intercept.

    def objective(w: Floats, margin: Floats) -> float:
        loss = np.maximum(1 - margin, 0) ** 2 if hinge else np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)
        return float(penalty @ w**2 / 2 + (cost * loss).sum())

    w, margin = start, signed @ start
    value = objective(w, margin)
    for _ in range(200):
        pull = 2 * np.maximum(1 - margin, 0) if hinge else expit(-margin)
        curvature = 2.0 * (margin < 1) if hinge else pull * (1 - pull)
        gradient = penalty * w - (cost * pull) @ signed
        scaled = signed * np.sqrt(cost * curvature)[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty + 1e-12), -gradient)
        gain, moved = -gradient @ step, signed @ step
        if gain < 1e-9 * value:
            return w + step
        size = 1.0
        while (new := objective(w + size * step, margin + size * moved)) > value - 1e-4 * size * gain and size > 1e-9:
            size /= 2
        before, w, margin, value = margin, w + size * step, margin + size * moved, new
        if hinge and size == 1 and ((before < 1) == (margin < 1)).all():
            break  # The objective is quadratic while the same windows are inside the margin.
    return w


def signed_rows(standard: Floats, preictal: NDArray[np.bool_]) -> Floats:
    """The first argument of `solve`. Its leading columns are contiguous."""
    rows = np.ones((len(standard), standard.shape[1] + 1), order="F")
    rows[:, 1:] = standard
    rows *= np.where(preictal, 1.0, -1.0)[:, None]
    return rows


def resized(weights: Floats, k: int) -> Floats:
    """A start for a fit with `k` features."""
    return np.r_[weights[: k + 1], np.zeros(max(k + 1 - len(weights), 0))]
