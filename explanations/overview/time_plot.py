"""Firing Power over the test period, with alarms, seizures, sleep, nights, events, artefacts and gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explanations.drawing import palette
from explanations.drawing.time_chart import Axis, Band, Line, Marks, TimeChart, as_times, thin, vigilance_bands
from explanations.methods.circumstances import flags_of
from explanations.methods.inputs import amount, with_unit
from explanations.methods.moments import Moment
from pipeline.alarms import firing_power
from pipeline.clock import TIME_DTYPE, minutes, seconds
from pipeline.errors import InputError
from pipeline.outcomes import AlarmKind
from pipeline.patient import Patient
from pipeline.run import Run
from pipeline.timeline import Span, Timeline

_TOP = 1.14
NIGHT_HOURS = (22, 30)
ARTEFACT_MINUTES = 5
"""Time is marked as artefact where over half of the windows of this many minutes are flagged."""
FEATURE_MINUTES = 2
ALARMS = {
    AlarmKind.TRUE: ("True alarm", palette.TRUE_ALARM, "triangle-up"),
    AlarmKind.FALSE: ("False alarm", palette.FALSE_ALARM, "x"),
    AlarmKind.LATE: ("Late alarm", palette.LATE_ALARM, "diamond"),
    AlarmKind.UNSCORED: ("Alarm in excluded time", palette.INTERICTAL, "circle"),
}


@dataclass(frozen=True)
class Overlay:
    """Another run of the same patient, to draw behind this one."""

    label: str
    colour: str
    run: Run


def explain(
    run: Run,
    overlays: Sequence[Overlay] = (),
    view: Span | None = None,
    *,
    patient: Patient | None = None,
    feature: str = "",
    moment: Moment | None = None,
) -> TimeChart:
    """The whole test period, in most detail within `view`. Artefacts and a `feature` come from the patient."""
    timeline, periods = run.timeline, run.periods
    last = max([timeline.end, *(seizure.onset for seizure in periods.targets)])
    whole = Span(timeline.start, last + (last - timeline.start) // 80, "Whole test period")
    views = [
        Span(periods.preictal(seizure).start - minutes(240), seizure.onset + minutes(20), f"Test seizure {number}")
        for number, seizure in enumerate(periods.targets, 1)
    ]
    if moment:
        views = [Span(moment.start - minutes(120), moment.end + minutes(90), "This moment")]
    view = view or (views[0] if moment else whole)
    lines = [] if overlays else _members(run, view)
    lines += [Line(o.label, o.colour, *thin(o.run.timeline, o.run.firing_power, view), width=1.3) for o in overlays]
    right = None
    if feature:
        line, right = _feature(run, patient, feature, view)
        lines.append(line)
    onsets = as_times([s.onset for s in timeline.history.seizures if s.onset >= timeline.start])
    level = as_times([whole.start, whole.end]), np.full(2, run.settings.threshold)
    lines += [
        Line(
            "This model" if overlays else "Firing Power", palette.INK, *thin(timeline, run.firing_power, view), width=2
        ),
        Line("Threshold", palette.MUTED, *level, dashed=True),
        Line("Seizure onset", palette.SEIZURE, onsets.repeat(3), np.tile([0, _TOP, np.nan], len(onsets)), width=2),
    ]
    bands = [
        Band.of("Night (22 to 6)", palette.NIGHT, _nights(whole), 0, _TOP),
        Band.of("Not recorded", palette.GAP, timeline.gaps(), 0, _TOP),
        Band.of("This moment", palette.MOMENT_PERIOD, [Span(moment.start, moment.end)] if moment else [], 0, _TOP),
        Band.of("Preictal period", palette.PREICTAL_PERIOD, [periods.preictal(s) for s in periods.targets], 0, 1),
    ]
    marks = [Marks(*style, as_times([a.time for a in run.outcomes.of_kind(k)]), 1.07) for k, style in ALARMS.items()]
    ticks, height = [(value, f"{value:g}") for value in (0.0, 0.25, 0.5, 0.75, 1.0)], 0.0

    def new_row(name: str) -> tuple[float, float]:
        nonlocal height
        height -= 0.1
        ticks.append((height, name))
        return height - 0.035, height + 0.035

    if timeline.history.vigilance:
        bands += vigilance_bands(timeline, *new_row("Sleep"))
    if artefacts := _artefacts(run, patient):
        bands.append(Band.of("Mostly artefact", palette.ARTEFACT, artefacts, *new_row("Artefact")))
    if events := [event for event in timeline.history.events if event.end >= whole.start]:
        bands.append(
            Band.of("Event, while it lasts", palette.EVENT, [e for e in events if e.end > e.start], *new_row("Events"))
        )
        starts = as_times([event.start for event in events])
        marks.append(Marks("Event", palette.INK, "square", starts, height, [event.label for event in events]))
    y_range = (height - 0.05 if height else -0.02, _TOP)
    return TimeChart(
        view.start, view.end, "Firing Power (0 to 1)", y_range, ticks, lines, bands, marks, [whole, *views], right
    )


def _members(run: Run, view: Span) -> list[Line]:
    """Every member's own Firing Power, as one line with breaks."""
    if run.votes is None or run.votes.shape[1] < 2:
        return []
    powers = firing_power(run.timeline, run.votes, run.sop_minutes)
    thinned = [thin(run.timeline, np.ascontiguousarray(power), view, buckets=400) for power in powers.T]
    times = np.concatenate([np.append(times, times[-1]) for times, _ in thinned])
    values = np.concatenate([np.append(values, np.nan) for _, values in thinned])
    return [Line(f"Each of the {len(thinned)} members", palette.MEMBER, times, values, width=0.8)]


def _feature(run: Run, patient: Patient | None, column: str, view: Span) -> tuple[Line, Axis]:
    """Its mean over the last two minutes, with its middle 99% spread over the height of the plot."""
    if patient is None or column not in patient.columns:
        raise InputError(f"This patient has no feature called “{column}”.")
    times, values = run.timeline.times, patient.features([column], patient.rows_of(run.timeline))[:, 0]
    known, first = ~np.isnan(values), np.searchsorted(times, times - minutes(FEATURE_MINUTES), "right")
    if not known.any():
        raise InputError(f"{with_unit(column)} is missing throughout the test period.")
    sums, counts = (np.r_[0, np.cumsum(x, dtype=np.float64)] for x in (np.nan_to_num(values), known))
    mean = ((sums[1:] - sums[first]) / np.maximum(counts[1:] - counts[first], 1))[known]
    low, high = np.quantile(mean, [0.005, 0.995])
    timeline = Timeline(times[known], run.timeline.window_seconds, run.timeline.history)
    scaled = ((mean - low) / (high - low or 1)).clip(0, 1)
    ticks = [(share, amount(low + share * (high - low))) for share in (0.0, 0.5, 1.0)]
    line = Line(
        f"{with_unit(column)}, right axis", palette.FEATURE, *thin(timeline, scaled, view), width=1, on_right=True
    )
    return line, Axis(with_unit(column), ticks)


def _nights(whole: Span) -> list[Span]:
    days = np.arange(whole.start.astype("datetime64[D]") - 1, whole.end.astype("datetime64[D]") + 1)
    start, end = (minutes(60 * hour) for hour in NIGHT_HOURS)
    return [Span(day + start, day + end) for day in days.astype(TIME_DTYPE)[:1000]]


def _artefacts(run: Run, patient: Patient | None) -> list[Span]:
    flags, timeline = flags_of(run, patient), run.timeline
    if flags is None:
        return []
    times, gap = timeline.times, timeline.gap_follows()
    firsts = np.flatnonzero(np.r_[True, (np.diff((times - times[0]) // minutes(ARTEFACT_MINUTES)) > 0) | gap[:-1]])
    sizes = np.diff(firsts, append=len(times))
    bad = np.repeat(2 * np.add.reduceat(flags > 0, firsts) > sizes, sizes)
    starts, ends = bad & np.r_[True, ~bad[:-1] | gap[:-1]], bad & (np.r_[~bad[1:], True] | gap)
    return [Span(a - seconds(timeline.window_seconds), b) for a, b in zip(times[starts], times[ends], strict=True)]
