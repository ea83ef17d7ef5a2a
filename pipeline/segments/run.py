"""This module cross-validates a classifier of segments, and holds the run that comes of it."""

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
"""An explainer takes a fold's model, number, test rows and their probabilities, and returns the records to keep."""
LIBRARIES = ("lightgbm", "catboost", "umap-learn", "imbalanced-learn", "shap", "lime")
_RECORD = "run.json"
_PREDICTIONS = "predictions.npz"
_ARRAYS = ("rows", "fold", "probabilities", "noisy")


@dataclass(frozen=True, eq=False)
class SegmentRun:
    """A segment run holds what each fold's model made of the segments that it had not seen.

    Several of these models could be stored only as pickles, so none is. Segments are explained while it is at hand.

    Attributes:
        rows: The positions of the tested segments. The next three arrays have one row for each of them.
        fold: The fold in which each was tested.
        probabilities: The probabilities of the classes, in columns.
        noisy: The class that was called under noise, with one column for each of the settings' noise levels.
        leaks: Whether the split leaks, or None if the data cannot tell.
        split_note: A sentence that says why.
        choices: For each fold, any `features` that were selected and any `weights` of a blend.
        explained: What the explainer kept of the segments that it explained.
        versions: The versions of the libraries that made the run.
    """

    segments: Segments
    settings: SegmentSettings
    rows: Rows
    fold: Rows
    probabilities: Values
    noisy: Rows
    leaks: bool | None
    split_note: str
    choices: list[dict[str, Any]]
    explained: list[dict[str, Any]] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=lambda: storage.library_versions(*LIBRARIES))

    def __repr__(self) -> str:
        tested = f"{counted(len(self.rows), 'segment')} tested"
        return summary(
            self, self.settings.model, f"{self.settings.split} split", tested, f"{len(self.classes)} classes"
        )

    @property
    def classes(self) -> list[str]:
        """The classes are those of the run's task."""
        return self.segments.target(self.settings.task)[0]

    @property
    def labels(self) -> Rows:
        """The labels are the true classes of the tested segments."""
        return self.segments.target(self.settings.task)[1][self.rows]

    def save(self, folder: Path) -> None:
        """Write the run, without its segments, to a new folder, which appears only when it is complete."""
        with storage.new_folder(folder) as draft:
            record = {name: value for name, value in vars(self).items() if name not in ("segments", *_ARRAYS)}
            record |= {"settings": asdict(self.settings), "data_checksum": self.segments.checksum}
            storage.write_record(draft / _RECORD, record)
            np.savez(draft / _PREDICTIONS, **{name: getattr(self, name) for name in _ARRAYS})

    @classmethod
    def open(cls, folder: Path, segments: Segments) -> Self:
        """Open the run that `save` wrote to `folder`, given the segments that it was made from."""
        record = storage.read_record(folder / _RECORD)
        del record["data_checksum"]
        record["settings"] = SegmentSettings.from_json(record["settings"])
        with np.load(folder / _PREDICTIONS) as arrays:
            return cls(segments, **record, **arrays)


def confusion_counts(labels: Rows, calls: Rows, classes: int) -> Rows:
    """Return the confusion matrix, with one row for each true class and one column for each called class."""
    from sklearn.metrics import confusion_matrix

    return np.asarray(confusion_matrix(labels, calls, labels=np.arange(classes)))


def cross_validate(
    segments: Segments, settings: SegmentSettings, progress: Progress = silent, explainer: Explainer | None = None
) -> SegmentRun:
    """For each tested fold, fit the classifier on the other folds and predict that one.

    Args:
        segments: The labelled segments.
        settings: The classifier, the split and the preparation of the columns.
        progress: Receives the finished share of the work.
        explainer: A function that explains some of a fold's test segments while its model is at hand.

    Raises:
        InputError: If the classifier cannot be trained and tested on these segments.
    """
    from pipeline.segments.fitting import Problem  # It loads scikit-learn.

    problem = Problem(segments, settings)
    probabilities = np.empty((len(segments), len(problem.classes)), dtype=np.float32)
    noisy = np.empty((len(segments), len(settings.snr)), dtype=np.intp)
    choices = []
    explained = []
    for fold in problem.tested:
        fold_progress = within(progress, fold, len(problem.tested))
        fold_progress(0)
        train = np.flatnonzero(problem.fold != fold)
        test = np.flatnonzero(problem.fold == fold)
        fitted = problem.fit(train, between(fold_progress, 0, 0.9))
        probabilities[test] = fitted.probabilities(problem.values[test])
        for level, snr in enumerate(settings.snr):
            noisy[test, level] = fitted.probabilities(problem.noisy(test, snr)).argmax(axis=1)
        choices.append(_choices(fitted))
        if explainer:
            explained += explainer(fitted, fold, test, probabilities[test])

    rows = np.flatnonzero(problem.fold < len(problem.tested))
    leaks, split_note = leakage(segments, settings.split)
    return SegmentRun(
        segments=segments,
        settings=settings,
        rows=rows,
        fold=problem.fold[rows],
        probabilities=probabilities[rows],
        noisy=noisy[rows],
        leaks=leaks,
        split_note=split_note,
        choices=choices,
        explained=explained,
    )


def _choices(fitted: "Fitted") -> dict[str, Any]:
    """Return what one fold's fitting chose: any selected features by name, and any weights of a blend."""
    problem = fitted.problem
    features = []
    if problem.columns and problem.settings.selection in ("forest", "chi2"):
        features = [problem.columns[position] for position in fitted.preparation.kept]
    return {"features": features, "weights": getattr(fitted.estimator, "weights", {})}
