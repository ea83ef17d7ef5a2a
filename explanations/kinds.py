"""The kinds of explanation, and how to read each. Importing this module costs nothing."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from explanations.moments import Moment
    from pipeline.patient import Patient
    from pipeline.run import Run
    from pipeline.segments.run import SegmentRun

FEATURES, NETWORK, EEG = "features", "network", "eeg"
"""What a run may have: a model of features, a model of raw EEG, and EEG to look at."""

SEGMENTS, SIGNALS = "segments", "signals"
"""What a run of segments has, and may have."""
NO_MODEL = "This run is imported output: its model and features are not here to explain."
NO_FEATURES = "This model reads raw EEG, not features. LIME on the traces explains it."
_NOT_THE_BRAIN = " This describes the model, not the brain."


class Explanation(Protocol):
    """A dataclass of plain values and arrays that can draw itself. Any `note` is written under its figure."""

    def draw(self) -> "Figure": ...


def traits_of(run: "Run", patient: "Patient | None" = None) -> set[str]:
    traits = set() if run.model is None else {FEATURES if run.model.features else NETWORK}
    return traits | ({EEG} if patient and patient.has_eeg else set())


def traits_of_segments(run: "SegmentRun") -> set[str]:
    return {SEGMENTS} if run.segments.signals is None else {SEGMENTS, SIGNALS}


@dataclass(frozen=True)
class Kind:
    key: str
    title: str
    reading: str
    needs: str = FEATURES
    takes: tuple[str, ...] = ()
    """Which of `moment` and `patient` its module's `explain` takes."""
    slow: bool = False
    """It imports a heavy library, so the web app makes it in a job."""

    @property
    def at_moment(self) -> bool:
        """Whether it explains one moment. A time plot or scatter plot only marks one, if it is given."""
        return "moment" in self.takes and self.key not in ("time_plot", "scatter", "segment_shap")

    @property
    def of_segments(self) -> bool:
        return self.needs in (SEGMENTS, SIGNALS)

    def why_not(self, traits: Collection[str]) -> str:
        """Empty if it applies to a run with these traits."""
        if self.of_segments != (SEGMENTS in traits):
            return (
                "This explains "
                + ("a classifier of segments" if self.of_segments else "a patient's predictor")
                + ". Choose another."
            )
        if self.needs == SIGNALS and SIGNALS not in traits:
            return "These segments came as features, without their signals."
        if not self.needs or self.needs in traits:
            return ""
        if self.needs == EEG:
            return "This patient came without raw EEG."
        if self.needs == NETWORK and FEATURES in traits:
            return "This model reads features, not raw EEG."
        return NO_FEATURES if NETWORK in traits else NO_MODEL

    def explain(self, run: "Run", moment: "Moment | None" = None, patient: "Patient | None" = None) -> Explanation:
        """Without a moment, a kind that needs one takes the first that is proposed."""
        from pipeline.errors import InputError

        if problem := self.why_not(traits_of(run, patient)):
            raise InputError(problem)
        given: dict[str, Any] = {"moment": moment, "patient": patient}
        module = import_module(f"explanations.{self.key}")
        explanation: Explanation = module.explain(run, **{name: given[name] for name in self.takes})
        return explanation

    def explain_segments(self, run: "SegmentRun", at: str = "") -> Explanation:
        """`at` is the number of a segment that the run explained. Without it, a kind that needs one takes the first."""
        from pipeline.errors import InputError

        if problem := self.why_not(traits_of_segments(run)):
            raise InputError(problem)
        module = import_module(f"explanations.segments.{'cases' if self.takes else 'overview'}")
        explanation: Explanation = getattr(module, self.key.removeprefix("segment_"))(run, *[at] * bool(self.takes))
        return explanation


_MOMENT, _BOTH = ("moment",), ("moment", "patient")
# fmt: off
KINDS = {kind.key: kind for kind in (
    Kind("summary", "Seizures and scores", "The first seizures trained the model, and the later ones tested it.", ""),
    Kind("time_plot", "Time plot",
         "Firing Power is the share of recent windows that the model called preictal. Above the dashed line it "
         "raises an alarm, which is true if it falls in a blue preictal period.", "", ("patient", "moment")),
    Kind("folded", "By time of day",
         "Each row is one day, darker where Firing Power was higher. Crosses that line up are false alarms that "
         "return at the same hour.", ""),
    Kind("thresholds", "Other thresholds",
         "Each threshold gives one point; up and to the left is better. This is descriptive: a threshold picked "
         "here has been picked on the test seizures.", ""),
    Kind("coefficients", "Selected features",
         "A bar to the right means that a higher value pushes the model towards preictal. Features that move "
         "together share their weight, and may even take opposite signs."),
    Kind("head_map", "Electrodes",
         "The head is seen from above, nose up. The larger an electrode or the thicker a bipolar pair, the more "
         "its features sway the model." + _NOT_THE_BRAIN),
    Kind("shap", "SHAP values",
         "Each dot is one window of the test period. The further right, the more that feature pushed the window "
         "towards preictal." + _NOT_THE_BRAIN),
    Kind("shap_totals", "SHAP by channel and band",
         "The SHAP values of a channel's or a band's features are added up in each window. A longer bar sways the "
         "model more, in either direction." + _NOT_THE_BRAIN),
    Kind("ice", "ICE and partial dependence",
         "Each thin line is one window, as one feature is changed and the rest are held still. The thick line is "
         "the average over windows. Ticks along the bottom show where most real values lie."),
    Kind("scatter", "Features against Firing Power",
         "Each dot is one window. A useful feature has its blue dots to one side, and high up.", takes=_MOMENT),
    Kind("drivers", "What drove this moment",
         "The average push of each feature and channel on the windows that made up the Firing Power."
         + _NOT_THE_BRAIN, takes=_BOTH),
    Kind("waterfall", "One window, step by step",
         "From the score of an average window, each feature adds its SHAP value. An end above zero is a call of "
         "preictal." + _NOT_THE_BRAIN, takes=_MOMENT),
    Kind("lime", "LIME",
         "A simple model is fitted to what happens when features of this window are replaced by their average."
         + _NOT_THE_BRAIN, takes=_MOMENT),
    Kind("counterfactual", "Counterfactual",
         "Each line is the smallest change to one feature that would reverse the model's call on this one "
         "window, with the other features held still. An alarm depends on many windows.", takes=_MOMENT),
    Kind("what_if", "What would have changed this moment",
         "Each change was tried on the real model, with the other features held still and within the range seen "
         "in training. Real features seldom move alone.", takes=_MOMENT),
    Kind("dice", "Diverse counterfactuals",
         "Each alternative, found by DiCE and tried on the real model, reverses the call on one window. They are "
         "varied rather than smallest.", takes=_MOMENT, slow=True),
    Kind("patches", "LIME on the traces",
         "Blue patches pushed this window towards preictal and grey ones away from it, compared with quiet EEG of "
         "the same patient." + _NOT_THE_BRAIN, NETWORK, _BOTH, slow=True),
    Kind("eeg", "EEG",
         "The filtered EEG around the moment's key window, with negative up.", EEG, _BOTH),
    Kind("segment_confusion", "Calls against labels",
         "Each row is a class, and each column what the model called it. Right calls are on the diagonal.", SEGMENTS),
    Kind("segment_shap", "SHAP values of segments",
         "Each dot is a held-out segment, with as many of each class. The further right, the more that part pushed "
         "it towards the class."
         + _NOT_THE_BRAIN, SEGMENTS, _MOMENT),
    Kind("segment_waterfall", "SHAP of one segment",
         "From the score of an average segment, each part adds its SHAP value." + _NOT_THE_BRAIN, SEGMENTS, _MOMENT),
    Kind("segment_lime", "LIME of one segment",
         "A simple model is fitted to the real one's calls on changed copies of this segment. A blue bar speaks for "
         "the call." + _NOT_THE_BRAIN, SEGMENTS, _MOMENT),
    Kind("segment_trace", "The segment's EEG", "The signal as the model got it, with negative up.", SIGNALS, _MOMENT),
    Kind("segment_profiles", "Class profiles",
         "The features on which the classes differ most. Lines that lie apart are classes that can be told apart.",
         SEGMENTS),
    Kind("segment_correlation", "Correlation of features",
         "Features in a dark square move together, or against each other, so a model may use either.", SEGMENTS),
    Kind("segment_pca", "Principal components",
         "Each dot is a segment, seen along the two directions in which the features vary most.", SEGMENTS),
    Kind("segment_tsne", "t-SNE",
         "Similar segments lie close together. The sizes of clusters, and the gaps between them, mean nothing.",
         SEGMENTS, slow=True),
)}
# fmt: on
