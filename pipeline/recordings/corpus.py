"""Finding the patients under a folder, and the files of each."""

import os
import re
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import SUFFIXES
from pipeline.tables import find_table

MAX_DEPTH = 5
MAX_FILES = 100_000
_SKIPPED = {"derivatives", "sourcedata", "code", "__macosx"}
# Folders that divide one patient's data: BIDS and TUH sessions, and days or nights.
_SESSION = re.compile(r"(?i)ses-.+|i?eeg|s\d+_\d{4}.*|(day|night|session)[\s_-]*\d+")


def existing_folder(path: Path) -> Path:
    if not path.is_dir():
        problem = "is a file. Give the folder that holds it" if path.exists() else "does not exist. Check the path"
        raise InputError(f"{path} {problem}.")
    return path


def _visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _SKIPPED


def is_eeg_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and _visible(path.name)


def files_under(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        deep = len(Path(parent).relative_to(folder).parts) >= MAX_DEPTH
        folders[:] = [] if deep else filter(_visible, folders)
        found += (Path(parent, name) for name in names if _visible(name))
        if len(found) > MAX_FILES:
            raise InputError(f"{folder} holds more than {MAX_FILES:,} files. Give one patient's folder.")
    return sorted(found)


def _is_patient(folder: Path) -> bool:
    if find_table(folder, "seizures") or find_table(folder, "features"):
        return True
    return any(is_eeg_file(child) or (child.is_dir() and _SESSION.fullmatch(child.name)) for child in folder.iterdir())


def find_patients(path: Path) -> list[Path]:
    """`path` itself if it is one patient's folder or file, or else the patient folders under it."""
    if path.is_file() and is_eeg_file(path):
        return [path]
    found, level, seen = [], [existing_folder(path)], 0
    for _ in range(MAX_DEPTH):
        patients = {folder for folder in level if _is_patient(folder)}
        found += sorted(patients)
        level = [c for f in level if f not in patients for c in f.iterdir() if c.is_dir() and _visible(c.name)]
        if (seen := seen + len(level)) > MAX_FILES:
            raise InputError(f"{path} holds more than {MAX_FILES:,} folders. Give a corpus or a patient's folder.")
    names: dict[str, Path] = {}
    for folder in found:
        if names.setdefault(folder.name.casefold(), folder) != folder:
            raise InputError(
                f"{names[folder.name.casefold()]} and {folder} would be patients of the same name. Import them one "
                "at a time, with --name."
            )
    return found or [path]


def patient_name(path: Path) -> str:
    return path.stem if path.is_file() else Path(os.path.abspath(path)).name  # noqa: PTH100  (a link keeps its name)
