"""BIDS and SzCORE: an `_events.tsv` beside each recording, and start times in `_scans.tsv`."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.labels import marked_seizures
from pipeline.recordings.layouts.listing import Listing
from pipeline.tables import Table, read_table

_LABELS = ("eventtype", "event_type", "trial_type")


def is_bids_events(path: Path) -> bool:
    """Tells an `events.tsv` with onsets in seconds from a patient folder's own events table."""
    if path.suffix.lower() != ".tsv":
        return False
    try:
        return "start" not in read_table(path, ["onset", "duration"], text=True)
    except InputError:
        return False


def read(files: Sequence[EdfFile], others: Sequence[Path], seizures_known: bool) -> Listing | None:
    by_place = {(path.parent, path.name.lower()): path for path in others}
    events = {}
    for file in files:
        stem = re.sub(r"_i?eeg$", "", file.path.stem.lower())
        path = by_place.get((file.path.parent, f"{stem}_events.tsv"))
        alone = by_place.get((file.path.parent, "events.tsv")) if len(files) == 1 else None
        if path := path or (alone if alone and is_bids_events(alone) else None):
            events[file] = path
    scans = [path for path in others if re.fullmatch(r"(.*_)?scans\.tsv", path.name.lower())]
    if not events and not scans:
        return None

    listing = Listing("BIDS")
    seizures = {}
    for file, path in events.items():
        table = read_table(path, ["onset"], text=True)
        if table.has_values("datetime"):
            listing.starts[file] = np.nanmin(table.times("datetime", optional=True))
        if not seizures_known:
            seizures[file] = marked_seizures(path, _rows(table))
    listing.seizures = seizures or None
    for path in scans:
        _read_scans(path, files, listing)
    # Other events say nothing about seizures. SzCORE's background rows do say that there were none.
    if seizures and not any(seizures.values()) and not all(_is_background(path) for path in events.values()):
        listing.seizures = None
    if not seizures_known and len(files) > 1:
        _check_for_lost_recordings(set(events.values()), others)
    return listing


def _rows(table: Table) -> list[tuple[float, float | None, str]]:
    column = next((key for key in _LABELS if key in table), None)
    if column is None:
        raise InputError(f"{table.path} has no “trial_type” or “eventType” column. Add one, or add seizures.csv.")
    durations = table.numbers("duration").tolist() if "duration" in table else [None] * len(table)
    return list(zip(table.numbers("onset").tolist(), durations, table.texts(column), strict=True))


def _is_background(path: Path) -> bool:
    return any(label.lower() == "bckg" for *_, label in _rows(read_table(path, ["onset"], text=True)))


def _read_scans(path: Path, files: Sequence[EdfFile], listing: Listing) -> None:
    table = read_table(path, ["filename"], text=True)
    by_name = {file.path.stem.lower(): file for file in files}
    # Converters write the recorder's wall clock and add a Z, so the Z means nothing here.
    table.remove_suffix("acq_time", "Z")
    for name, start in zip(table.texts("filename"), table.times("acq_time", optional=True), strict=True):
        if (file := by_name.get(Path(name.replace("\\", "/")).stem.lower())) and not np.isnat(start):
            listing.starts[file] = start


def _check_for_lost_recordings(used: set[Path], others: Sequence[Path]) -> None:
    folders = {path.parent for path in used}
    for path in others:
        unused = path.parent in folders and path.name.lower().endswith("_events.tsv") and path not in used
        if unused and marked_seizures(path, _rows(read_table(path, ["onset"], text=True))):
            raise InputError(
                f"{path} has a seizure, but its EEG file is missing. Add that file, or move this one away."
            )
