"""This module makes a patient from MNE-Python's `Raw` objects. MNE itself is never imported here."""

import hashlib
import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pipeline.clock import Time, seconds, to_time
from pipeline.errors import InputError
from pipeline.origin import Origin, OriginKind
from pipeline.patient import Source
from pipeline.recordings import unrecorded
from pipeline.recordings.channels import channel_name, is_eeg
from pipeline.recordings.eeg import prepare
from pipeline.recordings.layouts.labels import marked_seizures
from pipeline.recordings.recording import Block, sample_at
from pipeline.settings import FeatureSettings
from pipeline.timeline import History, Seizure

_EEG_TYPES = ("eeg", "seeg", "ecog", "dbs")
_GAP_ANNOTATIONS = {"EDGE boundary", "BAD_ACQ_SKIP"}
_MICROVOLTS_PER_VOLT = 1e6
_CHECKSUM_BLOCK_SECONDS = 600


class RawRecording:
    """The good EEG channels of a `Raw`, as a `Recording`. Its `meas_date` is taken as the wall clock."""

    def __init__(self, raw: Any, name: str) -> None:
        if raw.info["meas_date"] is None:
            raise InputError(f"{name} has no start time. Give it one with raw.set_meas_date().")
        if _GAP_ANNOTATIONS & set(raw.annotations.description):
            raise InputError(f"{name} was joined across gaps. Pass its pieces as a list instead.")
        self._raw = raw
        self._rate = float(raw.info["sfreq"])
        self._positions = _good_eeg_channels(raw)
        if not self._positions:
            raise InputError(f"{name} has no good EEG channel. Check its channel types and info['bads'].")
        self.name = name
        self.start: Time = to_time(raw.info["meas_date"].replace(tzinfo=None)) + seconds(raw.first_time)
        self.seconds: float = raw.n_times / self._rate
        self.rates = dict.fromkeys(self._positions, self._rate)

    def read(self, start: float, stop: float) -> Block:
        """Return the samples in [start, stop) seconds."""
        positions = list(self._positions.values())
        rows = self._raw.get_data(positions, sample_at(start, self._rate), sample_at(stop, self._rate))
        volts = dict(zip(self._positions, rows, strict=True))
        return lambda channel: volts[channel] * _MICROVOLTS_PER_VOLT

    def seizures(self) -> list[Seizure]:
        """Return the seizures whose onsets the annotations mark."""
        annotations = self._raw.annotations
        onsets = annotations.onset - self._raw.first_time
        rows = zip(onsets, annotations.duration, annotations.description, strict=True)
        return [mark.as_seizure(self.start) for mark in marked_seizures(self.name, rows) if not math.isnan(mark.onset)]

    def checksum(self) -> str:
        """Return the SHA-256 of the samples, which stands in for that of a file."""
        digest = hashlib.sha256()
        for start in range(0, int(self.seconds), _CHECKSUM_BLOCK_SECONDS):
            block = self.read(start, min(start + _CHECKSUM_BLOCK_SECONDS, self.seconds))
            for channel in self.rates:
                digest.update(block(channel).tobytes())
        return digest.hexdigest()


def _good_eeg_channels(raw: Any) -> dict[str, int]:
    """Return the position of each EEG channel that is not marked bad, by its name. Of duplicates, the first counts."""
    positions: dict[str, int] = {}
    for position, (label, channel_type) in enumerate(zip(raw.ch_names, raw.get_channel_types(), strict=True)):
        original = _without_duplicate_number(label, raw.ch_names)
        if channel_type in _EEG_TYPES and is_eeg(original) and label not in raw.info["bads"]:
            positions.setdefault(channel_name(original), position)
    return positions


def _without_duplicate_number(label: str, all_labels: Sequence[str]) -> str:
    """Undo the numbering by which MNE tells duplicate labels apart: `T8-P8-0` and `T8-P8-1` are both `T8-P8`."""
    stem = label[:-2]
    if label.endswith(("-0", "-1")) and f"{stem}-1" in all_labels:
        return stem
    return label


def read_raw(
    raws: Any, seizures: Sequence[Seizure | datetime | str] | None = None, settings: FeatureSettings | None = None
) -> Source:
    """Check EEG that MNE-Python has loaded, and return it as a patient who is ready to be stored.

    Args:
        raws: One `Raw`, or a list of them. Each must be without gaps, and have a `meas_date`.
        seizures: The seizures, or just their onsets. By default they come from the annotations.
        settings: How the features are to be computed.

    Raises:
        InputError: If a `Raw` cannot be used, the seizures are unknown, or one lies outside every recording.
    """
    settings = settings or FeatureSettings()
    if not isinstance(raws, list | tuple):
        raws = [raws]
    recordings = [RawRecording(raw, f"Raw {number}") for number, raw in enumerate(raws, start=1)]
    if seizures is None:
        seizures = _annotated_seizures(recordings)
    distinct_seizures = {_as_seizure(seizure) for seizure in seizures}
    history = History(tuple(sorted(distinct_seizures, key=lambda seizure: seizure.onset)))

    extraction, warnings = prepare(recordings, settings)
    checksums = tuple(recording.checksum() for recording in recordings)
    origin = Origin(OriginKind.EEG, settings=settings, samples=checksums)
    source = Source.of_eeg(extraction, history, origin, warnings=warnings, layout="MNE Raw")
    outside = unrecorded.outside_recordings(history.seizures, recordings)
    unrecorded.refuse_unrecorded("The seizures", outside, source.timeline)
    return source


def _annotated_seizures(recordings: Sequence[RawRecording]) -> list[Seizure]:
    seizures = []
    for recording in recordings:
        seizures += recording.seizures()
    if not seizures:
        raise InputError("No annotation marks a seizure. Pass their onsets, or seizures=[] if there were none.")
    return seizures


def _as_seizure(seizure_or_onset: Seizure | datetime | str) -> Seizure:
    if isinstance(seizure_or_onset, Seizure):
        return seizure_or_onset
    return Seizure(to_time(seizure_or_onset))
