"""A patient's features and history, before and after they are stored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline import storage
from pipeline.features import store
from pipeline.features.catalogue import Column
from pipeline.progress import Progress, silent
from pipeline.timeline import History, Timeline

if TYPE_CHECKING:
    from pipeline.features.extraction import Extraction

_RECORD, _FEATURES = "patient.json", "features.parquet"


@dataclass(frozen=True, eq=False)
class Source:
    """Checked input whose features may still have to be computed."""

    timeline: Timeline
    columns: Sequence[str]
    blocks: Callable[[Progress], Iterable[NDArray[np.float32]]]
    origin: dict[str, Any]
    """Where the data is from: linked files with their checksums, or a simulation's recipe."""
    warnings: list[str]

    @classmethod
    def of_eeg(cls, extraction: "Extraction", history: History, origin: dict[str, Any], warnings: list[str]) -> Self:
        timeline = Timeline(extraction.times, extraction.settings.window_seconds, history)
        return cls(timeline, extraction.columns, extraction.blocks, origin, warnings)

    @property
    def checksum(self) -> str:
        """The same for the same content and settings, wherever the files lie."""
        files = sorted(file["sha256"] for file in self.origin.get("files", ()))
        timeline = self.timeline
        content = self.origin | {"files": files}
        return storage.checksum(content, self.columns, str(timeline.start), timeline.history.to_json())

    def store(self, folder: Path, progress: Progress = silent) -> "Patient":
        """Compute the features into a new folder, which appears only when it is complete."""
        with storage.new_folder(folder) as draft:
            store.write_features(draft / _FEATURES, self.timeline.times, self.columns, self.blocks(progress))
            record = {
                "window_seconds": self.timeline.window_seconds,
                "history": self.timeline.history.to_json(),
                "columns": self.columns,
                "origin": self.origin,
                "checksum": self.checksum,
            }
            storage.write_record(draft / _RECORD, record)
        return Patient.open(folder)


@dataclass(frozen=True, eq=False)
class Patient:
    """A stored patient. Features are read from disk when they are asked for."""

    folder: Path
    timeline: Timeline
    columns: tuple[str, ...]
    origin: dict[str, Any]
    checksum: str

    @classmethod
    def open(cls, folder: Path) -> Self:
        record = storage.read_record(folder / _RECORD)
        history = History.from_json(record["history"])
        timeline = Timeline(store.read_times(folder / _FEATURES), record["window_seconds"], history)
        return cls(folder, timeline, tuple(record["columns"]), record["origin"], record["checksum"])

    @property
    def channels(self) -> list[str]:
        return [channel for channel in dict.fromkeys(Column.parse(c).channel for c in self.columns) if channel]

    def features(self, columns: Sequence[str] | None = None, rows: slice = slice(None)) -> NDArray[np.float32]:
        """One row a window and one column a feature. NaN is missing."""
        return store.read_features(self.folder / _FEATURES, self.columns if columns is None else columns, rows)
