"""Firing Power over the test period, with alarms, seizures, sleep, nights, events, artefacts and gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette
from explanations.drawing.time_chart import (
    Axis,
    Band,
    Line,
    Marks,
    Ticks,
    TimeChart,
    as_times,
    bucket_starts,
    thin,
    vigilance_bands,
)
from explanations.methods.circumstances import flags_of
from explanations.methods.inputs import amount, with_unit
from explanations.methods.moments import Moment
from pipeline.alarms import firing_power
from pipeline.clock import TIME_DTYPE, Times, minutes, seconds
from pipeline.errors import InputError
from pipeline.outcomes import AlarmKind
from pipeline.patient import Patient
from pipeline.run import Run
from pipeline.timeline import Span, Timeline

NIGHT_HOURS = (22, 30)
"""A night starts and ends this many hours after a midnight."""
ARTEFACT_MINUTES = 5
"""Time is marked as artefact where over half of the windows of this many minutes are flagged."""
FEATURE_MINUTES = 2
"""An overlaid feature is averaged over this many minutes."""
_FEATURE_QUANTILES = (0.005, 0.995)
_MEMBER_BUCKETS = 400
_MOST_NIGHTS = 1000

# Heights are on the scale of Firing Power. Alarms lie above 1, and the strips of sleep and the like lie below 0.
_ALARM_HEIGHT = 1.07
_TOP = 1.14
_STRIP_SPACING = 0.1
_STRIP_HALF_HEIGHT = 0.035
_POWER_TICKS = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class AlarmStyle:
    """How one kind of alarm is named and marked."""

    label: str
    colour: str
    symbol: str


ALARM_STYLES = {
    AlarmKind.TRUE: AlarmStyle("True alarm", palette.TRUE_ALARM, "triangle-up"),
    AlarmKind.FALSE: AlarmStyle("False alarm", palette.FALSE_ALARM, "x"),
    AlarmKind.LATE: AlarmStyle("Late alarm", palette.LATE_ALARM, "diamond"),
    AlarmKind.UNSCORED: AlarmStyle("Alarm in excluded time", palette.INTERICTAL, "circle"),
}


@dataclass(frozen=True)
class Overlay:
    """Another run of the same patient, to draw behind this one."""

    label: str
    colour: str
    run: Run


@dataclass
class _Strips:
    """The narrow rows under the plot, for sleep, artefacts and events. Each new one goes below the others."""

    ticks: Ticks = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    marks: list[Marks] = field(default_factory=list)
    lowest: float = 0.0
    """The height of the middle of the lowest strip."""

    def add(self, name: str) -> tuple[float, float]:
        """Make room for a strip, and return the heights of its lower and upper edges."""
        self.lowest -= _STRIP_SPACING
        self.ticks.append((self.lowest, name))
        return self.lowest - _STRIP_HALF_HEIGHT, self.lowest + _STRIP_HALF_HEIGHT

    @property
    def bottom(self) -> float:
        """The height at which the plot ends."""
        return self.lowest - _STRIP_SPACING / 2 if self.ticks else -0.02


def explain(
    run: Run,
    overlays: Sequence[Overlay] = (),
    view: Span | None = None,
    *,
    patient: Patient | None = None,
    feature: str = "",
    moment: Moment | None = None,
) -> TimeChart:
    """Chart the run's whole test period.

    Args:
        run: The run whose Firing Power is drawn.
        overlays: Other runs to draw behind it. They take the place of an ensemble's members.
        view: The span that the chart opens on, and has in most detail. By default it is the time around the `moment`,
            or else everything.
        patient: The run's patient, from whom artefacts and the `feature` come.
        feature: The name of a column to draw against the right axis.
        moment: A moment to shade.

    Raises:
        InputError: The patient does not have the `feature`, or it is missing throughout the test period.
    """
    whole = _whole_span(run)
    close_views = [_view_of_moment(moment)] if moment else _views_of_seizures(run)
    if view is None:
        view = close_views[0] if moment else whole

    lines = [_overlay_line(overlay, view) for overlay in overlays]
    if not overlays:
        lines += _member_lines(run, view)
    right_axis = None
    if feature:
        feature_line, right_axis = _feature_line(run, patient, feature, view)
        lines.append(feature_line)
    lines += _main_lines(run, whole, view, label="This model" if overlays else "Firing Power")

    alarms = [
        Marks(style.label, style.colour, style.symbol, alarm_times(run, kind), _ALARM_HEIGHT)
        for kind, style in ALARM_STYLES.items()
    ]
    strips = _strips(run, patient, whole)
    return TimeChart(
        start=view.start,
        end=view.end,
        y_label="Firing Power (0 to 1)",
        y_range=(strips.bottom, _TOP),
        y_ticks=[(height, f"{height:g}") for height in _POWER_TICKS] + strips.ticks,
        lines=lines,
        bands=_background_bands(run, whole, moment) + strips.bands,
        marks=alarms + strips.marks,
        views=[whole, *close_views],
        right=right_axis,
    )


def alarm_times(run: Run, kind: AlarmKind) -> Times:
    return as_times([alarm.time for alarm in run.outcomes.of_kind(kind)])


def _whole_span(run: Run) -> Span:
    """Return a span that holds the test period and its last seizure, with a small margin after that."""
    start = run.timeline.start
    end = max([run.timeline.end, *(seizure.onset for seizure in run.periods.targets)])
    return Span(start, end + (end - start) // 80, "Whole test period")


def _view_of_moment(moment: Moment) -> Span:
    return Span(moment.start - minutes(120), moment.end + minutes(90), "This moment")


def _views_of_seizures(run: Run) -> list[Span]:
    views = []
    for number, seizure in enumerate(run.periods.targets, 1):
        start = run.periods.preictal(seizure).start - minutes(240)
        views.append(Span(start, seizure.onset + minutes(20), f"Test seizure {number}"))
    return views


def _main_lines(run: Run, whole: Span, view: Span, label: str) -> list[Line]:
    """Return the run's Firing Power under this `label`, its threshold, and an upright line at each seizure onset."""
    timeline = run.timeline
    times, power = thin(timeline, run.firing_power, view)
    both_ends = as_times([whole.start, whole.end])
    onsets = as_times([seizure.onset for seizure in timeline.history.seizures if seizure.onset >= timeline.start])
    # Each onset takes three points: the bottom, the top, and a break before the next.
    onset_heights = np.tile([0, _TOP, np.nan], len(onsets))
    return [
        Line(label, palette.INK, times, power, width=2),
        Line("Threshold", palette.MUTED, both_ends, np.full(2, run.settings.threshold), dashed=True),
        Line("Seizure onset", palette.SEIZURE, onsets.repeat(3), onset_heights, width=2),
    ]


def _overlay_line(overlay: Overlay, view: Span) -> Line:
    times, power = thin(overlay.run.timeline, overlay.run.firing_power, view)
    return Line(overlay.label, overlay.colour, times, power, width=1.3)


def _member_lines(run: Run, view: Span) -> list[Line]:
    """Return the Firing Power of every member of an ensemble as one line with breaks, or nothing for a single model."""
    if run.votes is None or run.votes.shape[1] < 2:
        return []
    powers = firing_power(run.timeline, run.votes, run.sop_minutes).T
    all_times = []
    all_values = []
    for power in powers:
        times, values = thin(run.timeline, np.ascontiguousarray(power), view, buckets=_MEMBER_BUCKETS)
        all_times.append(np.append(times, times[-1]))
        all_values.append(np.append(values, np.nan))
    label = f"Each of the {len(powers)} members"
    return [Line(label, palette.MEMBER, np.concatenate(all_times), np.concatenate(all_values), width=0.8)]


def _feature_line(run: Run, patient: Patient | None, column: str, view: Span) -> tuple[Line, Axis]:
    """Return a feature's running mean, with its middle 99% spread over the height of the plot, and its axis."""
    if patient is None or column not in patient.columns:
        raise InputError(f"This patient has no feature called “{column}”.")
    values = patient.features([column], patient.rows_of(run.timeline))[:, 0]
    is_known = ~np.isnan(values)
    if not is_known.any():
        raise InputError(f"{with_unit(column)} is missing throughout the test period.")

    means = _running_mean(run.timeline.times, values)[is_known]
    low, high = np.quantile(means, _FEATURE_QUANTILES)
    extent = high - low
    heights = ((means - low) / (extent or 1)).clip(0, 1)
    known_timeline = Timeline(run.timeline.times[is_known], run.timeline.window_seconds, run.timeline.history)
    times, heights = thin(known_timeline, heights, view)
    line = Line(f"{with_unit(column)}, right axis", palette.FEATURE, times, heights, width=1, on_right=True)
    ticks = [(height, amount(low + height * extent)) for height in (0.0, 0.5, 1.0)]
    return line, Axis(with_unit(column), ticks)


def _running_mean(times: Times, values: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return, for each window, the mean of the known values of the `FEATURE_MINUTES` that end with it."""
    first_rows = np.searchsorted(times, times - minutes(FEATURE_MINUTES), "right")

    def running_sum(terms: np.ndarray) -> NDArray[np.float64]:
        sum_before_row = np.r_[0, np.cumsum(terms, dtype=np.float64)]
        return sum_before_row[1:] - sum_before_row[first_rows]

    return running_sum(np.nan_to_num(values)) / np.maximum(running_sum(~np.isnan(values)), 1)


def _background_bands(run: Run, whole: Span, moment: Moment | None) -> list[Band]:
    """Return the shading behind the lines: nights, gaps, the moment and the preictal periods."""
    moment_spans = [Span(moment.start, moment.end)] if moment else []
    preictal_spans = [run.periods.preictal(seizure) for seizure in run.periods.targets]
    return [
        Band.of("Night (22 to 6)", palette.NIGHT, _nights(whole), 0, _TOP),
        Band.of("Not recorded", palette.GAP, run.timeline.gaps(), 0, _TOP),
        Band.of("This moment", palette.MOMENT_PERIOD, moment_spans, 0, _TOP),
        Band.of("Preictal period", palette.PREICTAL_PERIOD, preictal_spans, 0, 1),
    ]


def _strips(run: Run, patient: Patient | None, whole: Span) -> _Strips:
    """Return a strip each for sleep, artefacts and events, as far as the patient has any."""
    history = run.timeline.history
    strips = _Strips()
    if history.vigilance:
        low, high = strips.add("Sleep")
        strips.bands += vigilance_bands(run.timeline, low, high)
    if artefacts := _artefacts(run, patient):
        low, high = strips.add("Artefact")
        strips.bands.append(Band.of("Mostly artefact", palette.ARTEFACT, artefacts, low, high))
    if events := [event for event in history.events if event.end >= whole.start]:
        low, high = strips.add("Events")
        lasting = [event for event in events if event.end > event.start]
        strips.bands.append(Band.of("Event, while it lasts", palette.EVENT, lasting, low, high))
        starts = as_times([event.start for event in events])
        labels = [event.label for event in events]
        strips.marks.append(Marks("Event", palette.INK, "square", starts, strips.lowest, labels))
    return strips


def _nights(whole: Span) -> list[Span]:
    """Return every night that touches a span, from the one that starts on the evening before it."""
    days = np.arange(whole.start.astype("datetime64[D]") - 1, whole.end.astype("datetime64[D]") + 1)
    midnights = days.astype(TIME_DTYPE)[:_MOST_NIGHTS]
    dusk, dawn = (minutes(60 * hours) for hours in NIGHT_HOURS)
    return [Span(midnight + dusk, midnight + dawn) for midnight in midnights]


def _artefacts(run: Run, patient: Patient | None) -> list[Span]:
    """Return the spans in which most windows are flagged on a channel that the model reads. None crosses a gap."""
    flags = flags_of(run, patient)
    if flags is None:
        return []
    times = run.timeline.times
    gap_follows = run.timeline.gap_follows()
    firsts = bucket_starts((times - times[0]) // minutes(ARTEFACT_MINUTES), gap_follows)
    sizes = np.diff(firsts, append=len(times))
    flagged_counts = np.add.reduceat(flags > 0, firsts)
    is_artefact = np.repeat(flagged_counts > sizes / 2, sizes)

    follows_a_break = np.r_[True, ~is_artefact[:-1] | gap_follows[:-1]]
    precedes_a_break = np.r_[~is_artefact[1:], True] | gap_follows
    # A window's time is its end, so a span starts one window before its first time.
    starts = times[is_artefact & follows_a_break] - seconds(run.timeline.window_seconds)
    ends = times[is_artefact & precedes_a_break]
    return [Span(start, end) for start, end in zip(starts, ends, strict=True)]
