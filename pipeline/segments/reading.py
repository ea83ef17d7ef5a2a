"""This module reads labelled segments from whichever kind of file or folder holds them."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.segments import bonn
from pipeline.segments.data import Segments
from pipeline.segments.tables import read_segment_table


def read_segments(path: Path, label: str = "", group: str = "", seizure: Sequence[str] = ()) -> Segments:
    """Read labelled segments from a table, or from the Bonn recordings' folder or zip.

    Args:
        path: The table, folder or zip.
        label: The table's column of classes, if its name is not a usual one such as `label` or `y`.
        group: The table's column of patients or recordings, if its name is not a usual one such as `patient`.
        seizure: The table's labels that mean a seizure, if their spelling does not say so.

    Raises:
        InputError: If the input cannot be used. The message says where, and what to do.
    """
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a labelled table, or the Bonn folder or zip.")
    if not path.is_dir() and not bonn.holds_bonn(path):
        return read_segment_table(path, label, group, seizure)
    if label or group or seizure:
        raise InputError(f"{path} is not a table, so it takes no --label, --group or --seizure.")
    return bonn.read_bonn(path)
