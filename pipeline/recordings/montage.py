"""This module makes a patient's recordings agree on their channels.

A referential channel, such as `F7`, is one electrode against a common reference. A bipolar channel, such as
`F7-T7`, is the difference of two electrodes, so it can be computed from two referential ones.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.recordings.recording import Block, Recording

_TOLERANCE_SECONDS = 1e-3


class Rereferenced:
    """A recording with bipolar channels computed from its referential ones.

    Args:
        recording: The referential recording.
        pairs: The two channels to subtract, by the name of the bipolar channel that they give.
        kept: Those of the recording's channels that are in this collection stay, and the rest are dropped.
    """

    def __init__(self, recording: Recording, pairs: Mapping[str, tuple[str, str]], kept: Collection[str]) -> None:
        self._recording = recording
        self._pairs = pairs
        self.name = recording.name
        self.start = recording.start
        self.seconds = recording.seconds
        self.rates = {name: rate for name, rate in recording.rates.items() if name in kept}
        for name, (electrode, _) in pairs.items():
            self.rates[name] = recording.rates[electrode]

    def read(self, start: float, stop: float) -> Block:
        """Return the samples in [start, stop) seconds."""
        block = self._recording.read(start, stop)

        def samples(name: str) -> NDArray[np.float64]:
            if name not in self._pairs:
                return block(name)
            electrode, reference = self._pairs[name]
            return block(electrode) - block(reference)

        return samples


def harmonise(recordings: Sequence[Recording]) -> tuple[list[Recording], list[str]]:
    """Where at least half of the time is in a bipolar montage, give the referential rest that montage too.

    Returns:
        The recordings in the same order, and warnings about what was changed and what still differs between them.
    """
    total_seconds = sum(recording.seconds for recording in recordings)
    coverage = _seconds_by_channel(recordings)
    usual_channels = [name for name, seconds in coverage.items() if seconds >= total_seconds / 2]

    harmonised: list[Recording] = []
    for recording in recordings:
        pairs = _computable_pairs(recording, usual_channels)
        harmonised.append(Rereferenced(recording, pairs, usual_channels) if pairs else recording)

    warnings = []
    changed = sum(isinstance(recording, Rereferenced) for recording in harmonised)
    if changed:
        warnings.append(
            f"{changed} of the recordings are referential, and were turned into the others' bipolar montage."
        )
    new_coverage = _seconds_by_channel(harmonised)
    incomplete = [name for name, seconds in new_coverage.items() if seconds < total_seconds - _TOLERANCE_SECONDS]
    if incomplete:
        warnings.append(f"Not every file has {', '.join(incomplete)}. Their features are missing there.")
    uneven = [name for name in coverage if _rate_changes(name, harmonised)]
    if uneven:
        warnings.append(f"The sampling rate of {', '.join(uneven)} changes, and with it some of their features.")
    return harmonised, warnings


def _computable_pairs(recording: Recording, channels: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return the bipolar `channels` that a recording lacks but has both electrodes of, at one sampling rate."""
    rates = recording.rates
    pairs = {}
    for name in channels:
        electrode, _, reference = name.partition("-")
        if name not in rates and electrode in rates and rates[electrode] == rates.get(reference):
            pairs[name] = (electrode, reference)
    return pairs


def _rate_changes(channel: str, recordings: Sequence[Recording]) -> bool:
    rates = {recording.rates[channel] for recording in recordings if channel in recording.rates}
    return len(rates) > 1


def _seconds_by_channel(recordings: Sequence[Recording]) -> dict[str, float]:
    """Return how long each channel was recorded for, in the order in which the channels first appear."""
    coverage: dict[str, float] = {}
    for recording in recordings:
        for name in recording.rates:
            coverage[name] = coverage.get(name, 0) + recording.seconds
    return coverage
