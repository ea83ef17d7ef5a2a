"""The kinds of explanation: what each needs, how it is shown, and how to read it. This imports nothing heavy."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Protocol

from pipeline.errors import InputError
from pipeline.registry import Entry, Registry

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from explanations.methods.moments import Moment
    from pipeline.patient import Patient
    from pipeline.run import Run
    from pipeline.segments.run import SegmentRun

NO_MODEL = "This run is imported output: its model and features are not here to explain."
NO_FEATURES = "This model reads raw EEG, not features. LIME on the traces explains it."
_NOT_THE_BRAIN = " This describes the model, not the brain."


class Explanation(Protocol):
    """A dataclass of plain values and arrays that can draw itself. Any `note` is written under its figure."""

    def draw(self) -> "Figure": ...


class Trait(StrEnum):
    """Something that a run has, and that a kind of explanation may need."""

    TIMELINE = "timeline"
    """Firing Power over a patient's test period, which every predictor's run has."""
    FEATURES = "features"
    """A model of features."""
    NETWORK = "network"
    """A model of raw EEG."""
    EEG = "eeg"
    """The patient's raw EEG."""
    SEGMENTS = "segments"
    """Labelled segments, which every classifier's run has."""
    SIGNALS = "signals"
    """The signals of those segments."""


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
    """An interactive plot over time, on which moments can be opened and other runs overlaid."""
    PANEL = "panel"
    """Fetched after the page, because it is text or is made by a job."""
    TABLE = "table"
    """A table of changes to features."""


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
    probes: tuple[str, ...] = ()
    """What a drafted interview guide asks about it, and the interviewer's follow-up questions."""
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
        return NO_FEATURES if Trait.NETWORK in traits else NO_MODEL

    def explain(self, run: "Run", moment: "Moment | None" = None, patient: "Patient | None" = None) -> Explanation:
        """Explain a predictor's run. Without a moment, a kind that needs one takes the first that is proposed."""
        if problem := self.why_not(traits_of(run, patient)):
            raise InputError(problem)
        arguments: dict[str, Any] = {}
        if self.takes_place:
            arguments["moment"] = moment
        if self.reads_patient:
            arguments["patient"] = patient
        return self.load().explain(run, **arguments)

    def explain_segments(self, run: "SegmentRun", at: str = "") -> Explanation:
        """Explain a classifier's run. `at` is the number of a segment that it explained, or empty for the first."""
        if problem := self.why_not(traits_of_segments(run)):
            raise InputError(problem)
        if self.takes_place:
            return self.load().explain(run, at)
        return self.load().explain(run)


KINDS = Registry(
    "explanation",
    Kind(
        "summary",
        "Seizures and scores",
        "explanations.overview.summary",
        reading="The first seizures trained the model, and the later ones tested it.",
        needs=Trait.TIMELINE,
        question="What do you make of this result?",
        probes=("Would it be of use to this patient?",),
        explains_model=False,
    ),
    Kind(
        "time_plot",
        "Time plot",
        "explanations.overview.time_plot",
        reading="Firing Power is the share of recent windows that the model called preictal. Above the dashed "
        "line it raises an alarm, which is true if it falls in a blue preictal period.",
        needs=Trait.TIMELINE,
        place=Place.MARKED,
        reads_patient=True,
        display=Display.CHART,
        whole_by_default=True,
        question="What do you notice in this plot?",
        probes=("What could account for the alarms?", "And for their absence?"),
    ),
    Kind(
        "folded",
        "By time of day",
        "explanations.overview.folded",
        reading="Each row is one day, darker where Firing Power was higher. Crosses that line up are false "
        "alarms that return at the same hour.",
        needs=Trait.TIMELINE,
    ),
    Kind(
        "thresholds",
        "Other thresholds",
        "explanations.overview.thresholds",
        reading="Each threshold gives one point; up and to the left is better. This is descriptive: a threshold "
        "picked here has been picked on the test seizures.",
        needs=Trait.TIMELINE,
    ),
    Kind(
        "coefficients",
        "Selected features",
        "explanations.features.coefficients",
        reading="A bar to the right means that a higher value pushes the model towards preictal. Features that "
        "move together share their weight, and may even take opposite signs.",
        question="What do you make of these features and electrodes?",
        probes=("Do they fit the focus?",),
    ),
    Kind(
        "head_map",
        "Electrodes",
        "explanations.features.head_map",
        reading="The head is seen from above, nose up. The larger an electrode or the thicker a bipolar pair, "
        "the more its features sway the model." + _NOT_THE_BRAIN,
    ),
    Kind(
        "shap",
        "SHAP values",
        "explanations.features.shap",
        reading="Each dot is one window of the test period. The further right, the more that feature pushed the "
        "window towards preictal." + _NOT_THE_BRAIN,
        question="What does this tell you about how the model decides?",
        probes=("Is anything surprising?",),
    ),
    Kind(
        "shap_totals",
        "SHAP by channel and band",
        "explanations.features.shap_totals",
        reading="The SHAP values of a channel's or a band's features are added up in each window. A longer bar "
        "sways the model more, in either direction." + _NOT_THE_BRAIN,
    ),
    Kind(
        "ice",
        "ICE and partial dependence",
        "explanations.features.ice",
        reading="Each thin line is one window, as one feature is changed and the rest are held still. The thick "
        "line is the average over windows. Ticks along the bottom show where most real values lie.",
        question="How does this compare with what you would expect of these features?",
    ),
    Kind(
        "scatter",
        "Features against Firing Power",
        "explanations.features.scatter",
        reading="Each dot is one window. A useful feature has its blue dots to one side, and high up.",
        place=Place.MARKED,
    ),
    Kind(
        "drivers",
        "What drove this moment",
        "explanations.moments.drivers",
        reading="The average push of each feature and channel on the windows that made up the Firing Power."
        + _NOT_THE_BRAIN,
        place=Place.EXPLAINED,
        reads_patient=True,
        question="What do you think happened here?",
        probes=("What else would you want to see?",),
    ),
    Kind(
        "waterfall",
        "One window, step by step",
        "explanations.moments.waterfall",
        reading="From the score of an average window, each feature adds its SHAP value. An end above zero is a "
        "call of preictal." + _NOT_THE_BRAIN,
        place=Place.EXPLAINED,
    ),
    Kind(
        "lime",
        "LIME",
        "explanations.moments.lime",
        reading="A simple model is fitted to what happens when features of this window are replaced by their "
        "average." + _NOT_THE_BRAIN,
        place=Place.EXPLAINED,
    ),
    Kind(
        "counterfactual",
        "Counterfactual",
        "explanations.moments.counterfactual",
        reading="Each line is the smallest change to one feature that would reverse the model's call on this one "
        "window, with the other features held still. An alarm depends on many windows.",
        place=Place.EXPLAINED,
        display=Display.TABLE,
    ),
    Kind(
        "what_if",
        "What would have changed this moment",
        "explanations.moments.what_if",
        reading="Each change was tried on the real model, with the other features held still and within the "
        "range seen in training. Real features seldom move alone.",
        place=Place.EXPLAINED,
        display=Display.PANEL,
        question="How does this change your view of this moment, if at all?",
        probes=("Could such a change occur?",),
    ),
    Kind(
        "dice",
        "Diverse counterfactuals",
        "explanations.moments.dice",
        reading="Each alternative, found by DiCE and tried on the real model, reverses the call on one window. "
        "They are varied rather than smallest.",
        place=Place.EXPLAINED,
        slow=True,
    ),
    Kind(
        "patches",
        "LIME on the traces",
        "explanations.moments.patches",
        reading="Blue patches pushed this window towards preictal and grey ones away from it, compared with "
        "quiet EEG of the same patient." + _NOT_THE_BRAIN,
        needs=Trait.NETWORK,
        place=Place.EXPLAINED,
        reads_patient=True,
        slow=True,
        question="What do you see in the marked parts of the EEG?",
        for_clinicians=True,
    ),
    Kind(
        "eeg",
        "EEG",
        "explanations.moments.eeg",
        reading="The filtered EEG around the moment's key window, with negative up.",
        needs=Trait.EEG,
        place=Place.EXPLAINED,
        reads_patient=True,
        question="What do you see in this EEG?",
        probes=("Could it be an artefact?",),
        for_clinicians=True,
        opens_viewer=True,
    ),
    Kind(
        "segment_confusion",
        "Calls against labels",
        "explanations.segments.confusion",
        reading="Each row is a class, and each column what the model called it. Right calls are on the diagonal.",
        needs=Trait.SEGMENTS,
        question="What do you make of this result?",
        explains_model=False,
    ),
    Kind(
        "segment_shap",
        "SHAP values of segments",
        "explanations.segments.shap",
        reading="Each dot is a held-out segment, with as many of each class. The further right, the more that "
        "part pushed it towards the class." + _NOT_THE_BRAIN,
        needs=Trait.SEGMENTS,
        place=Place.MARKED,
        whole_by_default=True,
        question="What does this tell you about how the model decides?",
        probes=("Is anything surprising?",),
    ),
    Kind(
        "segment_waterfall",
        "SHAP of one segment",
        "explanations.segments.waterfall",
        reading="From the score of an average segment, each part adds its SHAP value." + _NOT_THE_BRAIN,
        needs=Trait.SEGMENTS,
        place=Place.EXPLAINED,
        question="How does this compare with the explanation before it?",
    ),
    Kind(
        "segment_lime",
        "LIME of one segment",
        "explanations.segments.lime",
        reading="A simple model is fitted to the real one's calls on changed copies of this segment. A blue bar "
        "speaks for the call." + _NOT_THE_BRAIN,
        needs=Trait.SEGMENTS,
        place=Place.EXPLAINED,
        question="What do you make of the reasons for this call?",
        probes=("Would they be yours?",),
    ),
    Kind(
        "segment_trace",
        "The segment's EEG",
        "explanations.segments.trace",
        reading="The signal as the model got it, with negative up.",
        needs=Trait.SIGNALS,
        place=Place.EXPLAINED,
        question="What would you call this segment?",
        probes=("What makes you say so?",),
        explains_model=False,
    ),
    Kind(
        "segment_profiles",
        "Class profiles",
        "explanations.segments.profiles",
        reading="The features on which the classes differ most. Lines that lie apart are classes that can be "
        "told apart.",
        needs=Trait.SEGMENTS,
    ),
    Kind(
        "segment_correlation",
        "Correlation of features",
        "explanations.segments.correlation",
        reading="Features in a dark square move together, or against each other, so a model may use either.",
        needs=Trait.SEGMENTS,
    ),
    Kind(
        "segment_pca",
        "Principal components",
        "explanations.segments.pca",
        reading="Each dot is a segment, seen along the two directions in which the features vary most.",
        needs=Trait.SEGMENTS,
    ),
    Kind(
        "segment_tsne",
        "t-SNE",
        "explanations.segments.tsne",
        reading="Similar segments lie close together. The sizes of clusters, and the gaps between them, mean nothing.",
        needs=Trait.SEGMENTS,
        slow=True,
    ),
)
