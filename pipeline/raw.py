"""A stored patient's EEG, read again from its files or regenerated from its recipe."""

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
"""Of the high-pass frequency. Reading starts this much earlier, by when the filter has forgotten its start."""


@dataclass(frozen=True)
class RawEeg:
    extraction: Extraction

    @property
    def recordings(self) -> Sequence[Recording]:
        return self.extraction.recordings

    def windows(self, rows: range, channels: Sequence[str], rate: float) -> Iterator[NDArray[np.float32]]:
        """The windows that the features were made of, in blocks of the shape (windows, samples, channels).

        A channel at another rate is resampled. One that is flat or absent is zero.
        """
        settings = self.extraction.settings
        length = math.floor(round(settings.window_seconds * rate, 6))
        early = max(rows.start - math.ceil(SETTLING_PERIODS / settings.high_pass_hz / settings.window_seconds), 0)
        row, streams = early, dict[int, Stream]()
        with ThreadPoolExecutor(joblib.cpu_count()) as pool:
            for recording, numbers in self.extraction.plan(early):
                numbers = numbers[: rows.stop - row]
                if not numbers:
                    return
                if numbers.start == 0 or row == early:
                    rates = recording.rates
                    streams = {n: Stream(c, rates[c], settings, None) for n, c in enumerate(channels) if c in rates}
                block = self.extraction.read(recording, numbers)
                out = np.zeros((len(channels), len(numbers), length), dtype=np.float32)
                for done in [pool.submit(_fill, out[n], stream, block, numbers) for n, stream in streams.items()]:
                    done.result()
                if row + len(numbers) > rows.start:
                    yield np.ascontiguousarray(out[:, max(rows.start - row, 0) :].transpose(1, 2, 0))
                row += len(numbers)

    def excerpt(
        self, start: Time, length: float, until: Time, *, filtered: bool
    ) -> dict[str, tuple[float, NDArray[np.float64]]]:
        """Each channel's rate and its samples for `length` seconds. NaN was not recorded, or is after `until`."""
        settings = self.extraction.settings
        out = {name: (rate, np.full(sample_at(length, rate), np.nan)) for name, rate in self.extraction.rates.items()}
        for recording in self.recordings:
            offset = seconds_between(recording.start, start)
            first = max(offset - filtered * SETTLING_PERIODS / settings.high_pass_hz, 0)
            stop = min(offset + length, recording.seconds, seconds_between(recording.start, until))
            if max(offset, 0) < stop:
                block = recording.read(first, stop)
                for name, own in recording.rates.items():
                    samples, (rate, target) = block(name), out[name]
                    samples = CausalFilter(own, settings)(samples) if filtered and samples.size else samples
                    wanted = np.floor(np.round((offset + np.arange(len(target)) / rate) * own, 6)).astype(int)
                    wanted -= sample_at(first, own)
                    there = (wanted >= 0) & (wanted < len(samples))
                    target[there] = samples[wanted[there]]
        return out


def _fill(out: NDArray[np.float32], stream: Stream, block: Block, numbers: range) -> None:
    raw, filtered = stream.cut(block, numbers)
    if filtered.shape != out.shape:
        from scipy.signal import resample

        filtered = resample(filtered, out.shape[1], axis=1)
    out[:] = filtered
    out[(raw == raw[:, :1]).all(axis=1)] = 0


def open_raw(origin: Origin, verify: bool = False) -> RawEeg:
    """With `verify`, every file is checked against its checksum; otherwise only those touched since the import."""
    for link in origin.files:
        path = Path(link.path)
        if not path.is_file():
            raise InputError(f"{path} is no longer there. Import the patient's folder again from where it is now.")
        if (verify or path.stat().st_mtime_ns != link.modified) and file_checksum(path) != link.sha256:
            raise InputError(f"{path} has changed since it was imported. Restore it, or import it with --replace.")
    return _opened(origin)


@lru_cache(maxsize=4)
def _opened(origin: Origin) -> RawEeg:
    assert origin.settings, "Only a table has no settings, and it has no EEG either."
    if origin.recipe:
        return RawEeg(Extraction(simulate_recordings(origin.recipe), origin.settings))
    files = [EdfFile(Path(link.path)) for link in origin.files]
    starts = dict(zip(files, map(to_time, origin.starts or ()), strict=True))
    return RawEeg(open_eeg(starts, origin.settings, origin.channels or (), origin.unit or "").extraction)
