"""Writing files so that a reader sees all of a result or none of it."""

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


@contextmanager
def atomic(target: Path, *, durable: bool = False) -> Iterator[Path]:
    """Give a temporary path for a file or folder, and rename it to `target` if all goes well."""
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
    """A file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def make_durable(path: Path) -> None:
    """Wait until a file, or a folder's files, would survive a power cut."""
    for each in (each for each in (path, *path.rglob("*")) if each.is_file()):
        with each.open("r+b") as file:
            os.fsync(file.fileno())


def make_way(folder: Path) -> None:
    """Check that a folder can be renamed to this name without replacing anything."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Choose a new folder.")
    if folder.exists():
        folder.rmdir()  # Windows does not rename onto an empty folder.


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    make_way(target)
    with atomic(target, durable=True) as draft:
        draft.mkdir()
        yield draft


def write_record(path: Path, record: dict[str, Any]) -> None:
    path.write_text(json.dumps({"format": FORMAT_VERSION, **record}, allow_nan=False), encoding="utf-8")


def read_record(path: Path) -> dict[str, Any]:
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
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@cache
def library_versions(*more: str) -> dict[str, str]:
    """Of those that are installed, for a run to record."""
    wanted = {"ictalens", "numpy", "scipy", "numba", "scikit-learn", "pandas", "xgboost", "tensorflow", "keras", *more}
    return {name: found.version for name in sorted(wanted) for found in metadata.distributions(name=name)}
