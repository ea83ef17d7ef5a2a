"""What else was going on: sleep, events, and how doubtful the signal was."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explanations.methods.moments import Moment
from pipeline.clock import after
from pipeline.features.catalogue import Column
from pipeline.features.flags import Flag
from pipeline.patient import Patient
from pipeline.run import Run
from pipeline.timeline import ASLEEP, AWAKE


def flags_of(run: Run, patient: Patient | None) -> NDArray[np.uint8] | None:
    """For each test window, the flags of any channel that the model reads."""
    flags = patient.flags() if patient else None
    if patient is None or flags is None:
        return None
    used = {Column.parse(name).channel for name in run.model.features} if run.model else set()
    columns = [n for n, channel in enumerate(patient.channels) if channel in used or not used]
    return np.asarray(np.bitwise_or.reduce(flags[patient.rows_of(run.timeline)][:, columns], axis=1))


@dataclass(frozen=True)
class Circumstances:
    """Shares of the windows that made up a moment's Firing Power."""

    windows: int
    vigilance: dict[str, float]
    estimated: bool
    flags: dict[str, float] | None
    usual_flags: dict[str, float] | None
    """Over the whole test period."""
    events: list[str]

    @property
    def sentences(self) -> list[str]:
        states = ", ".join(f"{share:.0%} {state}" for state, share in self.vigilance.items() if share)
        lines = [f"Sleep{' (estimated)' if self.estimated else ''}: {states or 'not known'}."]
        if self.flags is not None and self.usual_flags is not None:
            found = [f"{n} {share:.0%} (usually {self.usual_flags[n]:.0%})" for n, share in self.flags.items() if share]
            lines.append(f"Artefacts on the model's channels: {', '.join(found) or 'none flagged'}.")
        return lines + ([f"Events: {', '.join(self.events)}."] if self.events else [])


def describe(run: Run, moment: Moment, patient: Patient | None = None) -> Circumstances:
    rows, history, flags = moment.making(run), run.timeline.history, flags_of(run, patient)
    times = run.timeline.times[rows]
    state = np.full(len(times), "", dtype=object)
    for span in history.vigilance:
        state[after(times, span.start, span.end)] = span.label

    def shares(part: slice) -> dict[str, float] | None:
        if flags is None:
            return None
        return {str(flag.name).lower(): float((flags[part] & np.uint8(flag) > 0).mean()) for flag in Flag}

    return Circumstances(
        windows=len(times),
        vigilance={name: float((state == name).mean()) for name in (ASLEEP, AWAKE)},
        estimated=history.vigilance_estimated,
        flags=shares(rows),
        usual_flags=shares(slice(None)),
        events=list(dict.fromkeys(e.label for e in history.events if e.start <= times[-1] and times[0] <= e.end)),
    )
