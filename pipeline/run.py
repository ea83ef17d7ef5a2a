"""A run: one model's output over one patient's test period. It never changes once it is made."""

from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipeline import storage
from pipeline.clock import Time, iso, to_time
from pipeline.outcomes import Outcomes, judge
from pipeline.periods import Periods
from pipeline.predictors.linear import LinearModel
from pipeline.predictors.protocol import Trial
from pipeline.settings import Settings
from pipeline.timeline import History, Timeline

_RECORD, _WINDOWS = "run.json", "windows.npz"


@cache
def library_versions() -> dict[str, str]:
    wanted = {"ictalens", "numpy", "scipy", "numba", "scikit-learn", "pandas"}
    return {name: found.version for name in sorted(wanted) for found in metadata.distributions(name=name)}


@dataclass(frozen=True, eq=False)
class Run:
    timeline: Timeline
    """The test windows, with the patient's whole history."""
    settings: Settings
    sop_minutes: float
    firing_power: NDArray[np.float64]
    alarm: NDArray[np.bool_]
    training_onsets: tuple[Time, ...] = ()
    data_checksum: str = ""
    model: LinearModel | None = None
    """None for imported output, which also has no `inputs` and no `search`."""
    inputs: NDArray[np.float32] | None = None
    """The model's features in each test window."""
    search: tuple[Trial, ...] = ()
    versions: dict[str, str] = field(default_factory=library_versions)

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.timeline, self.settings, self.sop_minutes)

    @cached_property
    def outcomes(self) -> Outcomes:
        return judge(self.periods, self.alarm)

    def save(self, folder: Path) -> None:
        record = {
            "window_seconds": self.timeline.window_seconds,
            "history": self.timeline.history.to_json(),
            "settings": asdict(self.settings),
            "sop_minutes": self.sop_minutes,
            "training_onsets": [iso(onset) for onset in self.training_onsets],
            "data_checksum": self.data_checksum,
            "model": self.model.to_json() if self.model else None,
            "search": [asdict(trial) for trial in self.search],
            "versions": self.versions,
        }
        with storage.new_folder(folder) as draft:
            storage.write_record(draft / _RECORD, record)
            np.savez(
                draft / _WINDOWS,
                time=self.timeline.times,
                firing_power=self.firing_power,
                alarm=self.alarm,
                inputs=np.empty(0) if self.inputs is None else self.inputs,
            )

    @classmethod
    def open(cls, folder: Path) -> Self:
        record = storage.read_record(folder / _RECORD)
        with np.load(folder / _WINDOWS, allow_pickle=False) as windows:
            return cls(
                timeline=Timeline(windows["time"], record["window_seconds"], History.from_json(record["history"])),
                settings=Settings.from_json(record["settings"]),
                sop_minutes=record["sop_minutes"],
                firing_power=windows["firing_power"],
                alarm=windows["alarm"],
                training_onsets=tuple(map(to_time, record["training_onsets"])),
                data_checksum=record["data_checksum"],
                model=LinearModel.from_json(record["model"]) if record["model"] else None,
                inputs=windows["inputs"] if record["model"] else None,
                search=tuple(Trial(**trial) for trial in record["search"]),
                versions=record["versions"],
            )
