"""Bringing a backup back. All of it is unpacked and checked before anything is replaced."""

import dataclasses
import re
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, connection, transaction
from django.db.migrations.loader import MigrationLoader

from pipeline import storage
from pipeline.errors import InputError
from pipeline.progress import Progress, between, silent
from studyapp import home
from studyapp.core import database, locks, moving
from studyapp.core.backups import manifest, rows, saving
from studyapp.core.backups.manifest import Manifest

_STORED_FILE = rf"({'|'.join(home.STORED)})(/[^/.][^/]*)+"
_MEMBER = re.compile(rf"database/\w+\.jsonl|files/(secret_key|{_STORED_FILE})|{manifest.NAME}")
_FOLDER_OF_TABLE = {"runs_dataset": "patients", "runs_run": "runs", "runs_segmentset": "segments"}
"""The tables in which each row's `key` names a folder, with the place of those folders in the home."""


@dataclasses.dataclass(frozen=True)
class Restored:
    """What a restore did."""

    made: str
    """When the backup was made, in ISO 8601."""
    replaced: Path | None
    """The backup of what was here before, if there was anything."""
    missing: list[str]
    """The linked EEG files that are not where the patients expect them."""


def restore(source: Path, replace: bool = False, progress: Progress = silent) -> Restored:
    """Put a backup in the place of the data folder's contents, and upgrade it.

    Args:
        source: The backup.
        replace: Whether data that is here may be replaced. It is backed up first.
        progress: Called with the share of the work that is done.
    """
    folder: Path = settings.HOME
    unpacked = folder / home.BACKUPS / ".restore.partial"
    marker = folder / home.RESTORING
    home.create(folder)
    with locks.sole_use(folder):
        database.create_file()
        loader = MigrationLoader(connection)
        holds_data = not marker.exists() and _holds_data(loader)
        if holds_data and not replace:
            raise InputError(f"{folder} holds data. Choose an empty ICTALENS_HOME and database, or give --replace.")
        try:
            description = _unpack(source, unpacked, loader, between(progress, 0, 0.7))
            if not description.files:
                _check_belongs_here(source, unpacked, description, is_empty=not (holds_data or marker.exists()))
            replaced = saving.automatic("restore", files=description.files) if holds_data else None
            marker.touch()
            _load(source, unpacked, description)
            if description.files:
                _move_in(unpacked / "files")
            moving.relink(folder)
            database.migrate()
            marker.unlink()
        finally:
            storage.remove(unpacked)
        missing = [path for path in saving.linked_files() if not Path(path).exists()]
    return Restored(description.made, replaced, missing)


def _holds_data(loader: MigrationLoader) -> bool:
    tables = rows.tables(loader, rows.applied(loader))
    telling = [tables[name] for name in ("auth_user", "runs_patient", "runs_segmentset") if name in tables]
    return any(table._base_manager.exists() for table in telling) or any(saving.stored_files())


def _unpack(source: Path, into: Path, loader: MigrationLoader, progress: Progress) -> Manifest:
    storage.remove(into)
    into.mkdir(parents=True)
    try:
        with zipfile.ZipFile(source) as archive:
            description = Manifest.read(archive, source)
            description = dataclasses.replace(description, migrations=rows.check_known(loader, description.migrations))
            _check_members(archive, loader, description)
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            if size > shutil.disk_usage(into).free:
                raise InputError(
                    f"{source} unpacks to {size / 1e9:.1f} GB, which this disk has no room for. Free some."
                )
            for done, member in enumerate(members):
                progress(done / len(members))
                archive.extract(member, into)  # This checks the file's CRC.
    except InputError:
        raise
    except rows.DAMAGE:
        raise _damaged(source) from None
    return description


def _damaged(source: Path) -> InputError:
    return InputError(f"{source} is no Ictalens backup, or is damaged. Nothing was changed.")


def _check_members(archive: zipfile.ZipFile, loader: MigrationLoader, description: Manifest) -> None:
    names = set(archive.namelist())
    if any(f"database/{table}.jsonl" not in names for table in rows.tables(loader, description.migrations)):
        raise ValueError("A table is missing.")
    if not all(map(_MEMBER.fullmatch, names)):
        raise ValueError("A file would be put outside the stored folders.")


def _check_belongs_here(source: Path, unpacked: Path, description: Manifest, is_empty: bool) -> None:
    """Refuse a backup of the database alone, unless it is this folder's and the files of its rows are here."""
    try:
        lost = [path for path in _folders_of_rows(unpacked) if not path.exists()]
        lost_audio = [path for path in _audio_of_rows(unpacked) if not path.exists()]
    except rows.DAMAGE:
        raise _damaged(source) from None
    if description.installation is None:  # Such a backup can be recognised only by the files that it refers to.
        is_foreign = is_empty or bool(lost or lost_audio)
    else:
        is_foreign = description.installation != manifest.installation_mark()
    if is_foreign:
        raise InputError(
            f"{source} holds the database alone, without the files that go with it. Restore it in the folder that it "
            "came from. Nothing was changed."
        )
    if lost:  # Audio does not count here: it is deleted in the course of a study, and the transcript stands for it.
        raise InputError(
            f"{source} holds the database alone, and has patients, runs or segments whose files have been removed "
            f"since, such as {lost[0]}. Restore a full backup instead. Nothing was changed."
        )


def _folders_of_rows(unpacked: Path) -> Iterator[Path]:
    for table, folder in _FOLDER_OF_TABLE.items():
        for row in _saved_rows(unpacked, table):
            yield settings.HOME / folder / uuid.UUID(row["key"]).hex


def _audio_of_rows(unpacked: Path) -> Iterator[Path]:
    for row in _saved_rows(unpacked, "transcripts_recording"):
        if not row["deleted"]:
            yield settings.HOME / "audio" / uuid.UUID(row["key"]).hex


def _saved_rows(unpacked: Path, table: str) -> Iterator[rows.Row]:
    path = unpacked / "database" / f"{table}.jsonl"
    if path.exists():
        with path.open("rb") as file:
            yield from rows.read(file)


def _load(source: Path, unpacked: Path, description: Manifest) -> None:
    rows.start_afresh(description.migrations)
    try:
        with transaction.atomic():
            for name, model in rows.tables(MigrationLoader(connection), description.migrations).items():
                rows.load(model, _saved_rows(unpacked, name))
            rows.set_counters(description.counters)
    except (IntegrityError, ValidationError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{source} has rows that do not fit together ({type(error).__name__}). Restore another backup; any earlier "
            f"data is in {settings.HOME / home.BACKUPS}."
        ) from None


def _move_in(files: Path) -> None:
    storage.make_durable(files)
    for name in (*home.STORED, "secret_key"):
        restored = files / name
        storage.remove(settings.HOME / name)
        if restored.exists():
            restored.chmod(0o700 if restored.is_dir() else 0o600)
            restored.replace(settings.HOME / name)
