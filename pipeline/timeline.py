"""A timeline says what was recorded when, and its history says what happened to the patient meanwhile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, Times, iso, seconds, to_time
from pipeline.summaries import counted, summary

ASLEEP = "asleep"
AWAKE = "awake"
_VIGILANCE_SECONDS_BEFORE_ONSET = 30
_FACT_LABELS = {"focus": "Focus", "side": "Side", "seizure_type": "Seizure type"}


@dataclass(frozen=True)
class Seizure:
    """A seizure has an onset, and whatever else the seizures table says about it."""

    onset: Time
    end: Time | None = None
    type: str = ""
    vigilance: str = ""
    """The state of vigilance at the onset, as the seizures table gives it."""

    @property
    def last_moment(self) -> Time:
        """The seizure's last known moment is its end or, without one, its onset."""
        return self.onset if self.end is None else self.end


@dataclass(frozen=True)
class Span:
    """A span is a stretch of time, with a label such as a state of vigilance or the name of an event."""

    start: Time
    end: Time
    label: str = ""


@dataclass(frozen=True)
class ClinicalFacts:
    """The facts are what the `patients` table says about an epilepsy, in its own words. An unknown one is empty."""

    focus: str = ""
    side: str = ""
    seizure_type: str = ""

    @property
    def focus_with_side(self) -> str:
        """The side and the focus together, such as “left temporal”."""
        return " ".join(filter(None, (self.side, self.focus)))

    def labelled(self) -> dict[str, str]:
        """Return the known facts by their labels, which is how they are shown and stored."""
        facts = {label: getattr(self, name) for name, label in _FACT_LABELS.items()}
        return {label: fact for label, fact in facts.items() if fact}

    @classmethod
    def from_labelled(cls, facts: dict[str, str]) -> Self:
        return cls(**{name: facts.get(label, "") for name, label in _FACT_LABELS.items()})


@dataclass(frozen=True)
class History:
    """A history holds a patient's seizures, sleep and logged events, each in time order, and the clinical facts."""

    seizures: tuple[Seizure, ...] = ()
    vigilance: tuple[Span, ...] = ()
    events: tuple[Span, ...] = ()
    vigilance_estimated: bool = False
    """Whether the vigilance was estimated from the EEG, rather than scored."""
    facts: ClinicalFacts = ClinicalFacts()

    def __repr__(self) -> str:
        return summary(
            self,
            counted(len(self.seizures), "seizure"),
            counted(len(self.vigilance), "vigilance span"),
            counted(len(self.events), "event"),
        )

    def vigilance_at(self, seizure: Seizure) -> str:
        """Return the patient's state when a seizure began, or an empty string if it is unknown.

        If the seizures table gives none, it is the state shortly before, since a seizure disturbs its own epoch.
        """
        if seizure.vigilance:
            return seizure.vigilance
        time = seizure.onset - seconds(_VIGILANCE_SECONDS_BEFORE_ONSET)
        state = next((span.label for span in self.vigilance if span.start <= time < span.end), "")
        if state and self.vigilance_estimated:
            return f"{state} (estimated)"
        return state

    def to_json(self) -> dict[str, Any]:
        return {
            "seizures": [_to_row(seizure) for seizure in self.seizures],
            "vigilance": [_to_row(span) for span in self.vigilance],
            "events": [_to_row(span) for span in self.events],
            "vigilance_estimated": self.vigilance_estimated,
            "facts": self.facts.labelled(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            seizures=tuple(Seizure(*_from_row(row)) for row in data["seizures"]),
            vigilance=tuple(Span(*_from_row(row)) for row in data["vigilance"]),
            events=tuple(Span(*_from_row(row)) for row in data["events"]),
            vigilance_estimated=data["vigilance_estimated"],
            facts=ClinicalFacts.from_labelled(data["facts"]),
        )


def _to_row(item: Seizure | Span) -> list[Any]:
    """Return the fields of a seizure or a span in order, with times in ISO 8601."""
    return [iso(value) if isinstance(value, np.datetime64) else value for value in vars(item).values()]


def _from_row(row: list[Any]) -> list[Any]:
    """Return the fields that `_to_row` stored, with the start and any end as times again."""
    start, end, *labels = row
    return [to_time(start), to_time(end) if end else None, *labels]


def _spans_until(spans: Sequence[Span], time: Time) -> tuple[Span, ...]:
    return tuple(replace(span, end=min(span.end, time)) for span in spans if span.start < time)


@dataclass(frozen=True, eq=False)
class Timeline:
    """A timeline holds the recorded windows, each stamped with the time of its end, and the patient's history."""

    times: Times
    window_seconds: float
    history: History

    def __repr__(self) -> str:
        windows = f"{counted(len(self.times), 'window')} of {self.window_seconds:g} s"
        return summary(self, f"{self.hours:.1f} h", windows, counted(len(self.history.seizures), "seizure"))

    @property
    def start(self) -> Time:
        return self.times[0] - seconds(self.window_seconds)

    @property
    def end(self) -> Time:
        return self.times[-1]

    @property
    def hours(self) -> float:
        """The recorded time in hours, which leaves out the gaps."""
        return self.hours_of(len(self.times))

    def hours_of(self, windows: int) -> float:
        return windows * self.window_seconds / 3600

    def part(self, rows: slice) -> Self:
        """Return the timeline of some windows, with the whole history."""
        return replace(self, times=self.times[rows])

    def until(self, time: Time) -> Self:
        """Return the timeline without any window, seizure, sleep or event after `time`."""
        history = replace(
            self.history,
            seizures=tuple(seizure for seizure in self.history.seizures if seizure.onset <= time),
            vigilance=_spans_until(self.history.vigilance, time),
            events=_spans_until(self.history.events, time),
        )
        windows = np.searchsorted(self.times, time, "right")
        return replace(self, times=self.times[:windows], history=history)

    def gap_follows(self) -> NDArray[np.bool_]:
        """Return whether unrecorded time follows each window. Less than half a window is the clock's rounding."""
        return np.append(np.diff(self.times) >= seconds(1.5 * self.window_seconds), False)

    def gaps(self) -> list[Span]:
        """Return the unrecorded spans between the first window and the last."""
        window = seconds(self.window_seconds)
        return [Span(self.times[row], self.times[row + 1] - window) for row in np.flatnonzero(self.gap_follows())]
