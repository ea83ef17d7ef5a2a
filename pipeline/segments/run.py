"""Cross-validating a classifier, and the run that comes of it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pipeline import storage
from pipeline.progress import Progress, between, silent, within
from pipeline.segments.data import Rows, Segments, Values
from pipeline.segments.folds import leakage
from pipeline.segments.settings import SegmentSettings
from pipeline.summaries import counted, summary

if TYPE_CHECKING:
    from pipeline.segments.fitting import Fitted

Explainer = Callable[["Fitted", int, Rows, Values], list[dict[str, Any]]]
"""Given a fold's model, its number, its test rows and their probabilities, gives what is to be kept of segments."""
LIBRARIES = ("lightgbm", "catboost", "umap-learn", "imbalanced-learn", "shap")
_RECORD, _PREDICTIONS = "run.json", "predictions.npz"
_ARRAYS = ("rows", "fold", "probabilities", "noisy")


@dataclass(frozen=True, eq=False)
class SegmentRun:
    """What each fold's model made of the segments that it had not seen.

    Several of these models could be stored only as pickles, so none is, and segments are explained while it is there.
    """

    segments: Segments
    settings: SegmentSettings
    rows: Rows
    """The tested segments. The next three arrays follow them."""
    fold: Rows
    probabilities: Values
    noisy: Rows
    """The class that was called, with one column for each of the settings' noise levels."""
    leaks: bool | None
    split_note: str
    choices: list[dict[str, Any]]
    """For each fold, any `features` that were selected and any `weights` of a blend."""
    explained: list[dict[str, Any]] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=lambda: storage.library_versions(*LIBRARIES))

    def __repr__(self) -> str:
        tested = f"{counted(len(self.rows), 'segment')} tested"
        return summary(
            self, self.settings.model, f"{self.settings.split} split", tested, f"{len(self.classes)} classes"
        )

    @property
    def classes(self) -> list[str]:
        return self.segments.target(self.settings.task)[0]

    @property
    def labels(self) -> Rows:
        return self.segments.target(self.settings.task)[1][self.rows]

    def save(self, folder: Path) -> None:
        with storage.new_folder(folder) as draft:
            record = {name: value for name, value in vars(self).items() if name not in ("segments", *_ARRAYS)}
            record |= {"settings": asdict(self.settings), "data_checksum": self.segments.checksum}
            storage.write_record(draft / _RECORD, record)
            np.savez(draft / _PREDICTIONS, **{name: getattr(self, name) for name in _ARRAYS})

    @classmethod
    def open(cls, folder: Path, segments: Segments) -> Self:
        record = storage.read_record(folder / _RECORD)
        del record["data_checksum"]
        record["settings"] = SegmentSettings.from_json(record["settings"])
        with np.load(folder / _PREDICTIONS) as arrays:
            return cls(segments, **record, **arrays)


def confusion_counts(labels: Rows, calls: Rows, classes: int) -> Rows:
    """One row a true class, and one column a called one."""
    return np.bincount(labels * classes + calls, minlength=classes**2).reshape(classes, classes)


def cross_validate(
    segments: Segments, settings: SegmentSettings, progress: Progress = silent, explainer: Explainer | None = None
) -> SegmentRun:
    from pipeline.segments.fitting import Problem

    problem, choices, explained = Problem(segments, settings), [], []
    probabilities = np.empty((len(segments), len(problem.classes)), dtype=np.float32)
    noisy = np.empty((len(segments), len(settings.snr)), dtype=np.intp)
    for fold in problem.tested:
        step, test = within(progress, fold, len(problem.tested)), np.flatnonzero(problem.fold == fold)
        step(0)
        fitted = problem.fit(np.flatnonzero(problem.fold != fold), between(step, 0, 0.9))
        probabilities[test] = fitted.probabilities(problem.values[test])
        for level, snr in enumerate(settings.snr):
            noisy[test, level] = fitted.probabilities(problem.noisy(test, snr)).argmax(axis=1)
        selected = problem.columns and settings.selection in ("forest", "chi2")
        features = [problem.columns[position] for position in fitted.preparation.kept] if selected else []
        choices.append({"features": features, "weights": getattr(fitted.estimator, "weights", {})})
        explained += explainer(fitted, fold, test, probabilities[test]) if explainer else []
    rows = np.flatnonzero(problem.fold < len(problem.tested))
    arrays = rows, problem.fold[rows], probabilities[rows], noisy[rows]
    return SegmentRun(segments, settings, *arrays, *leakage(segments, settings.split), choices, explained)
