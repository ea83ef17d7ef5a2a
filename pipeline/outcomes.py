"""What became of each alarm and each test seizure."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, after
from pipeline.periods import Periods, Phase


class AlarmKind(StrEnum):
    TRUE = "true"
    FALSE = "false"
    LATE = "late"
    UNSCORED = "unscored"


@dataclass(frozen=True)
class Alarm:
    time: Time
    row: int
    kind: AlarmKind


@dataclass(frozen=True, eq=False)
class Outcomes:
    alarms: tuple[Alarm, ...]
    predicted: tuple[bool, ...]
    """For each of the periods' target seizures."""
    at_risk: NDArray[np.bool_]
    """Interictal windows outside the refractory period of any false alarm."""

    def of_kind(self, kind: AlarmKind) -> list[Alarm]:
        return [alarm for alarm in self.alarms if alarm.kind == kind]


def judge(periods: Periods, alarm: NDArray[np.bool_]) -> Outcomes:
    times = periods.timeline.times
    at_risk = periods.phase == Phase.INTERICTAL
    true = alarm & (periods.phase == Phase.PREICTAL)
    alarms = []
    for row in np.flatnonzero(alarm):
        time = times[row]
        if true[row]:
            kind = AlarmKind.TRUE
        elif periods.phase[row] == Phase.INTERICTAL:
            kind = AlarmKind.FALSE
            at_risk[after(times, time, time + periods.sop + periods.sph)] = False
        elif any(s.onset - periods.sph < time <= s.onset for s in periods.targets):
            kind = AlarmKind.LATE
        else:
            kind = AlarmKind.UNSCORED
        alarms.append(Alarm(time, int(row), kind))
    predicted = tuple(bool(true[periods.preictal_rows(seizure)].any()) for seizure in periods.targets)
    return Outcomes(tuple(alarms), predicted, at_risk)
