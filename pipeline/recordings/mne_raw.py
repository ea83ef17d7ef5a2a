"""MNE-Python's `Raw` objects as a patient. MNE itself is never imported here."""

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


class RawRecording:
    """The good EEG channels of a `Raw`. Its `meas_date` is taken as the wall clock, as MNE reads it."""

    def __init__(self, raw: Any, name: str) -> None:
        if raw.info["meas_date"] is None:
            raise InputError(f"{name} has no start time. Give it one with raw.set_meas_date().")
        if {"EDGE boundary", "BAD_ACQ_SKIP"} & set(raw.annotations.description):
            raise InputError(f"{name} was joined across gaps. Pass its pieces as a list instead.")
        self._raw, self._rate, self.name = raw, float(raw.info["sfreq"]), name
        self.start: Time = to_time(raw.info["meas_date"].replace(tzinfo=None)) + seconds(raw.first_time)
        self.seconds: float = raw.n_times / self._rate
        self._positions: dict[str, int] = {}
        for position, (label, kind) in enumerate(zip(raw.ch_names, raw.get_channel_types(), strict=True)):
            # MNE tells duplicates apart as T8-P8-0 and T8-P8-1.
            plain = label[:-2] if label[-2:] in ("-0", "-1") and f"{label[:-2]}-1" in raw.ch_names else label
            if kind in _EEG_TYPES and is_eeg(plain) and label not in raw.info["bads"]:
                self._positions.setdefault(channel_name(plain), position)
        if not self._positions:
            raise InputError(f"{name} has no good EEG channel. Check its channel types and info['bads'].")
        self.rates = dict.fromkeys(self._positions, self._rate)

    def read(self, start: float, stop: float) -> Block:
        first, last = sample_at(start, self._rate), sample_at(stop, self._rate)
        volts = dict(zip(self._positions, self._raw.get_data(list(self._positions.values()), first, last), strict=True))
        return lambda channel: volts[channel] * 1e6

    def seizures(self) -> list[Seizure]:
        notes = self._raw.annotations
        rows = zip(notes.onset - self._raw.first_time, notes.duration, notes.description, strict=True)
        return [m.after(self.start) for m in marked_seizures(self.name, rows) if not math.isnan(m.onset)]

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for start in range(0, int(self.seconds), 600):
            block = self.read(start, min(start + 600, self.seconds))
            for channel in self.rates:
                digest.update(block(channel).tobytes())
        return digest.hexdigest()


def read_raw(
    raws: Any, seizures: Sequence[Seizure | datetime | str] | None = None, settings: FeatureSettings | None = None
) -> Source:
    """One `Raw`, or a list of them. Without `seizures` (or onsets), they come from the annotations."""
    settings = settings or FeatureSettings()
    raws = raws if isinstance(raws, list | tuple) else [raws]
    recordings = [RawRecording(raw, f"Raw {number}") for number, raw in enumerate(raws, 1)]
    if seizures is None:
        seizures = [seizure for recording in recordings for seizure in recording.seizures()]
        if not seizures:
            raise InputError("No annotation marks a seizure. Pass their onsets, or seizures=[] if there were none.")
    known = {s if isinstance(s, Seizure) else Seizure(to_time(s)) for s in seizures}
    history = History(tuple(sorted(known, key=lambda seizure: seizure.onset)))
    extraction, warnings = prepare(recordings, settings)
    samples = [recording.checksum() for recording in recordings]
    origin = Origin(OriginKind.EEG, settings=settings, samples=tuple(samples))
    source = Source.of_eeg(extraction, history, origin, warnings=warnings, layout="MNE Raw")
    unrecorded.refuse_unrecorded("The seizures", unrecorded.outside(history.seizures, recordings), source.timeline)
    return source
