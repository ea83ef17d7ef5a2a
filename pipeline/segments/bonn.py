"""The Bonn recordings (Andrzejak et al. 2001): a folder or zip of text files, one sample a line."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from pipeline.errors import InputError
from pipeline.segments.data import Segments, Values

RATE, SAMPLES, PIECES = 173.61, 178, 23
CLASSES = {
    "Z": "healthy, eyes open",
    "O": "healthy, eyes closed",
    "N": "interictal, opposite side",
    "F": "interictal, at the focus",
    "S": "seizure",
}
MOST_FILE_BYTES = 200_000
_NAME = re.compile(r"[ZONFS]\d{3}\.TXT")


def holds_bonn(path: Path) -> bool:
    return path.suffix.lower() == ".zip" or (path.is_dir() and any(map(_is_part, path.rglob("*"))))


def _is_part(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name.upper()) or re.fullmatch(r"[ZONFS]\.ZIP", path.name.upper()))


def read_bonn(path: Path) -> Segments:
    """Each recording's first 4,094 samples become 23 segments of 178, as in the usual table."""
    recordings: dict[str, Values] = {}
    for file in sorted(filter(_is_part, path.rglob("*"))) if path.is_dir() else [path]:
        for name, content in _contents(file):
            samples = _samples(f"{file}, {name}" if name != file.name else str(file), content)
            if not np.array_equal(recordings.setdefault(name.upper(), samples), samples):
                raise InputError(f"{path} has two different recordings called {name}. Keep one of them.")
    if not recordings:
        raise InputError(f"{path} has no Bonn recording, such as Z001.txt or S001.txt. Give a labelled table instead.")
    letters = [letter for letter in CLASSES if any(name[0] == letter for name in recordings)]
    names = sorted(recordings, key=lambda name: (letters.index(name[0]), name))
    return Segments.of_signals(
        np.concatenate([recordings[name] for name in names]).reshape(-1, 1, SAMPLES),
        [""],
        RATE,
        layout="Bonn recordings",
        classes=[CLASSES[letter] for letter in letters],
        labels=np.repeat([letters.index(name[0]) for name in names], PIECES),
        seizure=[letters.index("S")] if "S" in letters else [],
        groups=np.repeat(np.arange(len(names)), PIECES),
        unit="recording",
    )


def _contents(file: Path) -> Iterator[tuple[str, bytes]]:
    """No more of a file is read than shows it to be too long."""
    if file.suffix.lower() != ".zip":
        with file.open("rb") as text:
            yield file.name, text.read(MOST_FILE_BYTES + 1)
        return
    try:
        with zipfile.ZipFile(file) as archive:
            for member in dict.fromkeys(archive.namelist()):
                name = PurePosixPath(member.replace("\\", "/")).name
                if _NAME.fullmatch(name.upper()):
                    with archive.open(member) as packed:
                        yield name, packed.read(MOST_FILE_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is damaged or has a password ({error}). Copy it again, or unpack it.") from None


def _samples(place: str, content: bytes) -> Values:
    if len(content) > MOST_FILE_BYTES:
        raise InputError(f"{place} is over {MOST_FILE_BYTES // 1000} kB, so it is no Bonn recording. Remove it.")
    try:
        samples = np.array(content.decode("utf-8-sig").split(), dtype=np.float64)
    except ValueError:
        raise InputError(f"{place} must be UTF-8 text with one number a line. Copy it again.") from None
    if len(samples) < PIECES * SAMPLES or not (np.abs(samples) < 1e9).all():
        raise InputError(f"{place} has {len(samples)} values, where 4,097 plain numbers are due. Copy it again.")
    return samples[: PIECES * SAMPLES].astype(np.float32)
