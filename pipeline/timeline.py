"""What was recorded when, and what happened to the patient meanwhile."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, Times, iso, seconds, to_time

ASLEEP, AWAKE = "asleep", "awake"


@dataclass(frozen=True)
class Seizure:
    onset: Time
    end: Time | None = None
    type: str = ""

    @property
    def last_moment(self) -> Time:
        return self.onset if self.end is None else self.end


@dataclass(frozen=True)
class Span:
    start: Time
    end: Time
    label: str = ""


@dataclass(frozen=True)
class History:
    """A patient's seizures, sleep and logged events, each in time order."""

    seizures: tuple[Seizure, ...] = ()
    vigilance: tuple[Span, ...] = ()
    events: tuple[Span, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "seizures": [[iso(s.onset), None if s.end is None else iso(s.end), s.type] for s in self.seizures],
            "vigilance": [[iso(s.start), iso(s.end), s.label] for s in self.vigilance],
            "events": [[iso(s.start), iso(s.end), s.label] for s in self.events],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        def spans(rows: list[list[str]]) -> tuple[Span, ...]:
            return tuple(Span(to_time(start), to_time(end), label) for start, end, label in rows)

        seizures = tuple(
            Seizure(to_time(onset), to_time(end) if end else None, kind) for onset, end, kind in data["seizures"]
        )
        return cls(seizures, spans(data["vigilance"]), spans(data["events"]))


@dataclass(frozen=True, eq=False)
class Timeline:
    """The recorded windows, each stamped with its end, and the history around them."""

    times: Times
    window_seconds: float
    history: History

    @property
    def start(self) -> Time:
        return self.times[0] - seconds(self.window_seconds)

    @property
    def end(self) -> Time:
        return self.times[-1]

    @property
    def hours(self) -> float:
        return self.hours_of(len(self.times))

    def hours_of(self, windows: int) -> float:
        return windows * self.window_seconds / 3600

    def part(self, rows: slice) -> Self:
        return replace(self, times=self.times[rows])

    def gap_follows(self) -> NDArray[np.bool_]:
        """For each window, whether unrecorded time follows. Under half a window is the clock's rounding."""
        return np.append(np.diff(self.times) >= seconds(1.5 * self.window_seconds), False)

    def gaps(self) -> list[Span]:
        window = seconds(self.window_seconds)
        return [Span(self.times[row], self.times[row + 1] - window) for row in np.flatnonzero(self.gap_follows())]
