"""These functions write files so that a reader sees all of a result or none of it."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from pipeline.errors import InputError

FORMAT_VERSION = 1
_RECORDED_LIBRARIES = (
    "ictalens",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "pandas",
    "xgboost",
    "tensorflow",
    "keras",
)


@contextmanager
def atomic(target: Path, *, durable: bool = False) -> Iterator[Path]:
    """Give a temporary path for a file or folder, and rename it to `target` if the block ends without an error.

    With `durable`, the content is flushed to the disk before it is renamed.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield draft
        if durable:
            make_durable(draft)
        draft.replace(target)
    finally:
        remove(draft)


def remove(path: Path) -> None:
    """Remove a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def make_durable(path: Path) -> None:
    """Wait until a file, or a folder's files, would survive a power cut."""
    for entry in (path, *path.rglob("*")):
        if entry.is_file():
            with entry.open("r+b") as file:
                os.fsync(file.fileno())


def make_way(folder: Path) -> None:
    """Check that a folder can be renamed to this name without replacing anything."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Choose a new folder.")
    if folder.exists():
        folder.rmdir()  # Windows does not rename onto an empty folder.


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Give an empty folder to fill, which becomes `target` when the block ends. `target` must be absent or empty."""
    make_way(target)
    with atomic(target, durable=True) as draft:
        draft.mkdir()
        yield draft


def write_record(path: Path, record: dict[str, Any]) -> None:
    """Write a record as JSON, marked with the version of the stored format."""
    path.write_text(json.dumps({"format": FORMAT_VERSION, **record}, allow_nan=False), encoding="utf-8")


def read_record(path: Path) -> dict[str, Any]:
    """Read what `write_record` wrote, and refuse a format that is newer than this version knows."""
    record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    check_version(path, record.pop("format"))
    return record


def check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer Ictalens. Upgrade to open it.")


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(*parts: Any) -> str:
    """Return the SHA-256 of any values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@cache
def library_versions(*more: str) -> dict[str, str]:
    """Return the versions that a run records: those of the usual libraries and of `more`, if they are installed."""
    versions = {}
    for name in sorted({*_RECORDED_LIBRARIES, *more}):
        for distribution in metadata.distributions(name=name):
            versions[name] = distribution.version
    return versions
