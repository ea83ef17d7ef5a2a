"""Seizures marked in EDF+ annotations, in the recordings or in files of their own."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.labels import marked_seizures
from pipeline.recordings.layouts.listing import Listing


def read(files: Sequence[EdfFile], others: Sequence[Path], seizures_known: bool) -> Listing | None:
    if seizures_known:
        return None
    seizures = {file: marked_seizures(file.path, file.annotations) for file in files}
    return Listing("EDF+ annotations", seizures) if any(seizures.values()) else None
