"""Moments of a run that are worth discussing."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from pipeline.clock import Time, after, iso, plain, seconds, to_time
from pipeline.errors import InputError
from pipeline.outcomes import AlarmKind
from pipeline.periods import Phase
from pipeline.predictors.feature_model import majority
from pipeline.run import Run

NEAR_MISSES = 3
NEAR = 0.75
"""The share of the threshold that a near miss reaches."""


@dataclass(frozen=True)
class Moment:
    """The windows in (start, end]."""

    start: Time
    end: Time
    label: str = ""

    @property
    def key(self) -> str:
        """What `parse` reads."""
        return f"{iso(self.start)}/{iso(self.end)}"

    @property
    def when(self) -> str:
        start, end = plain(self.start), plain(self.end)
        return f"{start[:16]} to {end[11:16] if end[:10] == start[:10] else end[:16]}"

    @property
    def ends(self) -> str:
        return f"{datetime.fromisoformat(iso(self.end)):%d %b %H:%M}".lstrip("0")

    def rows(self, run: Run) -> slice:
        return after(run.timeline.times, self.start, self.end)

    def peak(self, run: Run) -> int:
        """The row of its last alarm, or else of its highest Firing Power."""
        rows = self.rows(run)
        return int(rows.stop - 1 - (run.alarm[rows] + run.firing_power[rows] / 2)[::-1].argmax())

    def is_high(self, run: Run) -> bool:
        return bool(run.firing_power[self.peak(run)] > run.settings.threshold)

    def making(self, run: Run) -> slice:
        """The rows that made up the Firing Power at its peak."""
        return ending_at(run, run.timeline.times[self.peak(run)]).rows(run)

    def key_row(self, run: Run) -> int:
        """The window that stands for it: the last up to its peak that is typical of the model's calls there."""
        rows = np.arange(self.rows(run).start, self.peak(run) + 1)
        if run.votes is not None:
            typical = majority(run.votes[rows]) == (run.firing_power[rows[-1]] > 0.5)
            if run.inputs is not None and run.inputs.size:
                typical &= ~np.isnan(run.inputs[rows]).all(axis=1)
            rows = rows[typical] if typical.any() else rows
        return int(rows[-1])


def ending_at(run: Run, time: Time, label: str = "") -> Moment:
    return Moment(time - run.periods.sop, time, label)


def propose(run: Run) -> list[Moment]:
    """False alarms, missed seizures, true and late alarms, near misses, and a quiet control."""
    periods, times, power = run.periods, run.timeline.times, run.firing_power

    def alarms(kind: AlarmKind) -> list[Moment]:
        return [ending_at(run, alarm.time, f"{kind.capitalize()} alarm") for alarm in run.outcomes.of_kind(kind)]

    missed = (s for s, predicted in zip(periods.targets, run.outcomes.predicted, strict=True) if not predicted)
    moments = alarms(AlarmKind.FALSE)
    moments += [ending_at(run, times[periods.preictal_rows(seizure)][-1], "Missed seizure") for seizure in missed]
    moments += alarms(AlarmKind.TRUE) + alarms(AlarmKind.LATE)
    # What remains is interictal, and a whole period away from anything else.
    busy = np.r_[0, np.cumsum((periods.phase != Phase.INTERICTAL) | (power > run.settings.threshold) | run.alarm)]
    first = np.searchsorted(times, times - periods.sop, "right")
    free = busy[np.searchsorted(times, times + periods.sop, "right")] == busy[first]
    for _ in range(NEAR_MISSES):
        row = int((power * free).argmax())
        if free[row] and power[row] >= NEAR * run.settings.threshold:
            moments.append(ending_at(run, times[row], "Near miss"))
            free[after(times, times[row] - 2 * periods.sop, times[row] + 2 * periods.sop)] = False
    recorded = np.arange(1, len(times) + 1) - first
    if (quiet := np.flatnonzero(free & (recorded >= 0.9 * recorded.max()))).size:
        lowest = quiet[power[quiet] <= power[quiet].min() + 0.01]
        moments.append(ending_at(run, times[lowest[len(lowest) // 2]], "Quiet control"))
    return moments or [ending_at(run, times[power.argmax()], "Highest Firing Power")]


def or_first(run: Run, moment: Moment | None) -> Moment:
    return moment or propose(run)[0]


def parse(run: Run, text: str) -> Moment:
    """From `start/end` in ISO 8601, or from one time, which stands for the preictal length before it."""
    try:
        given = [datetime.fromisoformat(part.strip()) for part in text.split("/")]
    except ValueError:
        given = []
    if len(given) not in (1, 2) or any(time.tzinfo for time in given):
        raise InputError("Give a date and time, such as 2024-01-31T14:05:00, or two with a slash between them.")
    times = sorted(map(to_time, given))
    moment = (
        Moment(times[0], times[1]) if len(times) == 2 else ending_at(run, run.timeline.times[row_at(run, times[0])])
    )
    if not run.timeline.times[moment.rows(run)].size:
        raise _unrecorded(run, moment.end)
    return next((proposed for proposed in propose(run) if proposed.key == moment.key), moment)


def row_at(run: Run, time: Time) -> int:
    """The test window that holds `time`."""
    timeline = run.timeline
    row = int(np.searchsorted(timeline.times, time))
    if row == len(timeline.times) or timeline.times[row] - time > seconds(timeline.window_seconds):
        raise _unrecorded(run, time)
    return row


def _unrecorded(run: Run, time: Time) -> InputError:
    return InputError(
        f"Nothing was recorded at {plain(time)} in the test period, which runs from {plain(run.timeline.start)} to "
        f"{plain(run.timeline.end)}. Choose a time where the Firing Power has a line."
    )
