"""Labelled segments, whatever they were read or cut from."""

import hashlib
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline import storage
from pipeline.errors import InputError
from pipeline.summaries import counted, summary

Values = NDArray[np.float32]
Rows = NDArray[np.intp]
MOST_CLASSES = 20
MOST_VALUES = 200_000_000
_RECORD = "segments.json"
_ARRAYS = ("features", "labels", "groups", "signals")


@dataclass(frozen=True, eq=False)
class Segments:
    layout: str
    """What they came from, in words."""
    columns: list[str]
    features: Values
    """One row a segment. NaN is missing."""
    classes: list[str]
    labels: Rows
    seizure: list[int]
    """The classes that are seizures. Empty if that is not known."""
    groups: Rows | None = None
    unit: str = ""
    """What a group is, such as a recording."""
    signals: Values | None = None
    """Of the shape (segments, channels, samples), in µV."""
    channels: list[str] = field(default_factory=list)
    rate: float = 0
    simulated: bool = False
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not 2 <= len(self.classes) <= MOST_CLASSES:
            raise InputError(
                f"Classifying takes 2 to {MOST_CLASSES} classes, and these segments have {len(self.classes)}. "
                "Check the labels."
            )

    @classmethod
    def of_signals(cls, signals: Values, channels: list[str], rate: float, **more: Any) -> Self:
        from pipeline.features.segments import segment_features

        columns, features = segment_features(signals, channels, rate)
        return cls(columns=columns, features=features, signals=signals, channels=channels, rate=rate, **more)

    def __repr__(self) -> str:
        facts = [counted(len(self), "segment"), f"{len(self.classes)} classes", counted(len(self.columns), "feature")]
        if self.simulated:
            facts.append("simulated")
        return summary(self, self.layout, *facts)

    def __len__(self) -> int:
        return len(self.labels)

    def target(self, task: str) -> tuple[list[str], Rows]:
        """The task's classes, and each segment's."""
        if task == "all":
            return self.classes, self.labels
        if not 0 < len(self.seizure) < len(self.classes):
            raise InputError(
                f"Seizure against the rest needs both kinds of class, and these are: {', '.join(self.classes)}. "
                "Name the seizure classes with --seizure."
            )
        return ["no seizure", "seizure"], np.isin(self.labels, self.seizure).astype(np.intp)

    def _record(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in _ARRAYS}

    @cached_property
    def checksum(self) -> str:
        arrays = (self.features if self.signals is None else self.signals, self.labels, self.groups)
        sums = [hashlib.sha256(np.ascontiguousarray(a).data).hexdigest() for a in arrays if a is not None]
        return storage.checksum(sums, self._record() | {"warnings": []})

    def save(self, folder: Path) -> None:
        with storage.new_folder(folder) as draft:
            storage.write_record(draft / _RECORD, self._record())
            for name in _ARRAYS:
                if (array := getattr(self, name)) is not None:
                    np.save(draft / f"{name}.npy", array)

    @classmethod
    def open(cls, folder: Path) -> Self:
        arrays = {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}
        return cls(**storage.read_record(folder / _RECORD), **arrays)
