"""These types say what a predictor is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from pipeline.progress import Progress
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.patient import Patient

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The training data is the training period alone, so a predictor never sees a test window."""

    patient: "Patient"
    """The patient, cut off at the end of the training period."""
    columns: Sequence[str]
    phases: dict[float, NDArray[np.int8]]
    """Each window's `Phase`, for each preictal period of the search."""
    stretches: Sequence[slice]
    """The rows of each training seizure's stretch. The search holds out one at a time."""
    settings: Settings

    @cached_property
    def values(self) -> NDArray[np.float32]:
        """The features have the shape (windows, columns), with NaN where a value is missing."""
        return self.patient.features(self.columns)

    @property
    def k_grid(self) -> list[int]:
        """The numbers of features to try are those of the settings, but no more than there are columns."""
        return list(dict.fromkeys(min(k, len(self.columns)) for k in self.settings.k_grid))


@dataclass(frozen=True)
class Trial:
    """A trial is one point of the search, with its score.

    Attributes:
        sop_minutes: The length of the preictal period.
        k: The number of features, or None for a model of raw EEG.
        score: The mean of √(sensitivity × specificity) over the held-out stretches.
        c: The SVMs' regularisation, or None for any other model.
    """

    sop_minutes: float
    k: int | None
    score: float
    c: float | None = None


class Model(Protocol):
    """A fitted model has one or more members, and calls a window preictal if a majority of them does."""

    @property
    def features(self) -> tuple[str, ...]:
        """The features are the columns that the model reads. A model of raw EEG has none."""

    def votes(self, patient: "Patient", rows: slice, progress: Progress) -> NDArray[np.bool_]:
        """Return whether each member calls each of `rows` preictal, in the shape (windows, members)."""

    def save(self, folder: Path) -> dict[str, Any] | None:
        """Write any files to `folder`. Return what `run.json` should hold, or None if the model cannot be stored."""


@dataclass(frozen=True)
class Fit:
    """A fit is a predictor's result: the fitted model, and the point of the search that it was fitted at."""

    model: Model
    chosen: Trial
    search: tuple[Trial, ...]
    """Every point that was tried. It is empty if there was nothing to choose."""


class Predictor(Protocol):
    """A predictor is any function that fits a model to training data."""

    def __call__(self, data: TrainingData, progress: Progress) -> Fit: ...
