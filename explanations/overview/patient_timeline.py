"""A patient's recordings, seizures, sleep and signal quality, before any model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette
from explanations.drawing.time_chart import Band, Line, Marks, TimeChart, as_times, vigilance_bands
from pipeline.clock import minutes
from pipeline.errors import InputError
from pipeline.features.flags import Flag
from pipeline.patient import Patient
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


def quality_by_channel(patient: Patient) -> list[tuple[str, list[float]]]:
    """Each channel's share of windows with each `Flag`. Empty for a feature table."""
    flags = patient.flags()
    if flags is None:
        return []
    shares = np.array([np.count_nonzero(flags & np.uint8(flag), axis=0) / len(flags) for flag in Flag])
    return list(zip(patient.channels, shares.T.tolist(), strict=True))


def _quality_lines(timeline: Timeline, flags: NDArray[np.uint8]) -> list[Line]:
    """For each flag, the share of windows that have it on any channel, a few minutes at a time."""
    step = max(min(minutes(10), (timeline.end - timeline.start) // 100), (timeline.end - timeline.start) // 1000)
    gap = timeline.gap_follows()
    firsts = np.flatnonzero(np.r_[True, (np.diff((timeline.times - timeline.start) // step) > 0) | gap[:-1]])
    lasts = np.r_[firsts[1:], len(gap)] - 1
    anywhere, breaks = np.bitwise_or.reduce(flags, axis=1), np.flatnonzero(gap[lasts]) + 1
    times = np.insert(timeline.times[lasts], breaks, timeline.times[gap])
    lines = []
    for flag in Flag:
        name = str(flag.name).capitalize()
        share = np.add.reduceat((anywhere & np.uint8(flag)) > 0, firsts) / (lasts - firsts + 1)
        if share.any():
            lines.append(Line(name, palette.FLAGS[name], times, np.insert(share.round(3), breaks, np.nan)))
    return lines


def explain(timeline: Timeline, settings: Settings, flags: NDArray[np.uint8] | None = None) -> TimeChart:
    seizures = overview(timeline, settings).seizures
    moments = [timeline.start, timeline.end, *(seizure.onset for seizure, _ in seizures)]
    margin = (max(moments) - min(moments)) // 80
    whole = Span(min(moments) - margin, max(moments) + margin, "Everything")
    rows = [(2.1, "Seizures"), (1.7, "Recording")]
    bands = [
        Band.of("Recorded", palette.RECORDED, [Span(timeline.start, timeline.end)], 1.58, 1.82),
        Band.of("Not recorded", palette.GAP, timeline.gaps(), 1.58, 1.82),
    ]
    if timeline.history.vigilance:
        rows.append((1.3, "Sleep"))
        bands += vigilance_bands(timeline, 1.18, 1.42)
    if flags is not None:
        rows += [(1, "All flagged"), (0.5, "Half"), (0, "None flagged")]
    marks = [
        Marks(role, palette.SEIZURE, symbol, as_times([s.onset for s, own in seizures if own == role]), 2.1)
        for role, symbol in _SYMBOLS.items()
    ]
    lines = [] if flags is None else _quality_lines(timeline, flags)
    return TimeChart(whole.start, whole.end, "", (rows[-1][0] - 0.2, 2.3), rows, lines, bands, marks, [whole])
