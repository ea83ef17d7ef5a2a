"""From recordings of any origin to the features that they will give."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pipeline.clock import Time
from pipeline.errors import InputError
from pipeline.features.extraction import Extraction
from pipeline.recordings.channels import channel_name
from pipeline.recordings.edf import read_edf
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.montage import harmonise
from pipeline.recordings.recording import Recording, arrange
from pipeline.settings import FeatureSettings


@dataclass(frozen=True)
class Eeg:
    extraction: Extraction
    simulated: bool
    warnings: list[str]


def prepare(recordings: Sequence[Recording], settings: FeatureSettings) -> tuple[Extraction, list[str]]:
    """Put recordings in one montage and in order. Also returns warnings."""
    agreeing, channel_notes = harmonise(recordings)
    joined, time_notes = arrange(agreeing)
    extraction = Extraction(joined, settings)
    if not len(extraction.times):
        raise InputError(
            f"{recordings[0].name} has no {settings.window_seconds:g} s of EEG without a gap, so not one window. "
            "Use a longer recording."
        )
    return extraction, channel_notes + time_notes


def open_eeg(
    starts: Mapping[EdfFile, Time], settings: FeatureSettings, channels: Collection[str] = (), unit: str = ""
) -> Eeg:
    """Check EDF or BDF files that begin at the given times."""
    read = [read_edf(file, start, channels, unit) for file, start in starts.items()]
    recordings = [recording for parts, _ in read for recording in parts]
    found = {name.lower() for recording in recordings for name in recording.rates}
    if absent := [name for name in channels if channel_name(name).lower() not in found]:
        raise InputError(f"{recordings[0].name} has no channel called {', '.join(absent)}. Correct --channels.")
    extraction, notes = prepare(recordings, settings)
    warnings = dict.fromkeys([*(note for _, own in read for note in own), *notes])
    return Eeg(extraction, any(recording.simulated for recording in recordings), list(warnings))
