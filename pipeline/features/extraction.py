"""From recordings to a feature table, a block at a time, on all cores."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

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
"""About how many samples, over all channels, are read at once."""


def features_of_windows(windows: F64, rate: float, wavelet_levels: int = 5) -> F32:
    """For windows that are in memory and filtered already, in µV, with the shape (windows, channels, samples).

    The result has the shape (windows, channels, features), in the order of the catalogue.
    """
    step = max(1, 2**18 // windows.shape[2])
    out = np.empty((*windows.shape[:2], len(catalogue(wavelet_levels))), dtype=np.float32)

    def fill(place: tuple[slice, int]) -> None:
        out[place] = window_features(windows[place], rate, wavelet_levels)

    places = [
        (slice(first, first + step), c) for first in range(0, len(windows), step) for c in range(windows.shape[1])
    ]
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(fill, places))
    return out


class Extraction:
    """The feature table of recordings that are in time order and have a gap between each two."""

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
        rates: dict[str, float] = {}
        for recording in recordings:
            for channel, rate in recording.rates.items():
                rates[channel] = max(rate, rates.get(channel, 0))
        self.rates, self.channels = rates, list(rates)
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

    def pieces(self, resume: Checkpoint | None = None) -> Iterator[Piece]:
        """The table in consecutive pieces. The next block is read while this one is worked on."""
        resume = resume or Checkpoint()
        done, streams = resume.windows, list[Stream]()
        with ThreadPoolExecutor(self._threads) as pool, ThreadPoolExecutor(1) as reader:
            plan = list(self.plan(resume.windows))
            reads = (reader.submit(self.read, *step) for step in plan)
            upcoming = next(reads, None)
            for recording, windows in plan:
                assert upcoming
                block, upcoming = upcoming.result(), next(reads, None)
                if windows.start == 0 or not streams:
                    states = resume.filters if windows.start else {}
                    streams = [Stream(c, rate, self.settings, states.get(c)) for c, rate in recording.rates.items()]
                values = np.full((len(self.columns), len(windows)), np.nan, dtype=np.float32)
                flags = np.zeros((len(self.channels), len(windows)), dtype=np.uint8)
                results = pool.map(Stream.measure, streams, repeat(block), repeat(windows))
                for stream, (features, own_flags) in zip(streams, results, strict=True):
                    rows, kept = self._places[stream.channel]
                    values[rows], flags[self.channels.index(stream.channel)] = features.T[kept], own_flags
                done += len(windows)
                yield Piece(values, flags, Checkpoint(done, {s.channel: s.filter.state for s in streams if s.filter}))

    def plan(self, skip: int) -> Iterator[tuple[Recording, range]]:
        """Each block's recording and windows, after the first `skip` windows of all."""
        for recording in self.recordings:
            count = self._window_count(recording)
            per_window = self.settings.window_seconds * max(sum(recording.rates.values()), 2048)
            step = max(1, int(self._block_samples / per_window))
            for first in range(skip, count, step):
                yield recording, range(first, min(first + step, count))
            skip = max(skip - count, 0)

    def read(self, recording: Recording, windows: range) -> Block:
        return recording.read(windows.start * self.settings.window_seconds, windows.stop * self.settings.window_seconds)


class Stream:
    """One channel of one recording, with the state of its filter."""

    def __init__(self, channel: str, rate: float, settings: FeatureSettings, state: list[float] | None) -> None:
        self.channel = channel
        self.filter = CausalFilter(rate, settings, state) if settings.filter else None
        self._rate = rate
        self._settings = settings

    def cut(self, block: Block, windows: range) -> tuple[F64, F64]:
        """The block's windows, as recorded and filtered."""
        samples = block(self.channel)
        raw = self._cut(samples, windows)
        return raw, self._cut(self.filter(samples), windows) if self.filter else raw

    def measure(self, block: Block, windows: range) -> tuple[F32, NDArray[np.uint8]]:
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
