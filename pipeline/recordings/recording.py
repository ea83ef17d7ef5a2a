"""A `Recording` is a continuous piece of EEG from any source, and `arrange` puts several on one timeline."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, plain, seconds, seconds_between
from pipeline.errors import InputError

Block = Callable[[str], NDArray[np.float64]]
"""A stretch of EEG, as a function from a channel's name to its samples in µV. Threads may call it at the same time."""


class Recording(Protocol):
    """EEG without a gap, whose samples are read a block at a time."""

    @property
    def name(self) -> str:
        """What messages call the recording, such as its file's path."""

    @property
    def start(self) -> Time:
        """The wall-clock time of the first sample."""

    @property
    def seconds(self) -> float:
        """The length of the recording."""

    @property
    def rates(self) -> Mapping[str, float]:
        """Each channel's sampling rate in Hz, by its name."""

    def read(self, start: float, stop: float) -> Block:
        """Return the samples in [start, stop), in seconds from the recording's start."""


def sample_at(second: float, rate: float) -> int:
    """Return the index of the first sample at or after `second`, at `rate` Hz."""
    return math.ceil(round(second * rate, 6))  # Rounding keeps a floating-point error from skipping a sample.


def end_of(recording: Recording) -> Time:
    """Return the wall-clock time at which a recording ends."""
    return recording.start + seconds(recording.seconds)


class _Piece(NamedTuple):
    """A recording, less its first `skip` seconds, that begins `offset` seconds into a joined one."""

    recording: Recording
    offset: float
    skip: float


class JoinedRecording:
    """Recordings that follow each other without a gap, read as one `Recording`."""

    def __init__(self, first: Recording, skip: float = 0) -> None:
        """Begin with the recording `first`, less its first `skip` seconds."""
        self.name = first.name
        self.rates = first.rates
        self.start = first.start + seconds(skip)
        self.seconds = 0.0
        self._pieces: list[_Piece] = []
        self.append(first, skip)

    def append(self, recording: Recording, skip: float) -> None:
        """Continue with `recording`, less its first `skip` seconds."""
        self._pieces.append(_Piece(recording, offset=self.seconds, skip=skip))
        self.seconds += recording.seconds - skip

    def read(self, start: float, stop: float) -> Block:
        """Return the samples in [start, stop) seconds, from whichever recordings hold them."""
        blocks = []
        for recording, offset, skip in self._pieces:
            start_in_piece = max(start - offset, 0) + skip
            stop_in_piece = min(stop - offset + skip, recording.seconds)
            if start_in_piece < stop_in_piece:
                blocks.append(recording.read(start_in_piece, stop_in_piece))
        if len(blocks) == 1:
            return blocks[0]
        return lambda channel: np.concatenate([block(channel) for block in blocks])


def arrange(recordings: Sequence[Recording]) -> tuple[list[JoinedRecording], list[str]]:
    """Put recordings in time order, and join those that touch and have the same channels and rates.

    Where two overlap a little, the earlier one's samples are kept.

    Returns:
        Recordings that do not overlap, and a warning for each overlap that was left out.

    Raises:
        InputError: If an overlap covers more than half of the shorter recording.
    """
    if not recordings:
        return [], []
    ordered = sorted(recordings, key=lambda recording: recording.start)
    joined = [JoinedRecording(ordered[0])]
    warnings = []
    for previous, recording in pairwise(ordered):
        overlap = seconds_between(recording.start, end_of(joined[-1]))  # A gap is a negative overlap.
        if overlap > min(previous.seconds, recording.seconds) / 2:
            raise InputError(
                f"{previous.name} and {recording.name} mostly cover the same time, from "
                f"{plain(recording.start)}. Remove the copy, or give each file's true start in a recordings "
                "table with the columns “file” and “start”."
            )
        if overlap > 0:
            warnings.append(f"The first {overlap:g} s of {recording.name} overlap {previous.name} and are left out.")
        if overlap >= 0 and recording.rates == joined[-1].rates and _is_whole_samples(overlap, recording):
            joined[-1].append(recording, skip=overlap)
        else:
            joined.append(JoinedRecording(recording, skip=max(overlap, 0)))
    return joined, warnings


def _is_whole_samples(duration: float, recording: Recording) -> bool:
    """Return whether `duration` seconds are a whole number of samples on every channel."""
    return all(round(duration * rate, 6).is_integer() for rate in recording.rates.values())
