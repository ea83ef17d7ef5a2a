"""The one folder that holds all state."""

import os
import secrets
import stat
import time
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from pipeline import storage
from pipeline.errors import InputError

STORED = ("patients", "runs", "segments", "audio", "uploads")
"""The folders that rows of the database refer to."""
BACKUPS = "backups"
TEMPORARY = "tmp"
RESTORING = "restoring"
"""A file that exists while a restore is changing the data, so that an interrupted one is noticed."""
ABANDONED_SECONDS = 7 * 86400


def locate() -> Path:
    """Return the folder that `ICTALENS_HOME` names, or else the platform's folder for a user's data."""
    if chosen := os.environ.get("ICTALENS_HOME"):
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("ictalens", appauthor=False)


def create(home: Path) -> None:
    """Make the folder, and close it to other users even if it was there already.

    A sticky folder, such as the system's temporary one, is meant to be shared, and keeps its mode.
    """
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = home.stat().st_mode
    if mode & (stat.S_IRWXG | stat.S_IRWXO) and not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            home.chmod(0o700)


def check_format(home: Path) -> None:
    """Record the version of the storage format, and refuse a folder that this release could damage."""
    if (home / RESTORING).exists():
        raise InputError(f"A restore into {home} was interrupted. Run it again, with --replace.")
    path = home / "format.json"
    if path.exists():
        storage.read_record(path)
    else:
        with storage.atomic(path, durable=True) as draft:
            storage.write_record(draft, {})


def secret_key(home: Path) -> str:
    """Return this installation's own key, which is generated on first use."""
    path = home / "secret_key"
    if not path.exists():
        create(home)
        with FileLock(home / "secret_key.lock"):
            if not path.exists():
                write_secret(path, secrets.token_urlsafe(50))
    return path.read_text(encoding="ascii")


def write_secret(path: Path, secret: str) -> None:
    """Write a file that only this user can read, and that is whole even after a power cut."""
    with storage.atomic(path, durable=True) as draft:
        draft.touch(mode=0o600)
        draft.write_text(secret, encoding="ascii")


def patient_records(home: Path) -> list[Path]:
    """List the files that describe the stored patients, and that say where their EEG lies."""
    return sorted((home / "patients").glob("[!.]*/patient.json"))


def tidy(home: Path) -> None:
    """Remove what a crash left half written. The server calls this before it takes any request.

    Only the server writes audio and uploads. Other drafts get a week: a command may be at work on one, and an import
    that is started again resumes from its own.
    """
    for name in STORED:
        for draft in (home / name).glob(".*.partial"):
            if name in ("audio", "uploads") or time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                storage.remove(draft)
    (home / TEMPORARY).mkdir(mode=0o700, exist_ok=True)
    for upload in (home / TEMPORARY).glob("*.upload*"):
        upload.unlink()
