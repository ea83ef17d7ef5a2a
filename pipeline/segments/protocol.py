"""A classifier's builder is given a `TrainingSet`, and gives back a fitted `Estimator`."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from pipeline.progress import Progress
from pipeline.segments.data import Rows, Values
from pipeline.segments.folds import Splitter
from pipeline.segments.settings import SegmentSettings


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """A training set is one fold's prepared training rows. Every class occurs among them."""

    values: Values
    """The scaled and selected values, of the shape (rows, columns), with none missing."""
    labels: Rows
    splitter: Splitter
    """It divides these rows, for a classifier that needs inner folds."""
    settings: SegmentSettings
    channels: int
    """How many channels' samples follow each other in a row. It is 1 for a row of features."""
    progress: Progress

    @property
    def classes(self) -> int:
        """The number of classes, which the labels count from 0."""
        return int(self.labels.max()) + 1


class Estimator(Protocol):
    """An estimator is a fitted classifier, with scikit-learn's method for probabilities."""

    def predict_proba(self, values: Values, /) -> NDArray[Any]:
        """Return the probabilities of prepared rows, in the shape (rows, classes)."""
