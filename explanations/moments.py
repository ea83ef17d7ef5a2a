"""Moments of a run that are worth discussing."""

from dataclasses import dataclass

import numpy as np

from pipeline.clock import Time, plain, seconds
from pipeline.errors import InputError
from pipeline.outcomes import AlarmKind
from pipeline.run import Run


@dataclass(frozen=True)
class Moment:
    time: Time
    label: str


def propose(run: Run) -> list[Moment]:
    """False alarms, then the nearest that each missed seizure came to an alarm, then true alarms.

    A run with none of those has its highest Firing Power.
    """
    times = run.timeline.times
    moments = [Moment(alarm.time, "False alarm") for alarm in run.outcomes.of_kind(AlarmKind.FALSE)]
    for seizure, predicted in zip(run.periods.targets, run.outcomes.predicted, strict=True):
        if not predicted:
            rows = run.periods.preictal_rows(seizure)
            moments.append(Moment(times[rows][run.firing_power[rows].argmax()], "Missed seizure"))
    moments += [Moment(alarm.time, "True alarm") for alarm in run.outcomes.of_kind(AlarmKind.TRUE)]
    return moments or [Moment(times[run.firing_power.argmax()], "Highest Firing Power")]


def row_at(run: Run, time: Time) -> int:
    """The test window that holds `time`, allowing for a time that is given to the second."""
    timeline = run.timeline
    row = int(np.searchsorted(timeline.times, time))
    if row == len(timeline.times) or timeline.times[row] - time > seconds(timeline.window_seconds):
        raise InputError(
            f"Nothing was recorded at {plain(time)} in the test period, which runs from {plain(timeline.start)} to "
            f"{plain(timeline.end)}. Choose a time where the Firing Power has a line."
        )
    return row
