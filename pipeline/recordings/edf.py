"""This module picks the EEG channels of an EDF or BDF file, and gives them as recordings in µV."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, seconds
from pipeline.errors import InputError
from pipeline.recordings.channels import channel_name, is_eeg, is_electrode, is_placeholder, microvolts_per_unit
from pipeline.recordings.edf_file import EdfFile, Signal
from pipeline.recordings.recording import Block, sample_at

LOWEST_RATE_HZ = 32
"""A signal that is sampled more slowly than this is not taken for EEG."""
SIMULATED_TRANSDUCER = "Simulated by Ictalens"
"""The transducer type that marks a signal as simulated, so that it is still labelled so after an import."""


@dataclass(frozen=True)
class _Channel:
    """One of a file's signals. Its samples in µV are `gain` times the stored integers, plus `offset`."""

    position: int
    rate: float
    gain: float
    offset: float


@dataclass(frozen=True)
class EdfRecording:
    """One part of a file without a gap, as a `Recording` whose samples are read from disk on demand."""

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
        """Load the data records that cover [start, stop) seconds, and return a function from channel to µV."""
        record_seconds = self.file.record_seconds
        # Rounding first keeps a floating-point error from adding a record.
        first_record = math.floor(round(start / record_seconds, 9))
        stop_record = min(math.ceil(round(stop / record_seconds, 9)), len(self.records))
        signals = self.file.decode(self.records.start + first_record, self.records.start + stop_record).signals

        def samples(name: str) -> NDArray[np.float64]:
            channel = self.channels[name]
            signal = signals[channel.position]
            skipped = first_record * signal.samples_per_data_record
            wanted = slice(sample_at(start, channel.rate) - skipped, sample_at(stop, channel.rate) - skipped)
            microvolts = np.multiply(signal.digital[wanted], channel.gain, dtype=np.float64)
            microvolts += channel.offset
            return microvolts

        return samples


def read_edf(
    file: EdfFile, start: Time, only: Collection[str] = (), unit: str = ""
) -> tuple[list[EdfRecording], list[str]]:
    """Open the EEG of a file, without loading its samples.

    Args:
        file: The file.
        start: The time of its first sample.
        only: The channels to use, in any spelling. By default, all that may be EEG are used.
        unit: The unit of channels whose header has no unit of voltage.

    Returns:
        One recording for each part of the file without a gap, and warnings about its channels.

    Raises:
        InputError: If there is no channel to use, or one of them cannot be turned into µV.
    """
    channels, warnings = _choose_channels(file, only, unit)
    if not channels:
        labels = ", ".join(signal.label for signal in file.signals) or "only annotations"
        raise InputError(
            f"{file.path} has no EEG channel to use (it holds {labels}). Choose another file or --channels."
        )
    recordings = [EdfRecording(file, start + seconds(part.offset), part.records, channels) for part in file.parts]
    return recordings, warnings


def _choose_channels(file: EdfFile, only: Collection[str], unit: str) -> tuple[dict[str, _Channel], list[str]]:
    """Return the channels to use by name, and a warning for each that is left out or doubtful."""
    requested = {channel_name(name).lower() for name in only}
    channels: dict[str, _Channel] = {}
    warnings = []
    for position, signal in enumerate(file.signals):
        name = channel_name(signal.label)
        if requested and name.lower() not in requested:
            continue
        # A channel that the user asked for counts as EEG, whatever its label.
        may_be_eeg = bool(requested) or is_eeg(signal.label)
        surely_eeg = bool(requested) or is_electrode(name)
        scale = microvolts_per_unit(signal.physical_dimension) or microvolts_per_unit(unit)

        if not may_be_eeg or signal.sampling_frequency < LOWEST_RATE_HZ:
            if not is_placeholder(name):
                warnings.append(f"Channel “{name}” is not EEG and is left out.")
        elif name in channels:
            warnings.append(f"Channel “{name}” appears more than once. The first is used.")
        elif scale is not None:
            channels[name] = _calibrate(file.path, position, signal, scale)
            if not surely_eeg:
                warnings.append(f"Channel “{name}” is no 10–20 electrode. It is used; --channels leaves it out.")
        elif surely_eeg:
            raise InputError(
                f"{file.path}: channel “{name}” has the unit “{signal.physical_dimension}”, which is not one of "
                "voltage. Give the true one with --unit, or name the other channels with --channels."
            )
        else:
            warnings.append(f"Channel “{name}” has no unit of voltage and is left out.")
    return channels, warnings


def _calibrate(path: Path, position: int, signal: Signal, scale: float) -> _Channel:
    """Work out a signal's gain and offset from its ranges. `scale` is the µV in one of its physical units.

    Unusable ranges are refused, because edfio would return uncalibrated numbers as if they were µV.
    """
    try:
        gain = scale * (signal.physical_max - signal.physical_min) / (signal.digital_max - signal.digital_min)
    except (ValueError, ZeroDivisionError):
        gain = 0
    if gain == 0 or not math.isfinite(gain):
        raise InputError(
            f"{path}: channel “{signal.label}” has no valid physical and digital range. Export it again, or "
            "name the other channels with --channels."
        )
    offset = scale * signal.physical_min - gain * signal.digital_min
    return _Channel(position, signal.sampling_frequency, gain, offset)
