"""TUH: a `.csv_bi` beside each recording labels its seconds as `seiz` or `bckg`."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.labels import marked_seizures
from pipeline.recordings.layouts.listing import Listing
from pipeline.tables import read_table


def read(files: Sequence[EdfFile], others: Sequence[Path], seizures_known: bool) -> Listing | None:
    labels = {path.with_suffix(""): path for path in others if path.suffix.lower() == ".csv_bi"}
    if seizures_known or not labels:
        return None
    seizures = {}
    for file in files:
        path = labels.get(file.path.with_suffix(""))
        if path is None:
            raise InputError(f"{file.path} has no .csv_bi beside it, so its seizures are unknown. Add that file.")
        table = read_table(path, ["start_time", "stop_time", "label"], text=True)
        starts, stops = table.numbers("start_time"), table.numbers("stop_time")
        rows = zip(starts.tolist(), (stops - starts).tolist(), table.texts("label"), strict=True)
        seizures[file] = marked_seizures(path, rows)
    return Listing("TUH", seizures)
