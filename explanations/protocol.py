"""What an explanation is, and what a kind of explanation says about itself. This imports nothing heavy."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Protocol

from pipeline.errors import InputError
from pipeline.registry import Entry

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from explanations.methods.moments import Moment
    from pipeline.patient import Patient
    from pipeline.run import Run
    from pipeline.segments.run import SegmentRun

NO_MODEL = "This run is imported output: its model and features are not here to explain."
NO_FEATURES = "This model reads raw EEG, not features. LIME on the traces explains it."


class Explanation(Protocol):
    """A dataclass of plain values and arrays that can draw itself. Any `note` is written under its figure."""

    def draw(self) -> "Figure": ...


class Trait(StrEnum):
    """Something that a run has, and that a kind of explanation may need."""

    TIMELINE = "timeline"
    """The run has Firing Power over a patient's test period, as every predictor's run does."""
    FEATURES = "features"
    """The run has a model of features."""
    NETWORK = "network"
    """The run has a model of raw EEG."""
    EEG = "eeg"
    """The patient's raw EEG is at hand."""
    SEGMENTS = "segments"
    """The run has labelled segments, as every classifier's run does."""
    SIGNALS = "signals"
    """Those segments came with their signals."""


class Place(StrEnum):
    """What a kind does with a place in a run, which is a moment or a segment."""

    IGNORED = "ignored"
    MARKED = "marked"
    """It shows the whole run, and points out the place if one is given."""
    EXPLAINED = "explained"
    """It is about one place, and takes the first that is proposed if none is given."""


class Display(StrEnum):
    """How a page shows a kind."""

    IMAGE = "image"
    CHART = "chart"
    """The page has an interactive plot over time, on which moments can be opened and other runs overlaid."""
    PANEL = "panel"
    """The explanation is fetched after the page, because it is text or is made by a job."""
    TABLE = "table"
    """The page has a table of changes to features."""


def traits_of(run: "Run", patient: "Patient | None" = None) -> set[Trait]:
    """Return what a predictor's run offers to explanations."""
    traits = {Trait.TIMELINE}
    if run.model is not None:
        traits.add(Trait.FEATURES if run.model.features else Trait.NETWORK)
    if patient and patient.has_eeg:
        traits.add(Trait.EEG)
    return traits


def traits_of_segments(run: "SegmentRun") -> set[Trait]:
    """Return what a classifier's run offers to explanations."""
    if run.segments.signals is None:
        return {Trait.SEGMENTS}
    return {Trait.SEGMENTS, Trait.SIGNALS}


@dataclass(frozen=True, kw_only=True)
class Kind(Entry):
    """A kind of explanation. Its module has a function `explain(run)` that returns an `Explanation`."""

    reading: str
    """The sentences under its figure, on how to read it."""
    needs: Trait = Trait.FEATURES
    place: Place = Place.IGNORED
    """Unless the place is ignored, `explain` also takes a `moment`, or for segments the number `at`."""
    reads_patient: bool = False
    """Whether `explain` also takes the `patient`."""
    slow: bool = False
    """Whether it imports a heavy library, so that the web app makes it in a job."""
    display: Display = Display.IMAGE
    whole_by_default: bool = False
    """Whether the `explain` command leaves the place unmarked unless the user names one."""
    question: str = "What do you make of this?"
    """What a drafted interview guide asks about it."""
    probes: tuple[str, ...] = ()
    """The interviewer's follow-up questions."""
    explains_model: bool = True
    """False if it only shows data or results, so that participants are not asked to rate it."""
    for_clinicians: bool = False
    """Whether a drafted guide shows it only to those who read EEG."""
    opens_viewer: bool = False
    """Whether the interviewer gets a link from it to the EEG viewer."""

    @property
    def takes_place(self) -> bool:
        return self.place is not Place.IGNORED

    @property
    def is_chart(self) -> bool:
        return self.display is Display.CHART

    @property
    def of_segments(self) -> bool:
        return self.needs in (Trait.SEGMENTS, Trait.SIGNALS)

    def why_not(self, traits: Collection[Trait]) -> str:
        """Return why this kind does not apply to a run with these traits, or an empty string if it does."""
        if self.needs in traits:
            return ""
        if self.of_segments and Trait.SEGMENTS not in traits:
            return "This explains a classifier of segments. Choose another."
        if self.of_segments:
            return "These segments came as features, without their signals."
        if Trait.TIMELINE not in traits:
            return "This explains a patient's predictor. Choose another."
        if self.needs is Trait.EEG:
            return "This patient came without raw EEG."
        if Trait.FEATURES in traits:
            return "This model reads features, not raw EEG."
        if Trait.NETWORK in traits:
            return NO_FEATURES
        return NO_MODEL

    def explain(self, run: "Run", moment: "Moment | None" = None, patient: "Patient | None" = None) -> Explanation:
        """Explain a predictor's run. Without a moment, a kind that needs one takes the first that is proposed.

        Raises:
            InputError: The kind does not apply to this run and patient.
        """
        if problem := self.why_not(traits_of(run, patient)):
            raise InputError(problem)
        arguments: dict[str, Any] = {}
        if self.takes_place:
            arguments["moment"] = moment
        if self.reads_patient:
            arguments["patient"] = patient
        return self.load().explain(run, **arguments)

    def explain_segments(self, run: "SegmentRun", at: str = "") -> Explanation:
        """Explain a classifier's run. `at` is the number of a segment that it explained, or empty for the first.

        Raises:
            InputError: The kind does not apply to this run, or the run did not explain that segment.
        """
        if problem := self.why_not(traits_of_segments(run)):
            raise InputError(problem)
        if self.takes_place:
            return self.load().explain(run, at)
        return self.load().explain(run)
