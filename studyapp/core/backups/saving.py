"""Writing a backup, while the server and its workers carry on."""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from pipeline import storage
from pipeline.errors import InputError
from pipeline.progress import Progress, silent
from studyapp import home
from studyapp.core.backups import drafts, manifest, rows
from studyapp.core.backups.manifest import Manifest

_LARGEST_COMPRESSED_BYTES = 2**20
"""Larger files are measurements and audio, which hardly compress."""


class _AudioDeleted(Exception):
    """Audio was deleted while the backup was written, so the saved rows may refer to a file that it lacks."""


def stored_files(folders: Iterable[str] = home.STORED) -> Iterator[Path]:
    """List the files in these folders of the home, without drafts, whose names begin with a dot."""
    for name in folders:
        yield from _files_under(settings.HOME / name)


def _files_under(folder: Path) -> Iterator[Path]:
    with suppress(FileNotFoundError):
        for path in sorted(folder.iterdir()):
            if path.name.startswith("."):
                continue
            if path.is_dir():
                yield from _files_under(path)
            else:
                yield path


def linked_files() -> list[str]:
    """List the EEG files that patients refer to outside the stored folders."""
    origins = (storage.read_record(path)["origin"] for path in home.patient_records(settings.HOME))
    paths = {Path(link["path"]) for origin in origins if origin["kind"] == "eeg" for link in origin["files"]}
    return sorted(str(path) for path in paths if not path.is_relative_to(settings.HOME / "uploads"))


def back_up(target: Path, progress: Progress = silent, *, files: bool = True) -> Manifest:
    """Write a backup, and return what it says about itself.

    Args:
        target: The file to write. Only an older backup, or an empty file, is replaced.
        progress: Called with the share of the files that has been saved.
        files: Whether to save the stored files and the secret key, as well as the database.
    """
    if target.exists() and target.stat().st_size and not _is_backup(target):
        raise InputError(f"{target} exists and is no backup. Choose another name.")
    if any(target.resolve().is_relative_to(settings.HOME / name) for name in home.STORED):
        raise InputError(f"{target} is among the files to back up. Choose a place outside the data folder.")
    with drafts.draft_of(target) as draft:
        while True:
            with suppress(_AudioDeleted):
                return _write(draft, progress, files)


def automatic(reason: str, *, files: bool) -> Path:
    """Write a backup into the data folder, ahead of a migration or a restore, and return its path."""
    target = Path(settings.HOME, home.BACKUPS, f"before-{reason}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.zip")
    back_up(target, files=files)
    return target


def _is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, manifest.NAME).exists()


def _write(path: Path, progress: Progress, files: bool) -> Manifest:
    """Save the rows and then the files. A folder is complete before its row exists, so each saved row has its own."""
    installation = manifest.installation_mark()
    earlier_audio = set(stored_files(["audio"]))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        with rows.snapshot():
            loader = MigrationLoader(connection)
            migrations = rows.applied(loader)
            tables = rows.tables(loader, migrations)
            for name, model in tables.items():
                with archive.open(f"database/{name}.jsonl", "w", force_zip64=True) as file:
                    rows.dump(model, file)
            counters = rows.counters(tables)
        if files:
            _add_files(archive, earlier_audio, progress)
        description = Manifest(
            made=datetime.now(UTC).isoformat(timespec="seconds"),
            home=str(settings.HOME) if any(stored_files(["uploads"])) else "",
            migrations=migrations,
            counters=counters,
            files=files,
            left_out=linked_files(),
            installation=installation,
        )
        description.write(archive)
    return description


def _add_files(archive: zipfile.ZipFile, earlier_audio: set[Path], progress: Progress) -> None:
    """Add the stored files. Audio goes first, which leaves the least time for it to be deleted."""
    audio = earlier_audio.union(stored_files(["audio"]))
    others = stored_files(name for name in home.STORED if name != "audio")
    paths = [*sorted(audio), *others, settings.HOME / "secret_key"]
    for done, path in enumerate(paths):
        progress(done / len(paths))
        name = f"files/{path.relative_to(settings.HOME).as_posix()}"
        try:
            is_large = path.stat().st_size > _LARGEST_COMPRESSED_BYTES
            archive.write(path, name, zipfile.ZIP_STORED if is_large else None)
        except FileNotFoundError:
            if path in audio:
                raise _AudioDeleted from None
