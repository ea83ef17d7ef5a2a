"""This module reads the Bonn recordings (Andrzejak et al. 2001): a folder or zip of text files, one sample a line."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from pipeline.errors import InputError
from pipeline.segments.data import Segments, Values

RATE = 173.61
SAMPLES = 178
PIECES = 23
"""A recording is cut into this many segments, each of `SAMPLES` samples at `RATE` Hz."""
CLASSES = {
    "Z": "healthy, eyes open",
    "O": "healthy, eyes closed",
    "N": "interictal, opposite side",
    "F": "interictal, at the focus",
    "S": "seizure",
}
"""A recording's class is the first letter of its name."""
MOST_FILE_BYTES = 200_000
_SAMPLE_LIMIT = 1e9
"""No EEG comes near this many µV, so a file with such a value is damaged."""
_RECORDING_NAME = re.compile(r"[ZONFS]\d{3}\.TXT")
_ARCHIVE_NAME = re.compile(r"[ZONFS]\.ZIP")


def holds_bonn(path: Path) -> bool:
    """Return whether a path is a zip, or a folder with a file that is named like one of the Bonn recordings'."""
    if path.suffix.lower() == ".zip":
        return True
    return path.is_dir() and any(map(_is_bonn_file, path.rglob("*")))


def _is_bonn_file(path: Path) -> bool:
    name = path.name.upper()
    return bool(_RECORDING_NAME.fullmatch(name) or _ARCHIVE_NAME.fullmatch(name))


def read_bonn(path: Path) -> Segments:
    """Read a folder or zip. Each recording's first 4,094 samples become 23 segments of 178, as in the usual table."""
    recordings = _recordings(path)
    if not recordings:
        raise InputError(f"{path} has no Bonn recording, such as Z001.txt or S001.txt. Give a labelled table instead.")
    letters = [letter for letter in CLASSES if any(name[0] == letter for name in recordings)]
    names = sorted(recordings, key=lambda name: (letters.index(name[0]), name))
    seizure_classes = [letters.index("S")] if "S" in letters else []
    return Segments.of_signals(
        signals=np.concatenate([recordings[name] for name in names]).reshape(-1, 1, SAMPLES),
        channels=[""],  # There is one channel, and it has no name.
        rate=RATE,
        layout="Bonn recordings",
        classes=[CLASSES[letter] for letter in letters],
        labels=np.repeat([letters.index(name[0]) for name in names], PIECES),
        seizure=seizure_classes,
        # The segments of one recording form a group, and `unit` is what a group is called.
        groups=np.repeat(np.arange(len(names)), PIECES),
        unit="recording",
    )


def _recordings(path: Path) -> dict[str, Values]:
    """Return each recording's samples by its name in capitals. A recording may occur twice, if it is the same."""
    files = sorted(filter(_is_bonn_file, path.rglob("*"))) if path.is_dir() else [path]
    recordings: dict[str, Values] = {}
    for file in files:
        for name, content in _contents(file):
            place = str(file) if name == file.name else f"{file}, {name}"
            samples = _samples(place, content)
            first_copy = recordings.setdefault(name.upper(), samples)
            if not np.array_equal(first_copy, samples):
                raise InputError(f"{path} has two different recordings called {name}. Keep one of them.")
    return recordings


def _contents(file: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the bytes of each recording in a text file or zip.

    Reading stops one byte past `MOST_FILE_BYTES`, which shows that a file is too large without loading all of it.
    """
    if file.suffix.lower() != ".zip":
        with file.open("rb") as text:
            yield file.name, text.read(MOST_FILE_BYTES + 1)
        return
    try:
        with zipfile.ZipFile(file) as archive:
            for member in dict.fromkeys(archive.namelist()):
                name = PurePosixPath(member.replace("\\", "/")).name
                if _RECORDING_NAME.fullmatch(name.upper()):
                    with archive.open(member) as packed:
                        yield name, packed.read(MOST_FILE_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is damaged or has a password ({error}). Copy it again, or unpack it.") from None


def _samples(place: str, content: bytes) -> Values:
    """Return the samples of one recording that the segments use. `place` names the file in messages."""
    if len(content) > MOST_FILE_BYTES:
        raise InputError(f"{place} is over {MOST_FILE_BYTES // 1000} kB, so it is no Bonn recording. Remove it.")
    try:
        samples = np.array(content.decode("utf-8-sig").split(), dtype=np.float64)
    except ValueError:
        raise InputError(f"{place} must be UTF-8 text with one number a line. Copy it again.") from None
    if len(samples) < PIECES * SAMPLES:
        raise InputError(f"{place} has {len(samples):,} values, but a Bonn recording has 4,097. Copy it again.")
    is_plausible = np.abs(samples) < _SAMPLE_LIMIT  # This is false for NaN too.
    if not is_plausible.all():
        raise InputError(f"{place} has the value {samples[~is_plausible][0]:g}, which cannot be EEG. Copy it again.")
    return samples[: PIECES * SAMPLES].astype(np.float32)
