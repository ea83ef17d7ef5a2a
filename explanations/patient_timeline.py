"""A patient's recordings, seizures and sleep, before any model."""

from dataclasses import dataclass

from explanations import palette
from explanations.time_chart import Band, Marks, TimeChart, as_times, vigilance_bands
from pipeline.errors import InputError
from pipeline.periods import Periods, lead_seizures, split
from pipeline.settings import Settings
from pipeline.timeline import Seizure, Span, Timeline

TRAINS, TESTS = "Lead seizure, trains", "Lead seizure, tests"
LEAD, NOT_LEAD, UNRECORDED = "Lead seizure", "Too soon after another", "No recorded preictal time"
_SYMBOLS = {
    TRAINS: "triangle-down",
    TESTS: "triangle-up",
    LEAD: "triangle-down",
    NOT_LEAD: "circle",
    UNRECORDED: "x",
}


@dataclass(frozen=True)
class Overview:
    seizures: list[tuple[Seizure, str]]
    """Each with the part it would play in training."""
    obstacle: str
    """Why the patient cannot be trained; empty if they can."""


def overview(timeline: Timeline, settings: Settings) -> Overview:
    seizures = timeline.history.seizures
    usable = Periods(timeline, settings, min(settings.sop_grid)).targets
    roles = dict.fromkeys(seizures, NOT_LEAD) | dict.fromkeys(lead_seizures(seizures, settings), UNRECORDED)
    try:
        training, _ = split(timeline, settings)
    except InputError as error:
        return Overview(list((roles | dict.fromkeys(usable, LEAD)).items()), str(error))
    return Overview(list((roles | dict.fromkeys(usable, TESTS) | dict.fromkeys(training, TRAINS)).items()), "")


def explain(timeline: Timeline, settings: Settings) -> TimeChart:
    seizures = overview(timeline, settings).seizures
    moments = [timeline.start, timeline.end, *(seizure.onset for seizure, _ in seizures)]
    margin = (max(moments) - min(moments)) // 80
    whole = Span(min(moments) - margin, max(moments) + margin, "Everything")
    rows = [(0.0, "Seizures"), (-1.0, "Recording")]
    bands = [
        Band.of("Recorded", palette.RECORDED, [Span(timeline.start, timeline.end)], -1.3, -0.7),
        Band.of("Not recorded", palette.GAP, timeline.gaps(), -1.3, -0.7),
    ]
    if timeline.history.vigilance:
        rows.append((-2.0, "Sleep"))
        bands += vigilance_bands(timeline, -2.3, -1.7)
    marks = [
        Marks(role, palette.SEIZURE, symbol, as_times([s.onset for s, own in seizures if own == role]), 0)
        for role, symbol in _SYMBOLS.items()
    ]
    return TimeChart(whole.start, whole.end, "", (0.5 - len(rows), 0.5), rows, [], bands, marks, [whole])
