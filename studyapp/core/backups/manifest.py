"""What a backup says about itself."""

import hashlib
import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from django.conf import settings

from pipeline import storage
from studyapp import home
from studyapp.core.backups.rows import Migration

NAME = "ictalens-backup.json"
_MAX_BYTES = 2**26


@dataclass(frozen=True)
class Manifest:
    """The description that is saved in each backup."""

    made: str
    """When the backup was made, in ISO 8601."""
    home: str
    """Where the data folder was, if it had uploads. Version 0.2.0 needs this to restore the backup."""
    migrations: list[Migration]
    counters: dict[str, int]
    """The last ID that each table gave out."""
    files: bool
    """Whether the backup has the stored files and the secret key, or the database alone."""
    left_out: list[str]
    """The linked EEG files, which no backup holds."""
    installation: str | None
    """The `installation_mark` of the data folder. Version 0.2.0 wrote none."""

    @classmethod
    def read(cls, archive: zipfile.ZipFile, source: Path) -> Self:
        """Read a backup's manifest. A damaged one raises `KeyError`, `TypeError` or `ValueError`."""
        if archive.getinfo(NAME).file_size > _MAX_BYTES:
            raise ValueError("The manifest is too large.")
        saved = json.loads(archive.read(NAME))
        storage.check_version(source, saved["format"])
        return cls(
            made=saved["made"],
            home=saved["home"],
            migrations=[(app, name) for app, name in saved["migrations"]],
            counters=saved["counters"],
            files=saved["files"],
            left_out=saved["left_out"],
            installation=saved.get("installation"),
        )

    def write(self, archive: zipfile.ZipFile) -> None:
        """Add the manifest to a backup."""
        archive.writestr(NAME, json.dumps({"format": storage.FORMAT_VERSION} | asdict(self), indent=1))


def installation_mark() -> str:
    """Return what tells this data folder from others, wherever it is moved or restored: a digest of its key."""
    return hashlib.sha256(f"ictalens installation {home.secret_key(settings.HOME)}".encode()).hexdigest()
