"""Firing Power over the test period, with alarms, seizures, sleep and gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explanations import palette
from explanations.time_chart import Band, Line, Marks, TimeChart, as_times, thin, vigilance_bands
from pipeline.clock import minutes
from pipeline.outcomes import AlarmKind
from pipeline.run import Run
from pipeline.timeline import Span

_TOP = 1.14
_ALARMS = {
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


def explain(run: Run, overlays: Sequence[Overlay] = (), view: Span | None = None) -> TimeChart:
    """The whole test period, in most detail within `view`."""
    timeline, periods = run.timeline, run.periods
    seizures = [s for s in timeline.history.seizures if s.onset >= timeline.start]
    last = max([timeline.end, *(seizure.onset for seizure in periods.targets)])
    whole = Span(timeline.start, last + (last - timeline.start) // 80, "Whole test period")
    view = view or whole

    lines = [Line(o.label, o.colour, *thin(o.run.timeline, o.run.firing_power, view), width=1.3) for o in overlays]
    label = "Original model" if overlays else "Firing Power"
    onsets = as_times([seizure.onset for seizure in seizures])
    lines += [
        Line(label, palette.INK, *thin(timeline, run.firing_power, view), width=2),
        Line(
            "Threshold",
            palette.MUTED,
            as_times([whole.start, whole.end]),
            np.full(2, run.settings.threshold),
            dashed=True,
        ),
        Line(
            "Seizure onset",
            palette.SEIZURE,
            onsets.repeat(3),
            np.tile([0, _TOP, np.nan], len(onsets)),
            width=2,
        ),
    ]
    bands = [
        Band.of("Not recorded", palette.GAP, timeline.gaps(), 0, _TOP),
        Band.of(
            "Preictal period",
            palette.PREICTAL_PERIOD,
            [periods.preictal(s) for s in periods.targets],
            0,
            _TOP,
        ),
        *vigilance_bands(timeline, -0.11, -0.04),
    ]
    marks = [
        Marks(*style, as_times([alarm.time for alarm in run.outcomes.of_kind(kind)]), 1.07)
        for kind, style in _ALARMS.items()
    ]
    ticks = [(value, f"{value:g}") for value in (0, 0.25, 0.5, 0.75, 1)]
    if timeline.history.vigilance:
        ticks.append((-0.075, "Sleep"))
    views = [
        Span(
            periods.preictal(seizure).start - minutes(240),
            seizure.onset + minutes(20),
            f"Test seizure {number}",
        )
        for number, seizure in enumerate(periods.targets, 1)
    ]
    y_range = (-0.13 if timeline.history.vigilance else -0.02, _TOP)
    return TimeChart(
        view.start, view.end, "Firing Power (0 to 1)", y_range, ticks, lines, bands, marks, [whole, *views]
    )
