"""This module reads and checks one patient's folder, before anything is computed or stored."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipeline.clock import iso, plain
from pipeline.errors import InputError
from pipeline.features.store import Checkpoint, Piece
from pipeline.origin import Origin, OriginKind
from pipeline.patient import Source
from pipeline.recordings import corpus, layouts, unrecorded
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.eeg import open_eeg
from pipeline.recordings.history import missing_seizures_error, read_history, read_seizures
from pipeline.recordings.layouts.placement import given_starts, header_start, place_files, place_seizures
from pipeline.recordings.vigilance import annotated_vigilance
from pipeline.recordings.window_tables import read_feature_table
from pipeline.settings import FeatureSettings, Settings
from pipeline.tables import DateOrder, find_table
from pipeline.timeline import Seizure, Timeline


@dataclass(frozen=True)
class Hints:
    """What the user knows about a patient's files, and the files do not say."""

    channels: Collection[str] = ()
    """The channels to use. By default, all EEG channels are used."""
    unit: str = ""
    """The unit of channels whose header has no unit of voltage, such as `uV`."""
    date_order: DateOrder | None = None
    """Whether the day or the month comes first in the tables' dates, where they could mean either."""
    keep_unrecorded: bool = False
    """Whether to accept seizures outside every recording, rather than take them for a slip."""
    seizures: Path | None = None
    """A seizures table that lies elsewhere, for a folder that cannot be written to."""
    recordings: Path | None = None
    """A recordings table, with each file's start, that lies elsewhere."""


@dataclass(frozen=True)
class _PatientFiles:
    """The files of one patient. There is either EEG or a features table, and never both."""

    folder: Path
    eeg: list[Path]
    features: Path | None
    everything: list[Path]
    """All the files in the folder, among which a corpus's list of seizures may be."""


def read_patient(path: Path, settings: FeatureSettings | None = None, hints: Hints | None = None) -> Source:
    """Read and check one patient's files. No feature is computed until the result is stored.

    Args:
        path: A folder of EDF or BDF files in any known layout, one such file, or a folder with a `features` table.
        settings: How the features are to be computed from EEG.
        hints: What the files do not say.

    Returns:
        The patient, with any warnings about the files. Its `store` method computes and saves the features.

    Raises:
        InputError: If a file is missing, damaged or ambiguous. The message names it, and the remedy.
    """
    hints = hints or Hints()
    files = _find_files(path)
    seizures_path = hints.seizures or find_table(files.folder, "seizures")
    seizures = read_seizures(seizures_path, hints.date_order) if seizures_path else None

    if files.features:
        source = _source_from_table(files.features, seizures, hints)
        outside = unrecorded.far_from_windows(source.timeline, Settings())
    else:
        source, outside = _source_from_eeg(files, seizures, settings or FeatureSettings(), hints)

    if not hints.keep_unrecorded:
        unrecorded.refuse_unrecorded(seizures_path or files.folder, outside, source.timeline)
    for seizure in outside:
        source.warnings.append(f"The seizure at {plain(seizure.onset)} is outside every recording.")
    return source


def _find_files(path: Path) -> _PatientFiles:
    """Sort the files of a patient's folder by what they are. For a single EEG file, the tables beside it count."""
    if path.is_file() and corpus.is_eeg_file(path):
        beside = sorted(other for other in path.parent.iterdir() if other.is_file())
        return _PatientFiles(path.parent, eeg=[path], features=None, everything=beside)

    folder = corpus.existing_folder(path)
    everything = corpus.files_under(folder)
    eeg = [file for file in everything if corpus.is_eeg_file(file)]
    features = find_table(folder, "features")
    if eeg and features:
        raise InputError(f"{folder} has both EEG files and {features.name}. Keep one or the other.")
    if not eeg and not features:
        remedy = "Use import_output for a model's output." if find_table(folder, "output") else "Add one or the other."
        raise InputError(f"{folder} has no EDF or BDF file and no features table. {remedy}")
    return _PatientFiles(folder, eeg, features, everything)


def _source_from_table(path: Path, seizures: tuple[Seizure, ...] | None, hints: Hints) -> Source:
    """Return the patient whose features are in the table at `path`. `seizures` is None if no table lists them."""
    if seizures is None:
        raise missing_seizures_error(path.parent)
    history = read_history(path.parent, seizures, hints.date_order)
    table = read_feature_table(path, hints.date_order)
    window_count = len(table.times)

    def pieces(done: Checkpoint) -> Iterator[Piece]:
        """Yield the whole table as one piece, unless an interrupted import has already stored it."""
        if not done.windows:
            no_quality_flags = np.empty((0, window_count), np.uint8)
            yield Piece(table.values, no_quality_flags, Checkpoint(window_count))

    timeline = Timeline(table.times, table.window_seconds, history)
    return Source(timeline, table.columns, pieces, Origin(OriginKind.TABLE), [path], table.warnings)


def _source_from_eeg(
    files: _PatientFiles, seizures: tuple[Seizure, ...] | None, settings: FeatureSettings, hints: Hints
) -> tuple[Source, list[Seizure]]:
    """Return the patient whose EEG is in `files`, and those of their seizures that lie outside every recording.

    `seizures` is None if no table lists them. They then come from the corpus's layout.
    """
    edf_files = [EdfFile(path) for path in files.eeg]
    # A file may hold annotations alone. If all do, they are kept, so that `open_eeg` says what is wrong with them.
    signal_files = [file for file in edf_files if file.signals] or edf_files
    listing = layouts.recognise(edf_files, files.everything, seizures_known=seizures is not None)

    recordings_path = hints.recordings or find_table(files.folder, "recordings")
    given = given_starts(recordings_path, edf_files, hints.date_order)
    starts, start_warnings = place_files(signal_files, listing, given)
    eeg = open_eeg(starts, settings, hints.channels, hints.unit)
    for file in edf_files:
        if file not in starts:  # It holds annotations alone, which need a start too.
            starts[file] = given.get(file) or header_start(file)

    seizure_warnings: list[str] = []
    if seizures is None:
        if listing.seizures is None:
            raise missing_seizures_error(files.folder)
        seizures, seizure_warnings = place_seizures(listing.seizures, starts)
    history = read_history(files.folder, seizures, hints.date_order)
    if not history.vigilance:
        history = replace(history, vigilance=annotated_vigilance(starts))

    signal_files = sorted(signal_files, key=lambda file: starts[file])
    origin = Origin(
        OriginKind.EEG,
        eeg.simulated,
        settings=settings,
        unit=hints.unit,
        channels=tuple(sorted(hints.channels)),
        starts=tuple(iso(starts[file]) for file in signal_files),
    )
    source = Source.of_eeg(
        eeg.extraction,
        history,
        origin,
        files=[file.path for file in signal_files],
        warnings=listing.warnings + start_warnings + seizure_warnings + eeg.warnings,
        layout=listing.layout,
    )
    return source, unrecorded.outside_recordings(seizures, eeg.extraction.recordings)
