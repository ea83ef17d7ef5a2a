"""`FeatureModel` is what all fitted models of features share, and what explanations rely on."""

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
    """These statistics describe the features in the training period. Each array has one value for each feature.

    `scale` is the standard deviation, or 1 for a constant feature.
    """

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
        """Summarise training windows of the shape (windows, features), which have no missing values."""
        deviation = filled.std(axis=0)
        return cls(
            features=features,
            median=np.median(filled, axis=0),
            mean=filled.mean(axis=0),
            scale=np.where(deviation > 0, deviation, 1),
            lowest=filled.min(axis=0),
            highest=filled.max(axis=0),
        )

    def first(self, count: int) -> Self:
        """Return the statistics of the first `count` features."""
        return type(self)(*(getattr(self, field.name)[:count] for field in fields(self)))

    def fill_missing(self, values: Values) -> Floats:
        """Put the training median where a feature is missing."""
        return np.where(np.isnan(values), self.median, values)

    def standardise(self, values: Values) -> Floats:
        """Fill in missing values, and return each as standard deviations from its training mean."""
        return (self.fill_missing(values) - self.mean) / self.scale

    def to_json(self) -> dict[str, Any]:
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        arrays = {field.name: np.array(data[field.name]) for field in fields(cls) if field.name != "features"}
        return cls(tuple(data["features"]), **arrays)


@dataclass(frozen=True, eq=False)
class FeatureModel:
    """A fitted model of features needs only `margins`. A subclass overrides the rest where it has a quicker way.

    The methods take arrays of the shape (windows, features), in the features' own units. `values` may have NaN for a
    missing value, and `filled` may not.
    """

    statistics: TrainingStatistics

    def __repr__(self) -> str:
        return summary(self, counted(len(self.features), "feature"), counted(self.members, "member"))

    @property
    def features(self) -> tuple[str, ...]:
        return self.statistics.features

    def margins(self, values: Values) -> Floats:
        """Return each member's margin, in the shape (windows, members). A margin above 0 means preictal."""
        raise NotImplementedError

    def score(self, values: Values) -> Floats:
        """Return each window's median margin, which is above 0 exactly when the majority calls it preictal."""
        margins = self.margins(values)
        if margins.shape[1] == 1:
            return margins[:, 0]
        middle = margins.shape[1] // 2
        # `partition` puts each window's middle margin in its sorted place, and is quicker than a full sort.
        return np.partition(margins, middle, axis=1)[:, middle]

    def calls(self, values: Values) -> NDArray[np.bool_]:
        """Return each member's vote on each window. A window in which every feature is missing is negative."""
        recorded = ~np.isnan(values).all(axis=1, keepdims=True)
        return np.asarray((self.margins(values) > 0) & recorded)

    def calls_preictal(self, values: Values) -> NDArray[np.bool_]:
        """Return whether the majority of the members calls each window preictal."""
        return majority(self.calls(values))

    def landmarks(self, feature_index: int) -> Floats:
        """Return sorted values of the feature at `feature_index` that are close enough to show every change of call.

        They cover its training range, and lie a quarter of a standard deviation apart within four of the mean.
        """
        low = self.statistics.lowest[feature_index]
        high = self.statistics.highest[feature_index]
        near_mean = self.statistics.mean[feature_index] + np.linspace(-4, 4, 33) * self.statistics.scale[feature_index]
        return np.unique(np.r_[near_mean.clip(low, high), np.linspace(low, high, 16)])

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
        for feature_index in order:
            windows[:, feature_index] = filled[:, feature_index]
            scores.append(self.score(windows))
        return np.column_stack(scores)

    def scores_over_grid(self, filled: Floats, feature_index: int, grid: Floats) -> Floats:
        """Return each window's score (in rows) with the feature at `feature_index` set to each value of `grid`."""
        tried = np.repeat(filled, len(grid), axis=0)
        tried[:, feature_index] = np.tile(grid, len(filled))
        return self.score(tried).reshape(len(filled), -1)

    def votes(self, patient: "Patient", rows: slice, progress: Progress) -> NDArray[np.bool_]:
        """Read the patient's features in `rows`, and return each member's vote on each window."""
        return self.calls(patient.features(self.features, rows))

    def save(self, folder: Path) -> dict[str, Any] | None:
        """Return None, since a model cannot be stored unless its class says how."""
        return None


def majority(votes: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return whether more than half of each window's votes, of the shape (windows, members), are positive."""
    return np.asarray(2 * votes.sum(axis=1) > votes.shape[1])
