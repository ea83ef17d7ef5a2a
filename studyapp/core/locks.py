"""Who may use the data folder at once: one server and any number of commands, or else one restore.

These are the operating system's locks, so a killed process leaves none held. Each command holds one of the numbered
files in `locks/` while it runs. It takes that while it holds the entrance, which a restore keeps shut throughout.
"""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from pipeline.errors import InputError

_SILENT_WAIT_SECONDS = 3


@contextmanager
def entrance(home: Path) -> Iterator[None]:
    """Keep other commands from starting, as a migration must. This waits for any that has done the same."""
    lock = FileLock(home / "migrate.lock")
    if not _try_to_take(lock, _SILENT_WAIT_SECONDS):
        print(f"Waiting for a restore or an upgrade of {home} to finish.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def running_command(home: Path) -> Iterator[None]:
    """Wait for any restore to end, and then keep the next from starting."""
    (home / "locks").mkdir(exist_ok=True)
    with entrance(home):
        numbered = (FileLock(home / "locks" / f"{number}.lock") for number in itertools.count())
        lock = next(lock for lock in numbered if _try_to_take(lock))
    try:
        yield
    finally:
        lock.release()


@contextmanager
def sole_server(home: Path) -> Iterator[None]:
    """Refuse a second server, which would take the running jobs of the first for crashed ones."""
    lock = FileLock(home / "server.lock")
    if not _try_to_take(lock):
        raise InputError(f"Ictalens is already serving {home}. Use that server, or stop it first.")
    try:
        yield
    finally:
        lock.release()


@contextmanager
def sole_use(home: Path) -> Iterator[None]:
    """Have the folder to oneself, as a restore must. This refuses while a server or another command is running."""
    with entrance(home), sole_server(home):
        for lock in map(FileLock, (home / "locks").glob("*.lock")):
            if not _try_to_take(lock):
                raise InputError(f"Another Ictalens command is using {home}. Let it finish, or stop it, and try again.")
            lock.release()
        yield


def _try_to_take(lock: BaseFileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return False
    return True
