"""What all fitted models of features share, and what explanations rely on."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.protocol import Floats
from pipeline.progress import Progress
from pipeline.summaries import counted, summary

if TYPE_CHECKING:
    from pipeline.patient import Patient

Values = NDArray[np.floating]
DIRECTIONS = np.array([-1.0, 1.0])
"""The two ways in which a feature can move: down and up."""


@dataclass(frozen=True, eq=False)
class TrainingStatistics:
    """The features as training saw them. Each array has one value for each."""

    features: tuple[str, ...]
    median: Floats
    mean: Floats
    scale: Floats
    lowest: Floats
    highest: Floats

    def __repr__(self) -> str:
        return summary(self, counted(len(self.features), "feature"))

    @classmethod
    def of(cls, features: tuple[str, ...], filled: Floats) -> Self:
        spread = filled.std(axis=0)
        summaries = np.median(filled, axis=0), filled.mean(axis=0), np.where(spread > 0, spread, 1)
        return cls(features, *summaries, filled.min(axis=0), filled.max(axis=0))

    def first(self, count: int) -> Self:
        return type(self)(*(getattr(self, field.name)[:count] for field in fields(self)))

    def fill(self, values: Values) -> Floats:
        """Put the training median where a feature is missing."""
        return np.where(np.isnan(values), self.median, values)

    def standardise(self, values: Values) -> Floats:
        return (self.fill(values) - self.mean) / self.scale

    def to_json(self) -> dict[str, Any]:
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(tuple(data["features"]), *(np.array(data[field.name]) for field in fields(cls)[1:]))


@dataclass(frozen=True, eq=False)
class FeatureModel:
    """Its methods take one row a window and one column for each of `features`."""

    statistics: TrainingStatistics

    def __repr__(self) -> str:
        return summary(self, counted(len(self.features), "feature"), counted(self.members, "member"))

    @property
    def features(self) -> tuple[str, ...]:
        return self.statistics.features

    def margins(self, values: Values) -> Floats:
        """One column a member. Above 0 is preictal."""
        raise NotImplementedError

    def score(self, values: Values) -> Floats:
        """The middle member's margin, which is above 0 exactly when the majority's is."""
        margins = self.margins(values)
        middle = margins.shape[1] // 2
        return np.partition(margins, middle, axis=1)[:, middle] if middle else margins[:, 0]

    def calls(self, values: Values) -> NDArray[np.bool_]:
        """Each member's vote. A window with none of the features is missing, so negative."""
        return np.asarray((self.margins(values) > 0) & ~np.isnan(values).all(axis=1, keepdims=True))

    def positive(self, values: Values) -> NDArray[np.bool_]:
        return majority(self.calls(values))

    def landmarks(self, position: int) -> Floats:
        """Values of one feature that are close enough to show every change in the model's call."""
        statistics = self.statistics
        near = statistics.mean[position] + np.linspace(-4, 4, 33) * statistics.scale[position]
        low, high = statistics.lowest[position], statistics.highest[position]
        return np.unique(np.r_[near.clip(low, high), np.linspace(low, high, 16)])

    @property
    def members(self) -> int:
        """How many models vote on each window."""
        return 1

    def coefficients(self) -> tuple[Floats, NDArray[np.intp]] | None:
        """Return each feature's weight per standard deviation and how many members chose it, if it has weights."""
        return None

    def exact_shap(self, filled: Floats) -> tuple[Floats, float] | None:
        """Return the windows' SHAP values and their base value, if the model can compute them exactly."""
        return None

    def exact_flips(self, filled: Floats) -> Floats | None:
        """Return how far each feature must move to reverse each window's call, if that needs no search.

        The result is in standard deviations, with the shape (windows, features, down and up).
        """
        return None

    def scores_along(self, filled: Floats, order: NDArray[np.intp]) -> Floats:
        """Return the scores as one feature after another, in `order`, goes from its mean to each window's value."""
        windows = np.tile(self.statistics.mean, (len(filled), 1))
        scores = []
        for position in order:
            windows[:, position] = filled[:, position]
            scores.append(self.score(windows))
        return np.column_stack(scores)

    def scores_over_grid(self, filled: Floats, position: int, grid: Floats) -> Floats:
        """Return each window's score (in rows) with the feature at `position` set to each value of `grid`."""
        tried = np.repeat(filled, len(grid), axis=0)
        tried[:, position] = np.tile(grid, len(filled))
        return self.score(tried).reshape(len(filled), -1)

    def votes(self, patient: "Patient", rows: slice, progress: Progress) -> NDArray[np.bool_]:
        return self.calls(patient.features(self.features, rows))

    def save(self, folder: Path) -> dict[str, Any] | None:
        return None


def majority(votes: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.asarray(2 * votes.sum(axis=1) > votes.shape[1])
