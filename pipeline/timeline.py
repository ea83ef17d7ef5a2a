"""What was recorded when, and what happened to the patient meanwhile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, Times, iso, seconds, to_time
from pipeline.summaries import counted, summary

ASLEEP, AWAKE = "asleep", "awake"
_FACT_LABELS = {"focus": "Focus", "side": "Side", "seizure_type": "Seizure type"}


@dataclass(frozen=True)
class Seizure:
    onset: Time
    end: Time | None = None
    type: str = ""
    vigilance: str = ""
    """At the onset, as the seizures table gives it."""

    @property
    def last_moment(self) -> Time:
        return self.onset if self.end is None else self.end


@dataclass(frozen=True)
class Span:
    start: Time
    end: Time
    label: str = ""


@dataclass(frozen=True)
class ClinicalFacts:
    """What the `patients` table says about a patient's epilepsy, in its own words. An unknown fact is empty."""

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
    """A patient's seizures, sleep and logged events, each in time order, and their clinical facts."""

    seizures: tuple[Seizure, ...] = ()
    vigilance: tuple[Span, ...] = ()
    events: tuple[Span, ...] = ()
    vigilance_estimated: bool = False
    """The vigilance was estimated from the EEG, not scored."""
    facts: ClinicalFacts = ClinicalFacts()

    def __repr__(self) -> str:
        return summary(
            self,
            counted(len(self.seizures), "seizure"),
            counted(len(self.vigilance), "vigilance span"),
            counted(len(self.events), "event"),
        )

    def vigilance_at(self, seizure: Seizure) -> str:
        """As listed; else the state half a minute before the onset, since a seizure disturbs its own epoch."""
        time = seizure.onset - seconds(30)
        state = next((span.label for span in self.vigilance if span.start <= time < span.end), "")
        return seizure.vigilance or (f"{state} (estimated)" if state and self.vigilance_estimated else state)

    def to_json(self) -> dict[str, Any]:
        def rows(items: Sequence[Any]) -> list[list[Any]]:
            return [[iso(v) if isinstance(v, np.datetime64) else v for v in vars(item).values()] for item in items]

        lists = {name: rows(getattr(self, name)) for name in ("seizures", "vigilance", "events")}
        return lists | {"vigilance_estimated": self.vigilance_estimated, "facts": self.facts.labelled()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        def items(kind: type, name: str) -> tuple[Any, ...]:
            return tuple(kind(to_time(a), to_time(b) if b else None, *rest) for a, b, *rest in data[name])

        lists = items(Seizure, "seizures"), items(Span, "vigilance"), items(Span, "events")
        return cls(*lists, data["vigilance_estimated"], ClinicalFacts.from_labelled(data["facts"]))


@dataclass(frozen=True, eq=False)
class Timeline:
    """The recorded windows, each stamped with its end, and the history around them."""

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
        return self.hours_of(len(self.times))

    def hours_of(self, windows: int) -> float:
        return windows * self.window_seconds / 3600

    def part(self, rows: slice) -> Self:
        return replace(self, times=self.times[rows])

    def until(self, time: Time) -> Self:
        """Without any window, seizure, sleep or event after `time`."""
        history = self.history

        def earlier(spans: Sequence[Span]) -> tuple[Span, ...]:
            return tuple(replace(span, end=min(span.end, time)) for span in spans if span.start < time)

        seizures = tuple(seizure for seizure in history.seizures if seizure.onset <= time)
        history = replace(
            history, seizures=seizures, vigilance=earlier(history.vigilance), events=earlier(history.events)
        )
        return replace(self, times=self.times[: np.searchsorted(self.times, time, "right")], history=history)

    def gap_follows(self) -> NDArray[np.bool_]:
        """For each window, whether unrecorded time follows. Under half a window is the clock's rounding."""
        return np.append(np.diff(self.times) >= seconds(1.5 * self.window_seconds), False)

    def gaps(self) -> list[Span]:
        window = seconds(self.window_seconds)
        return [Span(self.times[row], self.times[row + 1] - window) for row in np.flatnonzero(self.gap_follows())]
