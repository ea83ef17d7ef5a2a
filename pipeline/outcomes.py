"""This module decides whether each alarm was true, and whether each test seizure was predicted."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, after
from pipeline.periods import Periods, Phase


class AlarmKind(StrEnum):
    """An alarm is judged by the period in which it falls.

    It is true in a test seizure's preictal period, and false in interictal time. It is late within the prediction
    horizon (SPH) before a test seizure, and unscored in any other excluded time.
    """

    TRUE = "true"
    FALSE = "false"
    LATE = "late"
    UNSCORED = "unscored"


@dataclass(frozen=True)
class Alarm:
    """An alarm has a time, the row of its window in the timeline, and a judgement."""

    time: Time
    row: int
    kind: AlarmKind


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcomes of a run are its judged alarms, and what they mean for its seizures and its time at risk."""

    alarms: tuple[Alarm, ...]
    predicted: tuple[bool, ...]
    """Whether each of the periods' target seizures had a true alarm."""
    at_risk: NDArray[np.bool_]
    """Whether each window is interictal and outside the refractory period of every false alarm."""

    def of_kind(self, kind: AlarmKind) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.kind == kind]


def judge(periods: Periods, alarm: NDArray[np.bool_]) -> Outcomes:
    """Judge every alarm and target seizure, given whether each window of the periods raised an alarm."""
    times = periods.timeline.times
    at_risk = periods.phase == Phase.INTERICTAL
    alarms = []
    for row in np.flatnonzero(alarm).tolist():
        time = times[row]
        kind = _kind_of_alarm(periods, row)
        if kind is AlarmKind.FALSE:
            refractory_rows = after(times, time, time + periods.sop + periods.sph)
            at_risk[refractory_rows] = False
        alarms.append(Alarm(time, row, kind))
    true_alarm = alarm & (periods.phase == Phase.PREICTAL)
    predicted = tuple(bool(true_alarm[periods.preictal_rows(seizure)].any()) for seizure in periods.targets)
    return Outcomes(tuple(alarms), predicted, at_risk)


def _kind_of_alarm(periods: Periods, row: int) -> AlarmKind:
    if periods.phase[row] == Phase.PREICTAL:
        return AlarmKind.TRUE
    if periods.phase[row] == Phase.INTERICTAL:
        return AlarmKind.FALSE
    time = periods.timeline.times[row]
    if any(seizure.onset - periods.sph < time <= seizure.onset for seizure in periods.targets):
        return AlarmKind.LATE
    return AlarmKind.UNSCORED
