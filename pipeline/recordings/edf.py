"""The EEG channels of an EDF or BDF file, as recordings in µV."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, seconds
from pipeline.errors import InputError
from pipeline.recordings.channels import channel_name, is_eeg, is_electrode, microvolts_per_unit
from pipeline.recordings.edf_file import EdfFile, Signal
from pipeline.recordings.recording import Block, sample_at

LOWEST_RATE_HZ = 32
SIMULATED_TRANSDUCER = "Simulated by Ictalens"


@dataclass(frozen=True)
class _Channel:
    position: int
    rate: float
    gain: float
    offset: float


@dataclass(frozen=True)
class EdfRecording:
    """One continuous part of a file."""

    file: EdfFile
    start: Time
    records: range
    channels: Mapping[str, _Channel]

    @property
    def name(self) -> str:
        return str(self.file.path)

    @property
    def simulated(self) -> bool:
        return any(signal.transducer_type == SIMULATED_TRANSDUCER for signal in self.file.signals)

    @property
    def seconds(self) -> float:
        return len(self.records) * self.file.record_seconds

    @property
    def rates(self) -> Mapping[str, float]:
        return {name: channel.rate for name, channel in self.channels.items()}

    def read(self, start: float, stop: float) -> Block:
        length = self.file.record_seconds
        first = math.floor(round(start / length, 9))
        last = min(math.ceil(round(stop / length, 9)), len(self.records))
        signals = self.file.decode(self.records.start + first, self.records.start + last).signals

        def samples(name: str) -> NDArray[np.float64]:
            channel = self.channels[name]
            signal = signals[channel.position]
            skipped = first * signal.samples_per_data_record
            wanted = slice(sample_at(start, channel.rate) - skipped, sample_at(stop, channel.rate) - skipped)
            values = np.multiply(signal.digital[wanted], channel.gain, dtype=np.float64)
            values += channel.offset
            return values

        return samples


def read_edf(
    file: EdfFile, start: Time, only: Collection[str] = (), unit: str = ""
) -> tuple[list[EdfRecording], list[str]]:
    """The continuous parts of a file that begins at `start`, and warnings about its channels.

    `only` picks channels by name. `unit` is for those whose header has no unit of voltage.
    """
    path = file.path
    wanted = {channel_name(name).lower() for name in only}
    channels: dict[str, _Channel] = {}
    warnings = []
    for position, signal in enumerate(file.signals):
        name = channel_name(signal.label)
        scale = microvolts_per_unit(signal.physical_dimension) or microvolts_per_unit(unit)
        if wanted and name.lower() not in wanted:
            continue
        if not (wanted or is_eeg(signal.label)) or signal.sampling_frequency < LOWEST_RATE_HZ:
            if any(map(str.isalnum, name)):  # A placeholder is not worth a word.
                warnings.append(f"Channel “{name}” is not EEG and is left out.")
        elif name in channels:
            warnings.append(f"Channel “{name}” appears more than once. The first is used.")
        elif scale is not None:
            channels[name] = _calibrate(path, position, signal, scale)
            if not (wanted or is_electrode(name)):
                warnings.append(f"Channel “{name}” is no 10–20 electrode. It is used; --channels leaves it out.")
        elif wanted or is_electrode(name):
            raise InputError(
                f"{path}: channel “{name}” has the unit “{signal.physical_dimension}”, which is not one of "
                "voltage. Give the true one with --unit, or name the other channels with --channels."
            )
        else:
            warnings.append(f"Channel “{name}” has no unit of voltage and is left out.")
    if not channels:
        labels = ", ".join(signal.label for signal in file.signals) or "only annotations"
        raise InputError(f"{path} has no EEG channel to use (it holds {labels}). Choose another file or --channels.")
    parts = [EdfRecording(file, start + seconds(offset), records, channels) for offset, records in file.parts]
    return parts, warnings


def _calibrate(path: Path, position: int, signal: Signal, scale: float) -> _Channel:
    # Where the ranges are unusable, edfio would return uncalibrated numbers as if they were µV.
    try:
        gain = scale * (signal.physical_max - signal.physical_min) / (signal.digital_max - signal.digital_min)
    except (ValueError, ZeroDivisionError):
        gain = 0
    if gain == 0 or not math.isfinite(gain):
        raise InputError(
            f"{path}: channel “{signal.label}” has no valid physical and digital range. Export it again, or "
            "name the other channels with --channels."
        )
    return _Channel(position, signal.sampling_frequency, gain, scale * signal.physical_min - gain * signal.digital_min)
