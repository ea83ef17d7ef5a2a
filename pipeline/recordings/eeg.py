"""This module prepares recordings of any origin for the extraction of their features."""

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
    """A patient's EEG files, checked and ready for their features to be computed."""

    extraction: Extraction
    simulated: bool
    """Whether any of the files was written by the simulator."""
    warnings: list[str]


def prepare(recordings: Sequence[Recording], settings: FeatureSettings) -> tuple[Extraction, list[str]]:
    """Put recordings in one montage and in time order, and divide them into windows.

    Returns:
        The extraction, which has computed nothing yet, and warnings about channels and overlaps.

    Raises:
        InputError: If two recordings mostly cover the same time, or none is as long as a window.
    """
    in_one_montage, channel_warnings = harmonise(recordings)
    in_order, overlap_warnings = arrange(in_one_montage)
    extraction = Extraction(in_order, settings)
    if not len(extraction.times):
        raise InputError(
            f"{recordings[0].name} has no {settings.window_seconds:g} s of EEG without a gap, so not one window. "
            "Use a longer recording."
        )
    return extraction, channel_warnings + overlap_warnings


def open_eeg(
    starts: Mapping[EdfFile, Time], settings: FeatureSettings, channels: Collection[str] = (), unit: str = ""
) -> Eeg:
    """Check a patient's EDF or BDF files, and prepare the extraction of their features.

    Args:
        starts: The time of each file's first sample.
        settings: How the features are to be computed.
        channels: The channels to use, each of which some file must have. By default, all EEG channels are used.
        unit: The unit of channels whose header has no unit of voltage.
    """
    recordings = []
    warnings = []
    for file, start in starts.items():
        parts, file_warnings = read_edf(file, start, channels, unit)
        recordings += parts
        warnings += file_warnings
    _refuse_absent_channels(recordings, channels)

    extraction, joining_warnings = prepare(recordings, settings)
    distinct_warnings = list(dict.fromkeys(warnings + joining_warnings))
    simulated = any(recording.simulated for recording in recordings)
    return Eeg(extraction, simulated, distinct_warnings)


def _refuse_absent_channels(recordings: Sequence[Recording], requested: Collection[str]) -> None:
    present: set[str] = set()
    for recording in recordings:
        present.update(name.lower() for name in recording.rates)
    absent = [name for name in requested if channel_name(name).lower() not in present]
    if absent:
        raise InputError(f"{recordings[0].name} has no channel called {', '.join(absent)}. Correct --channels.")
