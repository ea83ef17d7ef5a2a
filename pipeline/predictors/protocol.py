"""What a predictor is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.linear import LinearModel
from pipeline.progress import Progress


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The training period alone. A predictor never sees a test window."""

    columns: Sequence[str]
    values: NDArray[np.float32]
    phases: dict[float, NDArray[np.int8]]
    """Each window's `Phase`, for each preictal period of the search."""
    stretches: Sequence[slice]
    """The rows of each training seizure's stretch. The search holds out one at a time."""
    k_grid: Sequence[int]


@dataclass(frozen=True)
class Trial:
    """One point of the search, with its mean √(sensitivity × specificity) on the held-out windows."""

    sop_minutes: float
    k: int
    score: float


@dataclass(frozen=True)
class Fit:
    model: LinearModel
    sop_minutes: float
    search: tuple[Trial, ...]


class Predictor(Protocol):
    def __call__(self, data: TrainingData, progress: Progress) -> Fit: ...
