"""The kinds of run. Each has one class behind `interface.RunKind`, which `Run.kind` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db.models import Q

from pipeline.registry import Entry, Registry

if TYPE_CHECKING:
    from studyapp.runs.kinds.interface import RunKind
    from studyapp.runs.models import Run

_LINKS = ("patient", "dataset", "segments")


@dataclass(frozen=True, kw_only=True)
class RunKindEntry(Entry):
    """A kind of run, and how its rows are recognised."""

    class_name: str
    """The subclass of `RunKind` in its module."""
    links: tuple[str, ...]
    """The foreign keys that its rows have. The others are null."""

    @property
    def condition(self) -> Q:
        """The filter that selects the runs of this kind."""
        return Q(**{f"{link}__isnull": link not in self.links for link in _LINKS})

    def describes(self, run: "Run") -> bool:
        """Return whether the run is of this kind."""
        present = {link for link in _LINKS if getattr(run, f"{link}_id") is not None}
        return present == set(self.links)

    def wrap(self, run: "Run") -> "RunKind":
        """Give the run this kind's behaviour. The kind's module is imported on first use."""
        kind_class = getattr(self.load(), self.class_name)
        return kind_class(run)


TRAINED = RunKindEntry(
    "trained",
    "Trained predictor",
    "studyapp.runs.kinds.trained",
    class_name="TrainedPredictor",
    links=("patient", "dataset"),
)
IMPORTED = RunKindEntry(
    "imported", "Imported output", "studyapp.runs.kinds.imported", class_name="ImportedOutput", links=("patient",)
)
CLASSIFIER = RunKindEntry(
    "classifier",
    "Classifier of segments",
    "studyapp.runs.kinds.classifier",
    class_name="SegmentClassifier",
    links=("segments",),
)
RUN_KINDS = Registry("kind of run", TRAINED, IMPORTED, CLASSIFIER)
