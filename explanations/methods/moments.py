"""Moments: the stretches of a run's test period that are worth discussing, such as the time before an alarm."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, after, iso, plain, seconds, to_time
from pipeline.errors import InputError
from pipeline.outcomes import AlarmKind
from pipeline.periods import Phase
from pipeline.predictors.feature_model import majority
from pipeline.run import Run

NEAR_MISSES = 3
NEAR_MISS_SHARE = 0.75
"""A near miss reaches at least this share of the threshold."""
CONTROL_COVERAGE = 0.9
"""A quiet control has at least this share of the windows of the best recorded stretch."""
CONTROL_TOLERANCE = 0.01
"""A quiet control's Firing Power is within this of the lowest."""


@dataclass(frozen=True)
class Moment:
    """The windows that end after `start`, and no later than `end`."""

    start: Time
    end: Time
    label: str = ""

    @property
    def key(self) -> str:
        """The text that names the moment in addresses and commands, and that `parse` reads."""
        return f"{iso(self.start)}/{iso(self.end)}"

    @property
    def when(self) -> str:
        """The moment's span to the minute, such as "2024-01-31 13:25 to 14:05"."""
        start = _as_datetime(self.start)
        end = _as_datetime(self.end)
        if start.date() == end.date():
            return f"{start:%Y-%m-%d %H:%M} to {end:%H:%M}"
        return f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}"

    @property
    def ends(self) -> str:
        """The moment's end in short, such as "3 Jan 14:05"."""
        return f"{_as_datetime(self.end):%d %b %H:%M}".lstrip("0")

    def rows(self, run: Run) -> slice:
        """Return the rows of the run's test windows that lie in the moment."""
        return after(run.timeline.times, self.start, self.end)

    def peak(self, run: Run) -> int:
        """Return the row of the moment's alarm or, if it has none, of its highest Firing Power. Ties go to the last."""
        rows = self.rows(run)
        # Half of a Firing Power is less than 1, so any alarm outranks every window without one.
        priority = run.alarm[rows] + run.firing_power[rows] / 2
        steps_from_the_end = priority[::-1].argmax()
        return int(rows.stop - 1 - steps_from_the_end)

    def is_high(self, run: Run) -> bool:
        """Return whether Firing Power is above the threshold at the moment's peak."""
        return bool(run.firing_power[self.peak(run)] > run.settings.threshold)

    def rows_behind_peak(self, run: Run) -> slice:
        """Return the rows whose calls made up the Firing Power at the moment's peak."""
        return ending_at(run, run.timeline.times[self.peak(run)]).rows(run)

    def key_row(self, run: Run) -> int:
        """Return the row of the key window, which stands for the moment in explanations of a single window.

        It is the last window up to the peak that has features and got the call that prevails at the peak. If there is
        none, it is the peak itself.
        """
        peak = self.peak(run)
        if run.votes is None:
            return peak
        rows = np.arange(self.rows(run).start, peak + 1)
        mostly_preictal = run.firing_power[peak] > 0.5
        is_typical = majority(run.votes[rows]) == mostly_preictal
        if run.inputs is not None and run.inputs.size:
            is_typical &= ~np.isnan(run.inputs[rows]).all(axis=1)
        return int(rows[is_typical][-1]) if is_typical.any() else peak


def ending_at(run: Run, time: Time, label: str = "") -> Moment:
    """Return the moment that ends at `time` and is as long as the run's preictal period."""
    return Moment(time - run.periods.sop, time, label)


def propose(run: Run) -> list[Moment]:
    """Return the run's false alarms, missed seizures, true and late alarms, near misses and quiet control, in order.

    A run that has none of those gets the moment of its highest Firing Power, so the list is never empty.
    """
    near_misses, still_calm = _near_misses(run, _calm_windows(run))
    proposals = [
        *_alarms(run, AlarmKind.FALSE),
        *_missed_seizures(run),
        *_alarms(run, AlarmKind.TRUE),
        *_alarms(run, AlarmKind.LATE),
        *near_misses,
        *_quiet_control(run, still_calm),
    ]
    if proposals:
        return proposals
    return [ending_at(run, run.timeline.times[run.firing_power.argmax()], "Highest Firing Power")]


def or_first(run: Run, moment: Moment | None) -> Moment:
    """Return `moment` or, if it is None, the first moment that is proposed for the run."""
    return moment or propose(run)[0]


def parse(run: Run, text: str) -> Moment:
    """Read a moment that a user has named. If it is one that the run proposes, it gets that one's label.

    Args:
        run: The run in whose test period the moment lies.
        text: `start/end` in ISO 8601, or one time, which stands for the length of a preictal period before it.

    Raises:
        InputError: The text cannot be read, or nothing was recorded then.
    """
    times = _parse_times(text)
    if len(times) == 2:
        moment = Moment(times[0], times[1])
    else:
        window_end = run.timeline.times[row_at(run, times[0])]
        moment = ending_at(run, window_end)
    if not run.timeline.times[moment.rows(run)].size:
        raise _unrecorded(run, moment.end)
    for proposal in propose(run):
        if proposal.key == moment.key:
            return proposal
    return moment


def row_at(run: Run, time: Time) -> int:
    """Return the row of the test window that holds `time`, or raise an `InputError` if none does."""
    timeline = run.timeline
    row = int(np.searchsorted(timeline.times, time))
    if row == len(timeline.times) or timeline.times[row] - time > seconds(timeline.window_seconds):
        raise _unrecorded(run, time)
    return row


def _as_datetime(time: Time) -> datetime:
    return datetime.fromisoformat(iso(time))


def _parse_times(text: str) -> list[Time]:
    """Read one or two local times with a slash between them, and return them in order."""
    try:
        times = [datetime.fromisoformat(part.strip()) for part in text.split("/")]
    except ValueError:
        times = []
    if len(times) not in (1, 2) or any(time.tzinfo for time in times):
        raise InputError("Give a date and time, such as 2024-01-31T14:05:00, or two with a slash between them.")
    return sorted(map(to_time, times))


def _alarms(run: Run, kind: AlarmKind) -> list[Moment]:
    return [ending_at(run, alarm.time, f"{kind.capitalize()} alarm") for alarm in run.outcomes.of_kind(kind)]


def _missed_seizures(run: Run) -> list[Moment]:
    """Return a moment that ends with the last preictal window of each seizure that was not predicted."""
    missed = []
    for seizure, predicted in zip(run.periods.targets, run.outcomes.predicted, strict=True):
        if not predicted:
            preictal_times = run.timeline.times[run.periods.preictal_rows(seizure)]
            missed.append(ending_at(run, preictal_times[-1], "Missed seizure"))
    return missed


def _first_rows(run: Run) -> NDArray[np.intp]:
    """Return, for each window, the first row of the moment that ends with it."""
    times = run.timeline.times
    return np.searchsorted(times, times - run.periods.sop, "right")


def _calm_windows(run: Run) -> NDArray[np.bool_]:
    """Mark the windows around which, for a preictal period's length each way, all is interictal and without alarm."""
    times = run.timeline.times
    is_eventful = (run.periods.phase != Phase.INTERICTAL) | (run.firing_power > run.settings.threshold) | run.alarm
    eventful_before_row = np.r_[0, np.cumsum(is_eventful)]
    stop_rows = np.searchsorted(times, times + run.periods.sop, "right")
    return eventful_before_row[stop_rows] == eventful_before_row[_first_rows(run)]


def _near_misses(run: Run, calm: NDArray[np.bool_]) -> tuple[list[Moment], NDArray[np.bool_]]:
    """Return the calm moments that came nearest to an alarm, and the calm windows that are well away from them."""
    times = run.timeline.times
    separation = 2 * run.periods.sop
    available = calm.copy()
    near_misses = []
    for _ in range(NEAR_MISSES):
        row = int(np.where(available, run.firing_power, 0).argmax())
        if not available[row] or run.firing_power[row] < NEAR_MISS_SHARE * run.settings.threshold:
            break
        near_misses.append(ending_at(run, times[row], "Near miss"))
        available[after(times, times[row] - separation, times[row] + separation)] = False
    return near_misses, available


def _quiet_control(run: Run, calm: NDArray[np.bool_]) -> list[Moment]:
    """Return one calm, well recorded moment with about the lowest Firing Power, or nothing if there is none."""
    window_counts = np.arange(1, len(calm) + 1) - _first_rows(run)
    is_well_recorded = window_counts >= CONTROL_COVERAGE * window_counts.max()
    candidates = np.flatnonzero(calm & is_well_recorded)
    if not candidates.size:
        return []
    power = run.firing_power[candidates]
    quietest = candidates[power <= power.min() + CONTROL_TOLERANCE]
    middle_row = quietest[len(quietest) // 2]
    return [ending_at(run, run.timeline.times[middle_row], "Quiet control")]


def _unrecorded(run: Run, time: Time) -> InputError:
    return InputError(
        f"Nothing was recorded at {plain(time)} in the test period, which runs from {plain(run.timeline.start)} to "
        f"{plain(run.timeline.end)}. Choose a time where the Firing Power has a line."
    )
