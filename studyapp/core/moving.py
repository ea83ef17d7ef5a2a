"""Following EEG that has moved with the data folder.

A patient's record has the absolute path of each EEG file. That is right for files which stay where the user keeps
them, but uploads and downloads lie inside the data folder, and go wherever it is moved, copied or restored.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pipeline import storage
from studyapp import home

_FOLDERS_OF_EEG = ("uploads", "downloads")
_LOCATION = "location.json"


def relink_if_moved(folder: Path) -> None:
    """Relink the folder's own EEG, unless the folder is where it was when that was last done."""
    with suppress(FileNotFoundError):
        if storage.read_record(folder / _LOCATION)["path"] == str(folder):
            return
    relink(folder)


def relink(folder: Path) -> None:
    """Point each patient at this data folder's own copy of their uploaded or downloaded EEG."""
    for path in home.patient_records(folder):
        try:
            record = storage.read_record(path)
        except ValueError:  # One damaged patient must not stop every command.
            continue
        links = record["origin"]["files"]
        followed = [_followed(link, folder) for link in links]
        if followed != links:
            record["origin"]["files"] = followed
            _write(path, record)
    _write(folder / _LOCATION, {"path": str(folder)})


def _followed(link: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return a link to the same file inside the data folder, or the link as it is if there is no such file."""
    for path in _places_inside(folder, link["path"]):
        if not path.is_file():
            continue
        modified = path.stat().st_mtime_ns
        if modified == link["modified"] or storage.file_checksum(path) == link["sha256"]:
            return link | {"path": str(path.resolve()), "modified": modified}
    return link


def _places_inside(folder: Path, old_path: str) -> Iterator[Path]:
    """Give where a file would be now, if its old path led into a data folder, perhaps on another system."""
    parts = PurePosixPath(old_path.replace("\\", "/")).parts
    for position, name in enumerate(parts):
        if name in _FOLDERS_OF_EEG:
            yield folder.joinpath(*parts[position:])


def _write(path: Path, record: dict[str, Any]) -> None:
    with storage.atomic(path, durable=True) as draft:
        storage.write_record(draft, record)
