"""Half-written backups, which hold as much as whole ones and so must not outlive a killed process.

A draft lies beside its target, which may be anywhere. Its path is therefore noted in the data folder, where the next
command finds it. Whoever writes a draft holds a lock, so a draft without a lock's holder has been abandoned.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from pipeline import storage
from studyapp import home

_LOCK = "backup.lock"
_NOTE = "backup.draft"


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Give a private file that is renamed to `target` if all goes well. Backups are written one at a time."""
    note = settings.HOME / _NOTE
    with FileLock(settings.HOME / _LOCK):
        _remove_noted_draft()
        try:
            with storage.atomic(target, durable=True) as draft:
                note.write_bytes(os.fsencode(draft.absolute()))
                draft.touch(mode=0o600)
                yield draft
        finally:
            note.unlink(missing_ok=True)


def remove_abandoned() -> None:
    """Delete what a killed backup or restore left behind. A backup that is still being written is left alone."""
    with suppress(Timeout), FileLock(settings.HOME / _LOCK, timeout=0):
        _remove_noted_draft()
        for draft in (settings.HOME / home.BACKUPS).glob(".*.partial"):
            storage.remove(draft)


def _remove_noted_draft() -> None:
    note = settings.HOME / _NOTE
    if not note.exists():
        return
    draft = Path(os.fsdecode(note.read_bytes()))
    # A disk that has become read-only must not stop every command. The note then stays, for the next one.
    with suppress(OSError):
        if draft.suffix == ".partial":
            draft.unlink(missing_ok=True)
        note.unlink()
