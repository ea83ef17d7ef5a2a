"""In this layout, EDF+ annotations mark the seizures, either in the recordings or in files of their own."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.labels import marked_seizures
from pipeline.recordings.layouts.listing import Listing


def read(files: Sequence[EdfFile], all_paths: Sequence[Path], seizures_known: bool) -> Listing | None:
    """Return the annotated seizures, or None if no annotation marks one or a table already gives them."""
    if seizures_known:
        return None
    seizures = {file: marked_seizures(file.path, file.annotations) for file in files}
    if not any(seizures.values()):
        return None
    return Listing("EDF+ annotations", seizures)
