"""`Segments` holds labelled segments, whatever they were read or cut from."""

import hashlib
from dataclasses import dataclass, field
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
PHASES = ["normal", "pre-seizure", "seizure", "post-seizure"]
MOST_CLASSES = 20
MOST_VALUES = 200_000_000
_RECORD = "segments.json"
_ARRAYS = ("features", "labels", "groups", "signals")


@dataclass(frozen=True, eq=False)
class Segments:
    """Segments are short stretches of EEG, each with a class, features and perhaps its signal.

    Attributes:
        layout: What the segments came from, in words.
        columns: The names of the features.
        features: The features, of the shape (segments, columns), with NaN where a value is missing.
        classes: The names of the classes.
        labels: Each segment's class, as a position in `classes`.
        seizure: The positions of the classes that are seizures. It is empty if that is not known.
        groups: The number of each segment's group, if that is known. A grouped split keeps a group in one fold.
        unit: What a group is, such as a recording or a patient.
        signals: The EEG in µV, of the shape (segments, channels, samples), if the segments have it.
        channels: The names of the signals' channels.
        rate: The signals' sampling rate in Hz.
        simulated: Whether the EEG was simulated.
        warnings: What the user should know about how the segments were read.
    """

    layout: str
    columns: list[str]
    features: Values
    classes: list[str]
    labels: Rows
    seizure: list[int]
    groups: Rows | None = None
    unit: str = ""
    signals: Values | None = None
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
        """Make segments from their signals, and compute their features. `more` sets the remaining fields."""
        from pipeline.features.segments import segment_features  # It loads the compiled kernels.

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
        """Return the classes of a task, `all` or `binary`, and each segment's position among them."""
        if task == "all":
            return self.classes, self.labels
        if not 0 < len(self.seizure) < len(self.classes):
            raise InputError(
                f"Seizure against the rest needs both kinds of class, and these are: {', '.join(self.classes)}. "
                "Name the seizure classes with --seizure."
            )
        return ["no seizure", "seizure"], np.isin(self.labels, self.seizure).astype(np.intp)

    def _record(self) -> dict[str, Any]:
        """Return every field that is not an array."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__ if name not in _ARRAYS}

    @cached_property
    def checksum(self) -> str:
        """The checksum identifies the segments by their content. It covers neither warnings nor computed features."""
        content = self.features if self.signals is None else self.signals
        arrays = [array for array in (content, self.labels, self.groups) if array is not None]
        checksums = [hashlib.sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays]
        return storage.checksum(checksums, self._record() | {"warnings": []})

    def save(self, folder: Path) -> None:
        """Write the segments to a new folder, which appears only when it is complete."""
        with storage.new_folder(folder) as draft:
            storage.write_record(draft / _RECORD, self._record())
            for name in _ARRAYS:
                array = getattr(self, name)
                if array is not None:
                    np.save(draft / f"{name}.npy", array)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open what `save` wrote. The arrays stay on the disk until they are read."""
        arrays = {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}
        return cls(**storage.read_record(folder / _RECORD), **arrays)
