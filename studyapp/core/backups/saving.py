"""Writing a backup, while the server and its workers carry on."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from pipeline import storage
from pipeline.errors import InputError
from pipeline.progress import Progress, silent
from studyapp import home
from studyapp.core.backups import drafts, rows

MANIFEST = "ictalens-backup.json"


def stored_files(folders: tuple[str, ...] = home.STORED) -> Iterator[Path]:
    """Without drafts, whose names begin with a dot."""

    def under(folder: Path) -> Iterator[Path]:
        with suppress(FileNotFoundError):
            for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
                yield from under(path) if path.is_dir() else [path]

    for name in folders:
        yield from under(settings.HOME / name)


def linked_files() -> list[str]:
    """The EEG that patients refer to outside the stored folders."""
    origins = (storage.read_record(path)["origin"] for path in (settings.HOME / "patients").glob("[!.]*/patient.json"))
    paths = {Path(link["path"]) for origin in origins if origin["kind"] == "eeg" for link in origin["files"]}
    return sorted(str(path) for path in paths if not path.is_relative_to(settings.HOME / "uploads"))


def back_up(target: Path, progress: Progress = silent, *, files: bool = True) -> dict[str, Any]:
    """Rows are saved before files. A folder is complete before its row exists, so every saved row has its folder."""
    if (
        target.exists()
        and target.stat().st_size
        and not (zipfile.is_zipfile(target) and zipfile.Path(target, MANIFEST).exists())
    ):
        raise InputError(f"{target} exists and is no backup. Choose another name.")
    if any(target.resolve().is_relative_to(settings.HOME / name) for name in home.STORED):
        raise InputError(f"{target} is among the files to back up. Choose a place outside the data folder.")
    home.secret_key(settings.HOME)
    with drafts.draft_of(target) as draft:
        while not (manifest := _write(draft, progress, files)):
            progress(0)
    return manifest


def _write(path: Path, progress: Progress, files: bool) -> dict[str, Any] | None:
    """None if audio was deleted meanwhile, since the saved rows would then refer to it."""
    audio = list(stored_files(("audio",)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        with rows.snapshot():
            loader = MigrationLoader(connection)
            migrations = rows.applied(loader)
            tables = rows.tables(loader, migrations)
            for name, model in tables.items():
                with archive.open(f"database/{name}.jsonl", "w", force_zip64=True) as file:
                    rows.dump(model, file)
            counters = rows.counters(tables)
        audio = list(dict.fromkeys([*audio, *stored_files(("audio",))]))
        others = [*stored_files(tuple(name for name in home.STORED if name != "audio")), settings.HOME / "secret_key"]
        wanted = [*audio, *others] if files else []
        for done, file_path in enumerate(wanted):
            progress(done / len(wanted))
            try:
                large = (
                    file_path.stat().st_size > 2**20
                )  # Such files are measurements and audio, which hardly compress.
                name = f"files/{file_path.relative_to(settings.HOME).as_posix()}"
                archive.write(file_path, name, zipfile.ZIP_STORED if large else None)
            except FileNotFoundError:
                if file_path in audio:
                    return None
        manifest = {
            "format": storage.FORMAT_VERSION,
            "made": datetime.now(UTC).isoformat(timespec="seconds"),
            "home": str(settings.HOME) * any((settings.HOME / "uploads").glob("*")),
            "migrations": migrations,
            "counters": counters,
            "files": files,
            "left_out": linked_files(),
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def automatic(reason: str, *, files: bool) -> Path:
    target = settings.HOME / home.BACKUPS / f"before-{reason}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}.zip"
    back_up(target, files=files)
    return Path(target)
