"""The backups that a migration and `restore --replace` leave in the data folder, and which of them an erasure takes."""

import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import models

from studyapp import home
from studyapp.core.backups import drafts, rows


def holding(study_id: int, holds_erased_words: Callable[[str], bool], audio_keys: Collection[str] = ()) -> list[Path]:
    """Find the automatic backups that would bring erased words or audio back.

    A backup of another data folder, which `restore --replace` leaves, may be the only copy of that data. It is listed
    only on the same evidence as any other: its study of this number has the words, or it has the audio.
    An unreadable backup is always listed, since it cannot be restored and the words may still be dug out of it.

    Args:
        study_id: The study whose rows are searched.
        holds_erased_words: Called with each text in those rows, including the texts nested in JSON values.
        audio_keys: The keys of the erased recordings, in hexadecimal.

    Returns:
        The backups' paths, in the order of their names.
    """
    audio = {f"files/audio/{key}" for key in audio_keys}
    return [path for path in _automatic_backups() if _holds(path, study_id, holds_erased_words, audio)]


def forget(paths: Iterable[Path]) -> None:
    """Delete these automatic backups, and any draft that a killed backup or restore left behind."""
    for path in set(paths).intersection(_automatic_backups()):
        path.unlink(missing_ok=True)
    drafts.remove_abandoned()


def _automatic_backups() -> list[Path]:
    return sorted((settings.HOME / home.BACKUPS).glob("before-*.zip"))


def _holds(path: Path, study_id: int, holds_erased_words: Callable[[str], bool], audio: set[str]) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            if audio.intersection(archive.namelist()):
                return True
            texts = set(_texts_of_study(archive, study_id))
    except (OSError, *rows.DAMAGE):
        return True
    # Outside the `try`, so that a fault in the caller's test does not condemn a sound backup.
    return any(map(holds_erased_words, texts))


def _texts_of_study(archive: zipfile.ZipFile, study_id: int) -> Iterator[str]:
    for name in archive.namelist():
        if not name.startswith("database/"):
            continue
        binary = _binary_columns(Path(name).stem)
        with archive.open(name) as file:
            for row in rows.read(file):
                if row.get("study_id") == study_id:
                    yield from _texts_in([value for column, value in row.items() if column not in binary])


def _binary_columns(table: str) -> set[str]:
    """The columns of a table that are saved as base 64, in which a short name would turn up by chance."""
    fields = (field for model in apps.get_models() if model._meta.db_table == table for field in model._meta.fields)
    return {field.attname for field in fields if isinstance(field, models.BinaryField)}


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item)
