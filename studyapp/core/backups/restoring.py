"""Bringing a backup back. All of it is unpacked and checked before anything is replaced."""

import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.migrations.loader import MigrationLoader

from pipeline import storage
from pipeline.errors import InputError
from pipeline.progress import Progress, between, silent
from studyapp import home
from studyapp.core.backups import rows, saving
from studyapp.core.database import create_file

MAX_MANIFEST_BYTES = 2**26
_MEMBER = re.compile(
    rf"database/\w+\.jsonl|files/(secret_key|({'|'.join(home.STORED)})(/[^/.][^/]*)+)|{saving.MANIFEST}"
)


def restore(source: Path, replace: bool = False, progress: Progress = silent) -> dict[str, Any]:
    """The backup's manifest, and under `replaced` any backup of what was here before."""
    folder: Path = settings.HOME
    home.create(folder)
    create_file()
    unpacked, marker = folder / home.BACKUPS / ".restore.partial", folder / home.RESTORING
    with home.sole_use(folder):
        loader = MigrationLoader(connection)
        in_use = not marker.exists() and _holds_data(loader)
        if in_use and not replace:
            raise InputError(f"{folder} holds data. Choose an empty ICTALENS_HOME and database, or give --replace.")
        try:
            manifest = _unpack(source, unpacked, loader, between(progress, 0, 0.7))
            if not (manifest["files"] or in_use or marker.exists()):
                raise InputError(f"{source} holds the database alone. Restore it in the folder that it came from.")
            replaced = saving.automatic("restore", files=manifest["files"]) if in_use else None
            marker.touch()
            _load(source, unpacked, manifest)
            if manifest["files"]:
                _move_in(unpacked / "files", manifest["home"])
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
            marker.unlink()
        finally:
            storage.remove(unpacked)
    return manifest | {"replaced": replaced and str(replaced)}


def _holds_data(loader: MigrationLoader) -> bool:
    tables = rows.tables(loader, rows.applied(loader))
    own = ("auth_user", "runs_patient", "runs_segmentset")
    return any(tables[name]._base_manager.exists() for name in own if name in tables) or any(saving.stored_files())


def _unpack(source: Path, into: Path, loader: MigrationLoader, progress: Progress) -> dict[str, Any]:
    storage.remove(into)
    into.mkdir(parents=True)
    try:
        with zipfile.ZipFile(source) as archive:
            members = archive.infolist()
            if archive.getinfo(saving.MANIFEST).file_size > MAX_MANIFEST_BYTES:
                raise KeyError
            manifest: dict[str, Any] = json.loads(archive.read(saving.MANIFEST))
            storage.check_version(source, manifest["format"])
            manifest["migrations"] = rows.check_known(loader, map(tuple, manifest["migrations"]))
            needed = {f"database/{name}.jsonl" for name in rows.tables(loader, manifest["migrations"])}
            if not needed <= set(archive.namelist()) or not all(_MEMBER.fullmatch(m.filename) for m in members):
                raise KeyError
            if (size := sum(member.file_size for member in members)) > shutil.disk_usage(into).free:
                raise InputError(
                    f"{source} unpacks to {size / 1e9:.1f} GB, which this disk has no room for. Free some."
                )
            for done, member in enumerate(members):
                progress(done / len(members))
                archive.extract(member, into)  # It checks each file's CRC.
            return {name: manifest[name] for name in ("made", "home", "migrations", "counters", "files", "left_out")}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError):
        raise InputError(f"{source} is no Ictalens backup, or is damaged. Nothing was changed.") from None


def _load(source: Path, unpacked: Path, manifest: dict[str, Any]) -> None:
    rows.start_afresh(manifest["migrations"])
    try:
        with transaction.atomic():
            for name, model in rows.tables(MigrationLoader(connection), manifest["migrations"]).items():
                with (unpacked / "database" / f"{name}.jsonl").open("rb") as file:
                    rows.load(model, file)
            rows.set_counters(manifest["counters"])
    except (IntegrityError, ValidationError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{source} has rows that do not fit together ({type(error).__name__}). Restore another backup; any earlier "
            f"data is in {settings.HOME / home.BACKUPS}."
        ) from None


def _move_in(files: Path, old_home: str) -> None:
    storage.make_durable(files)
    for name in (*home.STORED, "secret_key"):
        storage.remove(settings.HOME / name)
        if (files / name).exists():
            (files / name).chmod(0o700 if name in home.STORED else 0o600)
            (files / name).replace(settings.HOME / name)
    # Uploaded EEG has moved with the data folder, perhaps from another system.
    uploads = old_home.replace("\\", "/") + "/uploads"
    for path in (settings.HOME / "patients").glob("*/patient.json") if old_home else ():
        record = storage.read_record(path)
        for link in record["origin"]["files"]:
            was = PurePosixPath(link["path"].replace("\\", "/"))
            if was.is_relative_to(uploads) and (now := settings.HOME / "uploads" / was.relative_to(uploads)).exists():
                link |= {"path": str(now), "modified": now.stat().st_mtime_ns}
        with storage.atomic(path, durable=True) as draft:
            storage.write_record(draft, record)
