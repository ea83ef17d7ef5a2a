"""In the BIDS and SzCORE layouts, each recording has an `_events.tsv`, and `_scans.tsv` gives the start times."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from pipeline.clock import Time
from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.labels import LabelledEvent, marked_seizures
from pipeline.recordings.layouts.listing import Listing
from pipeline.tables import Table, read_table

_LABEL_COLUMNS = ("eventtype", "event_type", "trial_type")


def read(files: Sequence[EdfFile], all_paths: Sequence[Path], seizures_known: bool) -> Listing | None:
    """Return what the events and scans tables say about `files`, or None if there are neither."""
    events_paths = _find_events_tables(files, all_paths)
    scans_paths = [path for path in all_paths if re.fullmatch(r"(.*_)?scans\.tsv", path.name.lower())]
    if not events_paths and not scans_paths:
        return None

    listing = Listing("BIDS")
    seizures = {}
    for file, path in events_paths.items():
        table = _read_events_table(path)
        if table.has_values("datetime"):  # SzCORE repeats the recording's start on each row.
            listing.starts[file] = np.nanmin(table.times("datetime", optional=True))
        if not seizures_known:
            seizures[file] = marked_seizures(path, _events_in(table))
    for path in scans_paths:
        listing.starts |= _read_scans(path, files)
    if seizures_known or not events_paths:
        return listing

    # Other events say nothing about seizures. SzCORE's background rows do say that there were none.
    if any(seizures.values()) or all(_has_background_row(path) for path in events_paths.values()):
        listing.seizures = seizures
    if len(files) > 1:
        _refuse_seizures_without_eeg(set(events_paths.values()), all_paths)
    return listing


def is_bids_events(path: Path) -> bool:
    """Return whether `path` is a BIDS events table, with onsets in seconds, rather than a patient folder's own."""
    if path.suffix.lower() != ".tsv":
        return False
    try:
        return "start" not in read_table(path, ["onset", "duration"], text=True)
    except InputError:
        return False


def _find_events_tables(files: Sequence[EdfFile], all_paths: Sequence[Path]) -> dict[EdfFile, Path]:
    """Return the events table of each file that has one: `x_events.tsv` for `x_eeg.edf`.

    A patient's only file may have a plain `events.tsv` instead.
    """
    by_folder_and_name = {(path.parent, path.name.lower()): path for path in all_paths}
    tables = {}
    for file in files:
        stem = re.sub(r"_i?eeg$", "", file.path.stem.lower())
        named_table = by_folder_and_name.get((file.path.parent, f"{stem}_events.tsv"))
        plain_table = by_folder_and_name.get((file.path.parent, "events.tsv"))
        if named_table:
            tables[file] = named_table
        elif plain_table and len(files) == 1 and is_bids_events(plain_table):
            tables[file] = plain_table
    return tables


def _read_events_table(path: Path) -> Table:
    return read_table(path, ["onset"], text=True)


def _events_in(table: Table) -> list[LabelledEvent]:
    """Return the onset, duration and label of each row of an events table."""
    label_column = next((key for key in _LABEL_COLUMNS if key in table), None)
    if label_column is None:
        raise InputError(f"{table.path} has no “trial_type” or “eventType” column. Add one, or add seizures.csv.")
    durations = table.numbers("duration").tolist() if "duration" in table else [None] * len(table)
    return list(zip(table.numbers("onset").tolist(), durations, table.texts(label_column), strict=True))


def _has_background_row(path: Path) -> bool:
    return any(label.lower() == "bckg" for _, _, label in _events_in(_read_events_table(path)))


def _read_scans(path: Path, files: Sequence[EdfFile]) -> dict[EdfFile, Time]:
    """Return the start of each of `files` that a scans table gives one for."""
    table = read_table(path, ["filename"], text=True)
    # Converters write the recorder's wall clock and add a Z, so the Z means nothing here.
    table.remove_suffix("acq_time", "Z")
    files_by_stem = {file.path.stem.lower(): file for file in files}
    starts = {}
    for name, start in zip(table.texts("filename"), table.times("acq_time", optional=True), strict=True):
        stem = Path(name.replace("\\", "/")).stem.lower()
        if stem in files_by_stem and not np.isnat(start):
            starts[files_by_stem[stem]] = start
    return starts


def _refuse_seizures_without_eeg(used_tables: Collection[Path], all_paths: Sequence[Path]) -> None:
    """Refuse an events table beside the used ones that marks a seizure but belongs to no EEG file.

    Without that seizure, the time around it would pass for interictal.
    """
    folders = {path.parent for path in used_tables}
    for path in all_paths:
        is_events_table = path.parent in folders and path.name.lower().endswith("_events.tsv")
        if not is_events_table or path in used_tables:
            continue
        if marked_seizures(path, _events_in(_read_events_table(path))):
            raise InputError(
                f"{path} has a seizure, but its EEG file is missing. Add that file, or move this one away."
            )
