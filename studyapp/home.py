"""The one folder that holds all state."""

import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from pipeline import storage
from pipeline.errors import InputError

STORED = ("patients", "runs", "segments", "audio", "uploads")
"""The folders that rows of the database refer to."""
BACKUPS, TEMPORARY, RESTORING = "backups", "tmp", "restoring"
ABANDONED_SECONDS = 7 * 86400


def locate() -> Path:
    chosen = os.environ.get("ICTALENS_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("ictalens", appauthor=False)


def create(home: Path) -> None:
    """For its user alone, even if it was there. A sticky folder, such as the system's temporary one, is left."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (mode := home.stat().st_mode) & 0o077 and not mode & stat.S_ISVTX:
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
    """This installation's own key, generated on first use."""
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


@contextmanager
def sole_use(home: Path) -> Iterator[None]:
    """For a server, which would take another's running jobs for crashed ones, and for a restore."""
    try:
        lock = FileLock(home / "server.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Ictalens is already serving {home}. Use that server, or stop it first.") from None
    with lock:
        yield


def tidy(home: Path) -> None:
    """Remove what a crash left half written. Imports resume, and may be at work, so their drafts get a week."""
    for name in (*STORED, BACKUPS):
        for draft in (home / name).glob(".*.partial"):
            if name in ("audio", "uploads") or time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                storage.remove(draft)
    (home / TEMPORARY).mkdir(mode=0o700, exist_ok=True)
    for upload in (home / TEMPORARY).glob("*.upload*"):
        upload.unlink()


def forget_backups(home: Path) -> None:
    """The automatic ones, which hold words that have been erased since."""
    if (home / BACKUPS).exists():
        for path in [*(home / BACKUPS).glob("before-*.zip"), *(home / BACKUPS).glob(".*.partial")]:
            storage.remove(path)
