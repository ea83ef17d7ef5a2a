"""What else was going on during a moment: sleep, events, and artefacts in the signal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explanations.methods.moments import Moment
from pipeline.clock import Times, after
from pipeline.features.catalogue import Column
from pipeline.features.flags import Flag
from pipeline.patient import Patient
from pipeline.run import Run
from pipeline.timeline import ASLEEP, AWAKE


@dataclass(frozen=True)
class Circumstances:
    """The state of the patient and of the signal in the windows that made up a moment's Firing Power."""

    windows: int
    vigilance: dict[str, float]
    """The share of those windows in which the patient was asleep, and the share awake."""
    estimated: bool
    """Whether sleep was estimated from the EEG, rather than given with the recording."""
    flags: dict[str, float] | None
    """The share of those windows with each kind of artefact. It is None if the patient has no flags."""
    usual_flags: dict[str, float] | None
    """The same shares over the whole test period."""
    events: list[str]

    @property
    def sentences(self) -> list[str]:
        """One sentence each on sleep, artefacts and events, as far as there is anything to say."""
        sentences = [self._sleep_sentence()]
        if self.flags is not None and self.usual_flags is not None:
            sentences.append(_artefact_sentence(self.flags, self.usual_flags))
        if self.events:
            sentences.append(f"These events were noted: {', '.join(self.events)}.")
        return sentences

    def _sleep_sentence(self) -> str:
        states = [f"{state} for {share:.0%}" for state, share in self.vigilance.items() if share]
        if not states:
            return "It is not known whether the patient was asleep."
        source = ", as estimated from the EEG" if self.estimated else ""
        return f"The patient was {' and '.join(states)} of this time{source}."


def describe(run: Run, moment: Moment, patient: Patient | None = None) -> Circumstances:
    """Return the circumstances of a moment. Without the `patient`, nothing is known about artefacts."""
    rows = moment.rows_behind_peak(run)
    times = run.timeline.times[rows]
    history = run.timeline.history
    flags = flags_of(run, patient)
    event_labels = [event.label for event in history.events if event.start <= times[-1] and times[0] <= event.end]
    return Circumstances(
        windows=len(times),
        vigilance=_vigilance_shares(run, times),
        estimated=history.vigilance_estimated,
        flags=None if flags is None else _flag_shares(flags[rows]),
        usual_flags=None if flags is None else _flag_shares(flags),
        events=list(dict.fromkeys(event_labels)),
    )


def flags_of(run: Run, patient: Patient | None) -> NDArray[np.uint8] | None:
    """Return, for each test window, the bits of every `Flag` that is set on any channel that the model reads.

    All channels count if the model has no features. The result is None without a patient who has flags.
    """
    if patient is None:
        return None
    flags = patient.flags()
    if flags is None:
        return None
    flags = flags[patient.rows_of(run.timeline)]
    if run.model and run.model.features:
        channels_read = {Column.parse(name).channel for name in run.model.features}
        positions = [position for position, channel in enumerate(patient.channels) if channel in channels_read]
        flags = flags[:, positions]
    return np.asarray(np.bitwise_or.reduce(flags, axis=1))


def _vigilance_shares(run: Run, times: Times) -> dict[str, float]:
    states = np.full(len(times), "", dtype=object)
    for span in run.timeline.history.vigilance:
        states[after(times, span.start, span.end)] = span.label
    return {state: float((states == state).mean()) for state in (ASLEEP, AWAKE)}


def _flag_shares(flags: NDArray[np.uint8]) -> dict[str, float]:
    shares = {}
    for flag in Flag:
        is_set = (flags & np.uint8(flag)) > 0
        shares[str(flag.name).lower()] = float(is_set.mean())
    return shares


def _artefact_sentence(shares: dict[str, float], usual_shares: dict[str, float]) -> str:
    present = [
        f"{name} in {share:.0%} of the windows (usually {usual_shares[name]:.0%})"
        for name, share in shares.items()
        if share
    ]
    if not present:
        return "No artefact was flagged on the model's channels."
    return f"The model's channels were flagged as {', '.join(present)}."
