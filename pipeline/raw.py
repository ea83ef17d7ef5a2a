"""This module reads a stored patient's EEG again from its files, or regenerates it from its recipe."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import joblib
import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, seconds_between, to_time
from pipeline.errors import InputError
from pipeline.features.extraction import Extraction, Stream
from pipeline.features.filters import CausalFilter
from pipeline.origin import Origin
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.eeg import open_eeg
from pipeline.recordings.recording import Block, Recording, sample_at
from pipeline.recordings.simulator.recordings import simulate_recordings
from pipeline.storage import file_checksum

SETTLING_PERIODS = 10
"""Reading starts this many periods of the high-pass frequency early, by when the filter has forgotten its start."""


@dataclass(frozen=True)
class RawEeg:
    """A patient's raw EEG can be read as the windows that a network takes, or as an excerpt to draw."""

    extraction: Extraction

    @property
    def recordings(self) -> Sequence[Recording]:
        return self.extraction.recordings

    def _settling_seconds(self) -> float:
        return SETTLING_PERIODS / self.extraction.settings.high_pass_hz

    def windows(self, rows: range, channels: Sequence[str], rate: float) -> Iterator[NDArray[np.float32]]:
        """Read the filtered windows that the features were computed from.

        Args:
            rows: Consecutive windows of the patient's timeline.
            channels: The channels to read. One that is absent, or flat in a window, is zero.
            rate: The sampling rate in Hz. A channel at another rate is resampled.

        Yields:
            Consecutive blocks in µV, each of the shape (windows, samples, channels).
        """
        window_seconds = self.extraction.settings.window_seconds
        samples = math.floor(round(window_seconds * rate, 6))
        settling_windows = math.ceil(self._settling_seconds() / window_seconds)
        first_row = max(rows.start - settling_windows, 0)
        row = first_row
        streams: dict[int, Stream] = {}
        with ThreadPoolExecutor(joblib.cpu_count()) as pool:
            for recording, planned_windows in self.extraction.plan(first_row):
                windows = planned_windows[: rows.stop - row]
                if not windows:
                    return
                if windows.start == 0 or row == first_row:
                    streams = self._streams(recording, channels)
                block = self.extraction.read(recording, windows)
                signals = np.zeros((len(channels), len(windows), samples), dtype=np.float32)
                jobs = [
                    pool.submit(_fill_channel, signals[position], stream, block, windows)
                    for position, stream in streams.items()
                ]
                for job in jobs:
                    job.result()
                unwanted = max(rows.start - row, 0)  # These windows only let the filter settle.
                if unwanted < len(windows):
                    yield np.ascontiguousarray(signals[:, unwanted:].transpose(1, 2, 0))
                row += len(windows)

    def _streams(self, recording: Recording, channels: Sequence[str]) -> dict[int, Stream]:
        """Start a stream for each of `channels` that the recording has, keyed by its position among them."""
        rates = recording.rates
        return {
            position: Stream(channel, rates[channel], self.extraction.settings, None)
            for position, channel in enumerate(channels)
            if channel in rates
        }

    def excerpt(
        self, start: Time, length: float, until: Time, *, filtered: bool
    ) -> dict[str, tuple[float, NDArray[np.float64]]]:
        """Read a short stretch of every channel.

        Args:
            start: The time of the first sample.
            length: The length of the excerpt in seconds.
            until: The time after which nothing may be shown.
            filtered: Whether to apply the filter that the features were computed with.

        Returns:
            For each channel, its rate in Hz and its samples in µV. A sample that was not recorded, or that is
            after `until`, is NaN.
        """
        traces = {
            channel: (rate, np.full(sample_at(length, rate), np.nan)) for channel, rate in self.extraction.rates.items()
        }
        settling_seconds = self._settling_seconds() if filtered else 0
        for recording in self.recordings:
            # These three are in seconds from the start of the recording.
            offset = seconds_between(recording.start, start)
            read_from = max(offset - settling_seconds, 0)
            read_until = min(offset + length, recording.seconds, seconds_between(recording.start, until))
            if read_until <= max(offset, 0):
                continue
            block = recording.read(read_from, read_until)
            for channel, recorded_rate in recording.rates.items():
                samples = block(channel)
                if filtered and samples.size:
                    samples = CausalFilter(recorded_rate, self.extraction.settings)(samples)
                # Each point of the trace takes the last sample that was recorded at or before its time.
                rate, trace = traces[channel]
                trace_seconds = offset + np.arange(len(trace)) / rate
                positions = np.floor(np.round(trace_seconds * recorded_rate, 6)).astype(int)
                positions -= sample_at(read_from, recorded_rate)
                recorded = (positions >= 0) & (positions < len(samples))
                trace[recorded] = samples[positions[recorded]]
        return traces


def _fill_channel(out: NDArray[np.float32], stream: Stream, block: Block, windows: range) -> None:
    """Write one channel's filtered windows to `out`, resampled to its width, with zeros for a flat window."""
    raw, filtered = stream.cut(block, windows)
    if filtered.shape != out.shape:
        from scipy.signal import resample  # It is slow to import, and seldom needed.

        filtered = resample(filtered, out.shape[1], axis=1)
    out[:] = filtered
    flat = (raw == raw[:, :1]).all(axis=1)
    out[flat] = 0


def open_raw(origin: Origin, verify: bool = False) -> RawEeg:
    """Open the EEG that an origin describes.

    Args:
        origin: The origin of a patient who has raw EEG.
        verify: Whether to check every file against its checksum, and not only those modified since the import.

    Raises:
        InputError: If a file has moved or changed.
    """
    for link in origin.files:
        path = Path(link.path)
        if not path.is_file():
            raise InputError(f"{path} is no longer there. Import the patient's folder again from where it is now.")
        modified = path.stat().st_mtime_ns != link.modified
        if (verify or modified) and file_checksum(path) != link.sha256:
            raise InputError(f"{path} has changed since it was imported. Restore it, or import it with --replace.")
    return _opened(origin)


@lru_cache(maxsize=4)
def _opened(origin: Origin) -> RawEeg:
    """Open the recordings of an origin. The last few stay open, since a viewer asks for many excerpts."""
    assert origin.settings, "Only a table has no settings, and it has no EEG either."
    if origin.recipe:
        return RawEeg(Extraction(simulate_recordings(origin.recipe), origin.settings))
    files = [EdfFile(Path(link.path)) for link in origin.files]
    starts = dict(zip(files, map(to_time, origin.starts or ()), strict=True))
    return RawEeg(open_eeg(starts, origin.settings, origin.channels or (), origin.unit or "").extraction)
