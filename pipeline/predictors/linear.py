"""A linear model is kept as plain numbers, which can be stored and explained."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel, TrainingStatistics, Values
from pipeline.predictors.protocol import Floats


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(FeatureModel):
    """A linear model is one logistic regression, or an ensemble of linear SVMs."""

    weights: Floats
    """The weights per standard deviation, of the shape (members, features). A feature that is not chosen has 0."""
    intercepts: Floats
    chosen: NDArray[np.bool_]
    """Whether each member chose each feature, in the shape of the weights."""

    @property
    def slopes(self) -> Floats:
        """The slopes are the weights per unit of each feature, rather than per standard deviation."""
        return self.weights / self.statistics.scale

    def margins(self, values: Values) -> Floats:
        return self.statistics.standardise(values) @ self.weights.T + self.intercepts

    @property
    def members(self) -> int:
        return len(self.weights)

    def coefficients(self) -> tuple[Floats, NDArray[np.intp]]:
        return self.weights.mean(axis=0), self.chosen.sum(axis=0)

    def exact_shap(self, filled: Floats) -> tuple[Floats, float] | None:
        """Return one linear model's SHAP values against the mean window. An ensemble has no exact ones."""
        if self.members > 1:
            return None
        base = float(self.score(self.statistics.mean[None])[0])
        return self.statistics.standardise(filled) * self.weights, base

    def exact_flips(self, filled: Floats) -> Floats:
        """Return how far each feature must move, down and up, before the majority of the members changes its call.

        Each member changes its vote at one known distance, so the votes can be counted from the nearest change on.
        """
        # The axes are (windows, features, directions, members).
        margins = self.margins(filled)[:, None, None, :]
        slopes = self.weights.T[:, None, :] * DIRECTIONS[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = -margins / slopes
        distances[~(distances >= 0)] = np.inf  # That member never changes its vote in that direction.
        if self.members == 1:
            return np.asarray(distances[..., 0])

        nearest_first = distances.argsort(axis=-1)
        vote_changes = np.broadcast_to(np.where(margins > 0, -1, 1), distances.shape)
        votes_before = (margins > 0).sum(axis=-1, keepdims=True)
        votes_after = votes_before + np.take_along_axis(vote_changes, nearest_first, axis=-1).cumsum(axis=-1)
        reverses = (2 * votes_after > self.members) != (2 * votes_before > self.members)
        sorted_distances = np.take_along_axis(distances, nearest_first, axis=-1)
        return np.asarray(np.where(reverses, sorted_distances, np.inf).min(axis=-1))

    def scores_along(self, filled: Floats, order: NDArray[np.intp]) -> Floats:
        """Return the scores as the features in `order` leave their means, by adding up their shares of the margin."""
        steps = self.statistics.standardise(filled)[:, order, None] * self.weights.T[order]
        return np.asarray(np.median(steps.cumsum(axis=1) + self.intercepts, axis=2))

    def scores_over_grid(self, filled: Floats, feature_index: int, grid: Floats) -> Floats:
        """Return each window's score over a grid of one feature. An ensemble gives its mean margin, a straight line."""
        slopes = self.slopes.mean(axis=0)
        margins = (filled - self.statistics.mean) @ slopes + self.intercepts.mean()
        without_feature = margins - filled[:, feature_index] * slopes[feature_index]
        return without_feature[:, None] + grid * slopes[feature_index]

    def save(self, folder: Path) -> dict[str, Any]:
        return {
            "kind": "linear",
            "seen": self.statistics.to_json(),
            "weights": self.weights.tolist(),
            "intercepts": self.intercepts.tolist(),
            "chosen": self.chosen.tolist(),
        }

    @classmethod
    def open(cls, data: dict[str, Any], folder: Path) -> Self:
        return cls(
            statistics=TrainingStatistics.from_json(data["seen"]),
            weights=np.array(data["weights"]),
            intercepts=np.array(data["intercepts"]),
            chosen=np.array(data["chosen"]),
        )
