"""This module turns recordings into a feature table, a block at a time, on all cores."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product, repeat

import joblib
import numpy as np
from numpy.typing import NDArray

from pipeline.clock import TIME_DTYPE, Times, seconds
from pipeline.features.catalogue import Column, catalogue
from pipeline.features.filters import CausalFilter
from pipeline.features.flags import Flag
from pipeline.features.kernels import F32, F64
from pipeline.features.quality import window_flags
from pipeline.features.store import Checkpoint, Piece
from pipeline.features.windows import window_features
from pipeline.recordings.recording import Block, Recording, sample_at
from pipeline.settings import FeatureSettings

BLOCK_SAMPLES = 2**23
"""About this many samples, over all channels, are read at once."""
_LEAST_SAMPLES_A_SECOND = 2048
"""A block is sized as if the channels had at least this many samples a second, so that it never gets very long."""
_SAMPLES_A_JOB = 2**18


def features_of_windows(windows: F64, rate: float, wavelet_levels: int = 5) -> F32:
    """Compute the features of windows that are in memory, on all cores.

    Args:
        windows: EEG in µV that is filtered already, of the shape (windows, channels, samples).
        rate: The sampling rate in Hz.
        wavelet_levels: The number of octaves in the wavelet transform.

    Returns:
        An array of the shape (windows, channels, features), in the order of `catalogue(wavelet_levels)`.
    """
    count, channels, samples = windows.shape
    step = max(1, _SAMPLES_A_JOB // samples)
    features = np.empty((count, channels, len(catalogue(wavelet_levels))), dtype=np.float32)

    def fill(part: tuple[slice, int]) -> None:
        features[part] = window_features(windows[part], rate, wavelet_levels)

    batches = [slice(first, first + step) for first in range(0, count, step)]
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(fill, product(batches, range(channels))))
    return features


class Extraction:
    """An extraction computes the feature table of recordings that are in time order, with a gap between each two.

    Attributes:
        rates: Each channel's highest sampling rate in any recording, in Hz.
        channels: The channels of all the recordings.
        columns: The table's columns: for each channel, the features that its rate allows.
        times: The end of each window. What is left of a recording after its last whole window is not used.
    """

    def __init__(
        self,
        recordings: Sequence[Recording],
        settings: FeatureSettings,
        *,
        block_samples: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.recordings = recordings
        self.settings = settings
        self._block_samples = block_samples or BLOCK_SAMPLES
        self._threads = threads or joblib.cpu_count()
        self.rates: dict[str, float] = {}
        for recording in recordings:
            for channel, rate in recording.rates.items():
                self.rates[channel] = max(rate, self.rates.get(channel, 0))
        self.channels = list(self.rates)
        self.columns: list[str] = []
        # For each channel: which of the catalogue's features it has, and where they are among the columns.
        self._available: dict[str, list[int]] = {}
        self._column_range: dict[str, slice] = {}
        features = catalogue(settings.wavelet_levels)
        for channel, rate in self.rates.items():
            available = [position for position, feature in enumerate(features) if feature.available_at(rate)]
            self._available[channel] = available
            self._column_range[channel] = slice(len(self.columns), len(self.columns) + len(available))
            self.columns += [Column(channel, features[position]).name for position in available]
        self.times: Times = np.concatenate(list(map(self._window_ends, recordings))).astype(TIME_DTYPE)

    def _window_count(self, recording: Recording) -> int:
        return math.floor(round(recording.seconds / self.settings.window_seconds, 9))

    def _window_ends(self, recording: Recording) -> Times:
        steps = np.arange(1, self._window_count(recording) + 1)
        return recording.start + steps * seconds(self.settings.window_seconds)

    def pieces(self, resume: Checkpoint | None = None) -> Iterator[Piece]:
        """Yield the table in consecutive pieces, from its start or from the checkpoint `resume`."""
        resume = resume or Checkpoint()
        done = resume.windows
        streams: list[Stream] = []
        with ThreadPoolExecutor(self._threads) as pool, ThreadPoolExecutor(1) as reader:
            plan = list(self.plan(resume.windows))
            reads = (reader.submit(self.read, recording, windows) for recording, windows in plan)
            next_read = next(reads, None)
            for recording, windows in plan:
                assert next_read
                block = next_read.result()
                next_read = next(reads, None)  # The next block is read while this one is worked on.
                if windows.start == 0:
                    streams = self._streams(recording, {})
                elif not streams:
                    streams = self._streams(recording, resume.filters)
                values, flags = self._measure(pool, streams, block, windows)
                done += len(windows)
                filter_states = {stream.channel: stream.filter.state for stream in streams if stream.filter}
                yield Piece(values, flags, Checkpoint(done, filter_states))

    def _streams(self, recording: Recording, filter_states: dict[str, list[float]]) -> list["Stream"]:
        return [
            Stream(channel, rate, self.settings, filter_states.get(channel))
            for channel, rate in recording.rates.items()
        ]

    def _measure(
        self, pool: ThreadPoolExecutor, streams: list["Stream"], block: Block, windows: range
    ) -> tuple[F32, NDArray[np.uint8]]:
        """Return a block's features and flags, with one column a window. A channel that it lacks has no values."""
        values = np.full((len(self.columns), len(windows)), np.nan, dtype=np.float32)
        flags = np.zeros((len(self.channels), len(windows)), dtype=np.uint8)
        results = pool.map(Stream.measure, streams, repeat(block), repeat(windows))
        for stream, (channel_features, channel_flags) in zip(streams, results, strict=True):
            channel = stream.channel
            values[self._column_range[channel]] = channel_features.T[self._available[channel]]
            flags[self.channels.index(channel)] = channel_flags
        return values, flags

    def plan(self, skip: int) -> Iterator[tuple[Recording, range]]:
        """Yield each block's recording and its windows in it, after the table's first `skip` windows."""
        for recording in self.recordings:
            count = self._window_count(recording)
            samples_a_second = max(sum(recording.rates.values()), _LEAST_SAMPLES_A_SECOND)
            step = max(1, int(self._block_samples / (self.settings.window_seconds * samples_a_second)))
            for first in range(skip, count, step):
                yield recording, range(first, min(first + step, count))
            skip = max(skip - count, 0)

    def read(self, recording: Recording, windows: range) -> Block:
        """Read the samples of some consecutive windows of a recording."""
        return recording.read(windows.start * self.settings.window_seconds, windows.stop * self.settings.window_seconds)


class Stream:
    """A stream is one channel of one recording, which is read block after block. It keeps its filter's state."""

    def __init__(self, channel: str, rate: float, settings: FeatureSettings, state: list[float] | None) -> None:
        self.channel = channel
        self.filter = CausalFilter(rate, settings, state) if settings.filter else None
        self._rate = rate
        self._settings = settings

    def cut(self, block: Block, windows: range) -> tuple[F64, F64]:
        """Return a block's windows as recorded and as filtered, each in the shape (windows, samples)."""
        samples = block(self.channel)
        raw = self._cut(samples, windows)
        if self.filter is None:
            return raw, raw
        return raw, self._cut(self.filter(samples), windows)

    def measure(self, block: Block, windows: range) -> tuple[F32, NDArray[np.uint8]]:
        """Return the features of a block's windows, in the shape (windows, features), and each window's flags."""
        raw, filtered = self.cut(block, windows)
        features = window_features(filtered, self._rate, self._settings.wavelet_levels)
        # Flatness is judged before filtering, because filters ring on after an electrode goes dead.
        flags = window_flags(raw, features, self._rate)
        features[flags == Flag.FLAT] = np.nan
        return features, flags

    def _cut(self, samples: F64, windows: range) -> F64:
        window = self._settings.window_seconds
        length = math.floor(round(window * self._rate, 6))
        if len(samples) == length * len(windows):
            return samples.reshape(len(windows), length)
        # A window is not a whole number of samples: each starts on time, and some lose their last.
        starts = np.array([sample_at(number * window, self._rate) for number in windows])
        starts = np.minimum(starts - starts[0], len(samples) - length)
        return np.lib.stride_tricks.sliding_window_view(samples, length)[starts]
