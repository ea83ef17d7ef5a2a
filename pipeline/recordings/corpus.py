"""This module finds the patients under a folder, and the files of each."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import SUFFIXES
from pipeline.tables import find_table

MAX_DEPTH = 5
MAX_FILES = 100_000
# BIDS keeps other things than recordings in the first three, and macOS adds the last to archives.
_SKIPPED_FOLDERS = {"derivatives", "sourcedata", "code", "__macosx"}
# These folders divide one patient's data: BIDS and TUH sessions, and days or nights.
_SESSION_FOLDER = re.compile(r"(?i)ses-.+|i?eeg|s\d+_\d{4}.*|(day|night|session)[\s_-]*\d+")


def existing_folder(path: Path) -> Path:
    """Return `path`, or raise an `InputError` if it is not a folder."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        raise InputError(f"{path} is a file. Give the folder that holds it.")
    return path


def is_eeg_file(path: Path) -> bool:
    """Return whether `path` is named like an EDF or BDF file, and is not hidden."""
    return path.suffix.lower() in SUFFIXES and _is_searched(path.name)


def files_under(folder: Path) -> list[Path]:
    """Return the sorted files in `folder` and up to `MAX_DEPTH` levels below it, without hidden or skipped ones."""
    files: list[Path] = []
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        # os.walk descends only into the subfolders that stay in its list.
        depth = len(Path(parent).relative_to(folder).parts)
        subfolders[:] = [name for name in subfolders if depth < MAX_DEPTH and _is_searched(name)]
        files += [Path(parent, name) for name in names if _is_searched(name)]
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} holds more than {MAX_FILES:,} files. Give one patient's folder.")
    return sorted(files)


def find_patients(path: Path) -> list[Path]:
    """Return the patient folders under `path`, or `path` itself if it is one patient's folder or EEG file.

    A folder with no patient in it is also returned as it is, so that reading it says what is missing.

    Raises:
        InputError: If `path` does not exist or holds too many folders, or two patients would have one name.
    """
    if path.is_file() and is_eeg_file(path):
        return [path]
    patients = []
    level = [existing_folder(path)]
    folder_count = 0
    for _ in range(MAX_DEPTH):
        next_level = []
        for folder in sorted(level):
            if _is_patient(folder):
                patients.append(folder)
            else:
                next_level += [child for child in folder.iterdir() if child.is_dir() and _is_searched(child.name)]
        folder_count += len(next_level)
        if folder_count > MAX_FILES:
            raise InputError(f"{path} holds more than {MAX_FILES:,} folders. Give a corpus or a patient's folder.")
        level = next_level
    _refuse_same_names(patients)
    return patients or [path]


def patient_name(path: Path) -> str:
    """Return the name of a patient's folder, or of their one file without its suffix."""
    if path.is_file():
        return path.stem
    return Path(os.path.abspath(path)).name  # noqa: PTH100  (unlike with resolve(), a link keeps its name)


def _is_searched(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _SKIPPED_FOLDERS


def _is_patient(folder: Path) -> bool:
    """Return whether a folder itself holds a seizures or features table, an EEG file or a session's folder."""
    if find_table(folder, "seizures") or find_table(folder, "features"):
        return True
    return any(is_eeg_file(child) or _is_session(child) for child in folder.iterdir())


def _is_session(path: Path) -> bool:
    return path.is_dir() and bool(_SESSION_FOLDER.fullmatch(path.name))


def _refuse_same_names(patients: Sequence[Path]) -> None:
    by_name: dict[str, Path] = {}
    for folder in patients:
        name = folder.name.casefold()
        if name in by_name:
            raise InputError(
                f"{by_name[name]} and {folder} would be patients of the same name. Import them one at a time, "
                "with --name."
            )
        by_name[name] = folder
