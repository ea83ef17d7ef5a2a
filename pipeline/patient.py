"""A `Source` is a patient's checked input, and a `Patient` is that input once its features are stored."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from pipeline import storage
from pipeline.clock import Time
from pipeline.errors import InputError
from pipeline.features import store
from pipeline.features.catalogue import Column
from pipeline.origin import LinkedFile, Origin
from pipeline.progress import Progress, silent
from pipeline.summaries import counted, summary
from pipeline.timeline import History, Timeline

if TYPE_CHECKING:
    from pipeline.features.extraction import Extraction
    from pipeline.raw import RawEeg

_RECORD = "patient.json"
_TIMES = "times.npy"
_CHECKSUM_THREADS = 4


@dataclass(frozen=True, eq=False)
class Source:
    """A source is a patient's checked input, whose features may still have to be computed."""

    timeline: Timeline
    columns: Sequence[str]
    pieces: Callable[[store.Checkpoint], Iterable[store.Piece]]
    """A function that yields the feature table in pieces, from a checkpoint on."""
    origin: Origin
    """Its `files` and `layout` are filled in when the patient is stored."""
    files: Sequence[Path] = ()
    warnings: list[str] = field(default_factory=list)
    layout: str = "patient folder"
    """How the input was organised, in words."""

    def __repr__(self) -> str:
        return summary(self, self.layout, *_size_in_words(self))

    @classmethod
    def of_eeg(cls, extraction: "Extraction", history: History, origin: Origin, **more: Any) -> Self:
        """Return the source whose features `extraction` computes. `more` sets any of the remaining fields."""
        timeline = Timeline(extraction.times, extraction.settings.window_seconds, history)
        return cls(timeline, extraction.columns, extraction.pieces, origin, **more)

    @cached_property
    def links(self) -> tuple[LinkedFile, ...]:
        """The links say where the raw files are, with their checksums."""
        with ThreadPoolExecutor(_CHECKSUM_THREADS) as pool:
            checksums = pool.map(storage.file_checksum, self.files)
            return tuple(
                LinkedFile(str(path.resolve()), checksum, path.stat().st_mtime_ns)
                for path, checksum in zip(self.files, checksums, strict=True)
            )

    @cached_property
    def features_checksum(self) -> str:
        """The features' checksum is the same for the same signals and settings, wherever the files lie."""
        files = [link.sha256 for link in self.links]
        times = self.timeline.times.tobytes().hex()
        return storage.checksum(self.origin.deciding_features(), files, self.columns, times)

    @property
    def checksum(self) -> str:
        """The patient's checksum covers the features and the history."""
        return storage.checksum(self.features_checksum, self.timeline.history.to_json())

    def store(self, folder: Path, progress: Progress = silent, *, like: "Patient | None" = None) -> "Patient":
        """Compute the features into a new folder, which appears only when it is complete.

        An interrupted call leaves its work beside the folder, and the next call resumes it.

        Args:
            folder: Where to store the patient. It must be absent or empty.
            progress: Receives the finished share of the work.
            like: A stored patient. If it has the same features, its files are shared and nothing is computed.

        Returns:
            The stored patient.

        Raises:
            InputError: If the folder is in use, or the input turns out to be damaged.
        """
        storage.make_way(folder)
        work = folder.with_name(f".{self.features_checksum[:32]}.partial")
        work.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(work.with_suffix(".lock")):
            work.mkdir(exist_ok=True)
            try:
                if like and like.features_checksum == self.features_checksum:
                    store.share_parts(like.folder, work)
                pieces = self.pieces(store.checkpoint_of(work))
                store.write_parts(work, store.reporting(pieces, len(self.timeline.times), progress))
            except InputError:
                shutil.rmtree(work)
                raise
            self._describe(work)
            storage.make_durable(work)
            work.replace(folder)
        with suppress(OSError):
            work.with_suffix(".lock").unlink()
        return Patient.open(folder)

    def _describe(self, folder: Path) -> None:
        """Write the windows' times and the patient's record beside the features in `folder`."""
        origin = replace(self.origin, files=self.links, layout=self.layout)
        patient = Patient(folder, self.timeline, tuple(self.columns), origin, self.checksum, self.features_checksum)
        record = {
            "columns": patient.columns,
            "origin": origin.to_json(),
            "checksum": self.checksum,
            "features_checksum": self.features_checksum,
            "window_seconds": self.timeline.window_seconds,
            "history": _with_sleep(patient).to_json(),
        }
        np.save(folder / _TIMES, self.timeline.times)
        storage.write_record(folder / _RECORD, record)


def _size_in_words(patient: "Source | Patient") -> list[str]:
    facts = [
        f"{patient.timeline.hours:.1f} h",
        counted(len(patient.columns), "feature"),
        counted(len(patient.timeline.history.seizures), "seizure"),
    ]
    if patient.origin.simulated:
        facts.append("simulated")
    return facts


def _with_sleep(patient: "Patient") -> History:
    """Return the patient's history, with sleep estimated if none was given and the band powers are there."""
    from pipeline import sleep  # It loads pandas.

    history = patient.timeline.history
    available = set(patient.columns)
    columns = []
    for channel in patient.channels:
        band_powers = [f"{channel}__power_{band}" for band in sleep.BANDS]
        if available.issuperset(band_powers):
            columns += band_powers
    if history.vigilance or not columns:
        return history
    power = patient.features(columns).reshape(len(patient.timeline.times), -1, len(sleep.BANDS))
    return replace(history, vigilance=sleep.estimate(patient.timeline, power), vigilance_estimated=True)


@dataclass(frozen=True, eq=False)
class Patient:
    """A stored patient has a timeline in memory, and features that are read from disk when they are asked for."""

    folder: Path
    timeline: Timeline
    columns: tuple[str, ...]
    origin: Origin
    checksum: str
    features_checksum: str

    def __repr__(self) -> str:
        return summary(self, self.folder.name, *_size_in_words(self))

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open the patient that `Source.store` wrote to `folder`."""
        record = storage.read_record(folder / _RECORD)
        timeline = Timeline(np.load(folder / _TIMES), record["window_seconds"], History.from_json(record["history"]))
        columns = tuple(record["columns"])
        origin = Origin.from_json(record["origin"])
        return cls(folder, timeline, columns, origin, record["checksum"], record["features_checksum"])

    @cached_property
    def channels(self) -> list[str]:
        """The channels are those that the columns name, in the columns' order."""
        channels = dict.fromkeys(Column.parse(name).channel for name in self.columns)
        return [channel for channel in channels if channel]

    def features(self, columns: Sequence[str] | None = None, rows: slice = slice(None)) -> NDArray[np.float32]:
        """Read features from disk.

        Args:
            columns: The names of the features, such as `T7__power_theta`. By default, all are read.
            rows: Consecutive windows of the timeline. By default, all are read.

        Returns:
            An array of the shape (windows, columns), with NaN where a value is missing.
        """
        if columns is None:
            columns = self.columns
        position_of = {name: position for position, name in enumerate(self.columns)}
        positions = [position_of[name] for name in columns]
        windows = range(len(self.timeline.times))[rows]
        return store.read_parts(self.folder, "features", positions, windows, np.float32)

    def until(self, time: Time) -> Self:
        """Return the patient as if nothing had been recorded after `time`."""
        return replace(self, timeline=self.timeline.until(time))

    def rows_of(self, timeline: Timeline) -> slice:
        """Return the patient's rows that `timeline`, such as a run's test period, covers."""
        first = int(np.searchsorted(self.timeline.times, timeline.times[0]))
        return slice(first, first + len(timeline.times))

    @property
    def has_eeg(self) -> bool:
        return self.origin.has_eeg

    def eeg(self, verify: bool = False) -> "RawEeg":
        """Open the raw EEG, whose windows are the rows of the patient's timeline.

        Args:
            verify: Whether to check every file against its checksum, and not only those modified since the import.

        Raises:
            InputError: If the patient has no raw EEG, or its files have moved or changed.
        """
        from pipeline.raw import open_raw  # It loads the compiled kernels.

        if not self.has_eeg:
            raise InputError("This patient was not imported from EDF or BDF files, so there is no raw EEG to read.")
        return open_raw(self.origin, verify)

    def relink(self, source: Source) -> None:
        """Record where the raw files have moved to. `source` must be the same data, read from their new place."""
        assert source.features_checksum == self.features_checksum
        if source.links != self.origin.files:
            record = storage.read_record(self.folder / _RECORD)
            record["origin"]["files"] = [asdict(link) for link in source.links]
            with storage.atomic(self.folder / _RECORD, durable=True) as draft:
                storage.write_record(draft, record)

    def flags(self) -> NDArray[np.uint8] | None:
        """Read the signal's `Flag` bits, of the shape (windows, channels). An imported feature table has none."""
        if not self.origin.has_flags:
            return None
        channels = range(len(self.channels))
        windows = range(len(self.timeline.times))
        return store.read_parts(self.folder, "flags", channels, windows, np.uint8)
