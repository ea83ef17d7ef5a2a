"""A continuous piece of EEG, wherever it comes from, and how several make a timeline."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, plain, seconds, seconds_between
from pipeline.errors import InputError

Block = Callable[[str], NDArray[np.float64]]
"""Gives a channel's samples in µV. Threads may call it at the same time."""


class Recording(Protocol):
    @property
    def name(self) -> str:
        """What messages call it."""

    @property
    def start(self) -> Time: ...

    @property
    def seconds(self) -> float: ...

    @property
    def rates(self) -> Mapping[str, float]:
        """Each channel's sampling rate in Hz."""

    def read(self, start: float, stop: float) -> Block:
        """The samples in [start, stop), in seconds from the recording's start."""


def sample_at(second: float, rate: float) -> int:
    """The first sample at or after `second`."""
    return math.ceil(round(second * rate, 6))


def end_of(recording: Recording) -> Time:
    return recording.start + seconds(recording.seconds)


class Joined:
    """Recordings that follow each other without a gap, read as one."""

    def __init__(self, first: Recording, skip: float = 0) -> None:
        self.name, self.rates = first.name, first.rates
        self.start = first.start + seconds(skip)
        self.seconds = 0.0
        self._pieces: list[tuple[Recording, float, float]] = []
        self.append(first, skip)

    def append(self, recording: Recording, skip: float) -> None:
        """Continue with `recording`, less its first `skip` seconds."""
        self._pieces.append((recording, self.seconds, skip))
        self.seconds += recording.seconds - skip

    def read(self, start: float, stop: float) -> Block:
        blocks = []
        for recording, begins, skip in self._pieces:
            first, last = max(start - begins, 0) + skip, min(stop - begins + skip, recording.seconds)
            if first < last:
                blocks.append(recording.read(first, last))
        if len(blocks) == 1:
            return blocks[0]
        return lambda channel: np.concatenate([block(channel) for block in blocks])


def arrange(recordings: Sequence[Recording]) -> tuple[list[Joined], list[str]]:
    """Order recordings in time and join those that touch. Also returns warnings.

    Where two overlap a little, the earlier one's samples are kept.
    """
    joined: list[Joined] = []
    warnings = []
    ordered = sorted(recordings, key=lambda recording: recording.start)
    for previous, recording in zip([None, *ordered], ordered, strict=False):
        overlap = seconds_between(recording.start, end_of(joined[-1])) if joined else -1.0
        if previous and overlap > min(previous.seconds, recording.seconds) / 2:
            raise InputError(
                f"{previous.name} and {recording.name} mostly cover the same time, from "
                f"{plain(recording.start)}. Remove the copy, or give each file's true start in a recordings "
                "table with the columns “file” and “start”."
            )
        if previous and overlap > 0:
            warnings.append(f"The first {overlap:g} s of {recording.name} overlap {previous.name} and are left out.")
        if overlap >= 0 and recording.rates == joined[-1].rates and _on_sample(overlap, recording):
            joined[-1].append(recording, overlap)
        else:
            joined.append(Joined(recording, max(overlap, 0)))
    return joined, warnings


def _on_sample(second: float, recording: Recording) -> bool:
    return all(round(second * rate, 6).is_integer() for rate in recording.rates.values())
