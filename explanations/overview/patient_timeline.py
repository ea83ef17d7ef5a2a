"""A patient's recordings, seizures, sleep and signal quality, before any model is trained."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette
from explanations.drawing.time_chart import Band, Line, Marks, TimeChart, as_times, bucket_starts, vigilance_bands
from pipeline.clock import minutes
from pipeline.errors import InputError
from pipeline.features.flags import Flag
from pipeline.patient import Patient
from pipeline.periods import Periods, lead_seizures, split
from pipeline.settings import Settings
from pipeline.timeline import Seizure, Span, Timeline

# These are the roles that a seizure can have. A lead seizure with recorded preictal time either TRAINS or TESTS.
# If the patient cannot be trained, there is no such split, and it is shown as LEAD.
TRAINS = "Lead seizure, trains"
TESTS = "Lead seizure, tests"
LEAD = "Lead seizure"
NOT_LEAD = "Too soon after another"
UNRECORDED = "No recorded preictal time"
_SYMBOLS = {
    TRAINS: "triangle-down",
    TESTS: "triangle-up",
    LEAD: "triangle-down",
    NOT_LEAD: "circle",
    UNRECORDED: "x",
}

# These are the heights of the chart's rows. Below them, the share of flagged windows runs from 0 to 1.
_SEIZURE_ROW = 2.1
_RECORDING_ROW = 1.7
_RECORDING_BAND = (1.58, 1.82)
_SLEEP_ROW = 1.3
_SLEEP_BAND = (1.18, 1.42)
_TOP = 2.3
_SPACE_BELOW_LOWEST_ROW = 0.2
_MARGINS_IN_SPAN = 80
"""The margin on each side is the whole span divided by this, so that a mark at either end is not cut in half."""

_QUALITY_MINUTES = 10
_FEWEST_QUALITY_POINTS = 100
_MOST_QUALITY_POINTS = 1000


@dataclass(frozen=True)
class Overview:
    """What training would make of a patient's seizures."""

    seizures: list[tuple[Seizure, str]]
    """Each seizure comes with the role that it would have."""
    obstacle: str
    """Why the patient cannot be trained. It is empty if they can."""


def overview(timeline: Timeline, settings: Settings) -> Overview:
    """Return the role that each of a patient's seizures would have in training with these settings."""
    seizures = timeline.history.seizures
    # The targets are the lead seizures with recorded preictal time. The shortest seizure occurrence period (SOP) is the
    # strictest test of that, since every longer preictal period contains it.
    usable = Periods(timeline, settings, min(settings.sop_grid)).targets
    # Each update overwrites the role of a narrower group of seizures.
    roles = dict.fromkeys(seizures, NOT_LEAD)
    roles.update(dict.fromkeys(lead_seizures(seizures, settings), UNRECORDED))
    try:
        training, _ = split(timeline, settings)
    except InputError as error:
        roles.update(dict.fromkeys(usable, LEAD))
        return Overview(list(roles.items()), obstacle=str(error))
    roles.update(dict.fromkeys(usable, TESTS))
    roles.update(dict.fromkeys(training, TRAINS))
    return Overview(list(roles.items()), obstacle="")


def quality_by_channel(patient: Patient) -> list[tuple[str, list[float]]]:
    """Return each channel's name and its share of windows with each `Flag`. A feature table gives an empty list."""
    flags = patient.flags()
    if flags is None:
        return []
    shares = np.array([np.count_nonzero(flags & np.uint8(flag), axis=0) / len(flags) for flag in Flag])
    return list(zip(patient.channels, shares.T.tolist(), strict=True))


def explain(timeline: Timeline, settings: Settings, flags: NDArray[np.uint8] | None = None) -> TimeChart:
    """Chart a patient's whole recording.

    Args:
        timeline: The patient's windows and history.
        settings: These decide the role of each seizure.
        flags: The bits of each `Flag`, with the shape (windows, channels). Without them no quality is drawn.
    """
    seizures = overview(timeline, settings).seizures
    ticks = [(_SEIZURE_ROW, "Seizures"), (_RECORDING_ROW, "Recording")]
    bands = [
        Band.of("Recorded", palette.RECORDED, [Span(timeline.start, timeline.end)], *_RECORDING_BAND),
        Band.of("Not recorded", palette.GAP, timeline.gaps(), *_RECORDING_BAND),
    ]
    if timeline.history.vigilance:
        ticks.append((_SLEEP_ROW, "Sleep"))
        bands += vigilance_bands(timeline, *_SLEEP_BAND)
    lines = []
    if flags is not None:
        ticks += [(1, "All flagged"), (0.5, "Half"), (0, "None flagged")]
        lines = _quality_lines(timeline, flags)

    marks = []
    for role, symbol in _SYMBOLS.items():
        onsets = [seizure.onset for seizure, seizure_role in seizures if seizure_role == role]
        marks.append(Marks(role, palette.SEIZURE, symbol, as_times(onsets), _SEIZURE_ROW))

    whole = _whole_span(timeline)
    lowest_tick, _ = ticks[-1]
    return TimeChart(
        start=whole.start,
        end=whole.end,
        y_label="",
        y_range=(lowest_tick - _SPACE_BELOW_LOWEST_ROW, _TOP),
        y_ticks=ticks,
        lines=lines,
        bands=bands,
        marks=marks,
        views=[whole],
    )


def _whole_span(timeline: Timeline) -> Span:
    """Return a span that holds the recording and every seizure, with a small margin on each side."""
    times = [timeline.start, timeline.end, *(seizure.onset for seizure in timeline.history.seizures)]
    margin = (max(times) - min(times)) // _MARGINS_IN_SPAN
    return Span(min(times) - margin, max(times) + margin, "Everything")


def _quality_lines(timeline: Timeline, flags: NDArray[np.uint8]) -> list[Line]:
    """Return a line for each flag that occurs: the share of windows that have it on any channel.

    Each point stands for a bucket of consecutive windows. A bucket ends after one step of time, and at each gap.
    """
    duration = timeline.end - timeline.start
    step = min(minutes(_QUALITY_MINUTES), duration // _FEWEST_QUALITY_POINTS)
    step = max(step, duration // _MOST_QUALITY_POINTS)
    gap_follows = timeline.gap_follows()
    first_rows = bucket_starts((timeline.times - timeline.start) // step, gap_follows)
    windows_in_bucket = np.diff(first_rows, append=len(timeline.times))
    last_rows = first_rows + windows_in_bucket - 1
    # Each bucket is drawn at its last window, and an extra point with a NaN breaks the line at each gap.
    points_after_gaps = np.flatnonzero(gap_follows[last_rows]) + 1
    times = np.insert(timeline.times[last_rows], points_after_gaps, timeline.times[gap_follows])

    on_any_channel = np.bitwise_or.reduce(flags, axis=1)
    lines = []
    for flag in Flag:
        is_flagged = (on_any_channel & np.uint8(flag)) > 0
        flagged_in_bucket = np.add.reduceat(is_flagged, first_rows)
        shares = flagged_in_bucket / windows_in_bucket
        if shares.any():
            name = str(flag.name).capitalize()
            heights = np.insert(shares.round(3), points_after_gaps, np.nan)
            lines.append(Line(name, palette.FLAGS[name], times, heights))
    return lines
