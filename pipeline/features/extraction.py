"""From recordings to a feature table, a block at a time, on all cores."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import joblib
import numpy as np

from pipeline.clock import TIME_DTYPE, Times, seconds
from pipeline.features.catalogue import Column, catalogue
from pipeline.features.filters import CausalFilter
from pipeline.features.kernels import F32, F64
from pipeline.features.windows import window_features
from pipeline.progress import Progress, silent
from pipeline.recordings.recording import Block, Recording, sample_at
from pipeline.settings import FeatureSettings

BLOCK_SAMPLES = 2**24
"""About how many samples, over all channels, are read at once."""


class Extraction:
    """The feature table of recordings that are in time order and have a gap between each two."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        settings: FeatureSettings,
        *,
        block_samples: int = BLOCK_SAMPLES,
        threads: int | None = None,
    ) -> None:
        self.recordings = recordings
        self.settings = settings
        self._block_samples = block_samples
        self._threads = threads or joblib.cpu_count()
        rates: dict[str, float] = {}
        for recording in recordings:
            for channel, rate in recording.rates.items():
                rates[channel] = max(rate, rates.get(channel, 0))
        self.columns: list[str] = []
        self._places: dict[str, tuple[slice, list[int]]] = {}
        features = catalogue(settings.wavelet_levels)
        for channel, rate in rates.items():
            kept = [position for position, feature in enumerate(features) if feature.available_at(rate)]
            self._places[channel] = slice(len(self.columns), len(self.columns) + len(kept)), kept
            self.columns += [Column(channel, features[position]).name for position in kept]
        self.times: Times = np.concatenate([self._window_ends(r) for r in recordings]).astype(TIME_DTYPE)

    def _window_count(self, recording: Recording) -> int:
        return math.floor(round(recording.seconds / self.settings.window_seconds, 9))

    def _window_ends(self, recording: Recording) -> Times:
        steps = np.arange(1, self._window_count(recording) + 1)
        return recording.start + steps * seconds(self.settings.window_seconds)

    def blocks(self, progress: Progress = silent) -> Iterator[F32]:
        """Consecutive pieces of the table, each with one row for each of `columns`."""
        window, done = self.settings.window_seconds, 0
        with ThreadPoolExecutor(self._threads) as pool:
            for recording in self.recordings:
                count = self._window_count(recording)
                step = max(1, int(self._block_samples / (window * max(sum(recording.rates.values()), 2048))))
                streams = [_Stream(channel, rate, self.settings) for channel, rate in recording.rates.items()]
                for first in range(0, count, step):
                    windows = range(first, min(first + step, count))
                    block = recording.read(windows.start * window, windows.stop * window)
                    table = np.full((len(self.columns), len(windows)), np.nan, dtype=np.float32)
                    results = pool.map(_Stream.features, streams, repeat(block), repeat(windows))
                    for stream, values in zip(streams, results, strict=True):
                        rows, kept = self._places[stream.channel]
                        table[rows] = values.T[kept]
                    done += len(windows)
                    progress(done / len(self.times))
                    yield table


class _Stream:
    """One channel of one recording, with the state of its filter."""

    def __init__(self, channel: str, rate: float, settings: FeatureSettings) -> None:
        self.channel = channel
        self._rate = rate
        self._settings = settings
        self._filter = CausalFilter(rate, settings) if settings.filter else None

    def features(self, block: Block, windows: range) -> F32:
        samples = block(self.channel)
        raw = self._cut(samples, windows)
        filtered = self._cut(self._filter(samples), windows) if self._filter else raw
        return window_features(filtered, self._rate, self._settings.wavelet_levels, raw=raw)

    def _cut(self, samples: F64, windows: range) -> F64:
        window = self._settings.window_seconds
        length = math.floor(round(window * self._rate, 6))
        if len(samples) == length * len(windows):
            return samples.reshape(len(windows), length)
        # A window is not a whole number of samples: each starts on time, and some lose their last.
        starts = np.array([sample_at(number * window, self._rate) for number in windows])
        starts = np.minimum(starts - starts[0], len(samples) - length)
        return np.lib.stride_tricks.sliding_window_view(samples, length)[starts]
