"""What a predictor is given, and what it gives back."""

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
    """The training period alone. A predictor never sees a test window."""

    patient: "Patient"
    """Cut off at the end of training."""
    columns: Sequence[str]
    phases: dict[float, NDArray[np.int8]]
    """Each window's `Phase`, for each preictal period of the search."""
    stretches: Sequence[slice]
    """The rows of each training seizure's stretch. The search holds out one at a time."""
    settings: Settings

    @cached_property
    def values(self) -> NDArray[np.float32]:
        return self.patient.features(self.columns)

    @property
    def k_grid(self) -> list[int]:
        return list(dict.fromkeys(min(k, len(self.columns)) for k in self.settings.k_grid))


@dataclass(frozen=True)
class Trial:
    """One point of the search, with its mean √(sensitivity × specificity) on the held-out windows."""

    sop_minutes: float
    k: int | None
    score: float
    c: float | None = None


class Model(Protocol):
    """One or more members, of which a majority calls a window preictal."""

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that it reads. A model of raw EEG has none."""

    def votes(self, patient: "Patient", rows: slice, progress: Progress) -> NDArray[np.bool_]:
        """Whether each member (in columns) calls each window preictal."""

    def save(self, folder: Path) -> dict[str, Any] | None:
        """Write any files, and return what `run.json` should hold. None if it cannot be stored."""


@dataclass(frozen=True)
class Fit:
    model: Model
    chosen: Trial
    search: tuple[Trial, ...]
    """Empty if there was nothing to choose."""


class Predictor(Protocol):
    def __call__(self, data: TrainingData, progress: Progress) -> Fit: ...
