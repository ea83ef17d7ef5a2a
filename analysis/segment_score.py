"""These types hold the scores of a classifier of segments. A ratio with nothing under it is None, never 0."""

from dataclasses import dataclass
from typing import Any, Self

from analysis.results import Result


@dataclass(frozen=True)
class Agreement(Result):
    """How well the calls on some segments agree with their labels, each from 0 to 1."""

    accuracy: float
    balanced_accuracy: float
    macro_f1: float


@dataclass(frozen=True)
class FoldScore(Agreement):
    """The agreement on one fold's held-out segments, and what its training chose."""

    features: list[str]
    weights: dict[str, float]
    """For a blend, the weight of each of its members."""


@dataclass(frozen=True)
class NoiseScore(Agreement):
    """The agreement with white noise added to the held-out segments."""

    snr: float
    """The signal-to-noise ratio in dB."""


@dataclass(frozen=True)
class ClassScore(Result):
    """How well one class is told from the rest."""

    precision: float | None
    recall: float | None
    f1: float | None
    segments: int
    name: str
    auc: float | None


@dataclass(frozen=True)
class SegmentScore(Agreement):
    """The agreement on all held-out segments together, with its parts."""

    classes: list[ClassScore]
    confusion: list[list[int]]
    """Counts, with one row a true class and one column a called one."""
    accuracy_sd: float | None
    macro_f1_sd: float | None
    """The standard deviations over the folds, or None if only one was tested."""
    auc: float | None
    folds: list[FoldScore]
    noise: list[NoiseScore]
    task: str
    split: str
    leaks: bool | None
    """Whether one patient or recording is on both sides of the split, or None if that is unknown."""
    split_note: str
    segments: int
    explained: bool

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = dict(data)
        fields["classes"] = [ClassScore(**score) for score in data["classes"]]
        fields["folds"] = [FoldScore(**score) for score in data["folds"]]
        fields["noise"] = [NoiseScore(**score) for score in data["noise"]]
        return cls(**fields)
