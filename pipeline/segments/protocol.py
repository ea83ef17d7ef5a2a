"""What a classifier's module is given, and what its `fit` gives back."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from pipeline.progress import Progress
from pipeline.segments.data import Rows, Values
from pipeline.segments.folds import Splitter
from pipeline.segments.settings import SegmentSettings


@dataclass(frozen=True, eq=False)
class Lesson:
    """One fold's prepared training rows. Every class occurs among them."""

    values: Values
    labels: Rows
    splitter: Splitter
    settings: SegmentSettings
    channels: int
    """How many equal runs of samples make up a row."""
    progress: Progress

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1


class Estimator(Protocol):
    def predict_proba(self, values: Values, /) -> NDArray[Any]:
        """One column a class."""
