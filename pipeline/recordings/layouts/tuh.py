"""In the TUH layout, a `.csv_bi` table beside each recording labels its seconds as `seiz` or `bckg` (background)."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.labels import marked_seizures
from pipeline.recordings.layouts.listing import Listing, SeizureMark
from pipeline.tables import read_table


def read(files: Sequence[EdfFile], all_paths: Sequence[Path], seizures_known: bool) -> Listing | None:
    """Return the labelled seizures, or None if there is no `.csv_bi` file or a table already gives them."""
    tables_by_stem = {path.with_suffix(""): path for path in all_paths if path.suffix.lower() == ".csv_bi"}
    if seizures_known or not tables_by_stem:
        return None
    seizures = {}
    for file in files:
        path = tables_by_stem.get(file.path.with_suffix(""))
        if path is None:
            raise InputError(f"{file.path} has no .csv_bi beside it, so its seizures are unknown. Add that file.")
        seizures[file] = _read_seizures(path)
    return Listing("TUH", seizures)


def _read_seizures(path: Path) -> list[SeizureMark]:
    table = read_table(path, ["start_time", "stop_time", "label"], text=True)
    onsets = table.numbers("start_time")
    durations = table.numbers("stop_time") - onsets
    return marked_seizures(path, zip(onsets.tolist(), durations.tolist(), table.texts("label"), strict=True))
