"""A run is one model's output over one patient's test period. It never changes once it is made."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline import storage
from pipeline.clock import Time, iso, to_time
from pipeline.forecast import Forecast, circadian_warning
from pipeline.outcomes import Outcomes, judge
from pipeline.periods import Periods
from pipeline.predictors import predictor_that_saved
from pipeline.predictors.protocol import Model, Predictor, Trial
from pipeline.settings import Settings
from pipeline.summaries import counted, summary
from pipeline.timeline import History, Timeline

_RECORD = "run.json"
_WINDOWS = "windows.npz"
_ARRAYS = ("firing_power", "alarm", "votes", "inputs")


@dataclass(frozen=True, eq=False)
class Run:
    """A run holds the Firing Power and alarms of a test period, with what made them. Arrays have one row a window."""

    timeline: Timeline
    """The test windows, with the patient's whole history."""
    settings: Settings
    sop_minutes: float
    """The seizure occurrence period (SOP), which is the length of the preictal period."""
    firing_power: NDArray[np.float64]
    alarm: NDArray[np.bool_]
    training_onsets: tuple[Time, ...] = ()
    data_checksum: str = ""
    votes: NDArray[np.bool_] | None = None
    """Whether each member (in columns) calls each window preictal. Imported output has no votes and no model."""
    model: Model | None = None
    inputs: NDArray[np.float32] | None = None
    """The model's features in each test window."""
    chosen: Trial | None = None
    """The point of the search that won."""
    search: tuple[Trial, ...] = ()
    """Every point that the search tried."""
    versions: dict[str, str] = field(default_factory=storage.library_versions)
    predictor: Predictor | str | None = None
    """What trained the model, as a registered key or the caller's own function. Retrains use it again."""

    def __repr__(self) -> str:
        if isinstance(self.predictor, str):
            model = self.predictor
        elif self.predictor is None:
            model = "no stored model"
        else:
            model = "your own model"
        return summary(
            self,
            model,
            f"SOP {self.sop_minutes:g} min",
            f"{self.timeline.hours:.1f} h tested",
            counted(len(self.periods.targets), "test seizure"),
            counted(int(self.alarm.sum()), "alarm"),
        )

    @cached_property
    def periods(self) -> Periods:
        """The periods label each test window as preictal, interictal or excluded."""
        return Periods(self.timeline, self.settings, self.sop_minutes)

    @cached_property
    def outcomes(self) -> Outcomes:
        """The outcomes say which alarms were true, and which test seizures were predicted."""
        return judge(self.periods, self.alarm)

    @cached_property
    def forecast(self) -> Forecast:
        """The forecast treats any Firing Power above the threshold as a warning."""
        return Forecast.of(self.periods, self.firing_power > self.settings.threshold)

    @cached_property
    def circadian(self) -> Forecast | None:
        """The circadian forecast knows only the training seizures' times of day. It is None if those are unknown."""
        if not self.training_onsets:
            return None
        return Forecast.of(self.periods, circadian_warning(self.timeline.times, self.training_onsets))

    def until(self, time: Time) -> Self:
        """Return the run as if nothing had been recorded after `time`."""
        timeline = self.timeline.until(time)
        return self._part(timeline, slice(len(timeline.times)))

    def after(self, time: Time) -> Self:
        """Return the run as if its test period began after `time`."""
        rows = slice(int(np.searchsorted(self.timeline.times, time, "right")), None)
        return self._part(self.timeline.part(rows), rows)

    def _arrays(self) -> dict[str, Any]:
        """Return the arrays with one row a window that this run has, by the name of their field."""
        return {name: getattr(self, name) for name in _ARRAYS if getattr(self, name) is not None}

    def _part(self, timeline: Timeline, rows: slice) -> Self:
        arrays = {name: array[rows] for name, array in self._arrays().items()}
        return replace(self, timeline=timeline, **arrays)

    def save(self, folder: Path) -> None:
        """Write the run and its model to a new folder, which appears only when it is complete."""
        with storage.new_folder(folder) as draft:
            record = {
                "window_seconds": self.timeline.window_seconds,
                "history": self.timeline.history.to_json(),
                "settings": asdict(self.settings),
                "sop_minutes": self.sop_minutes,
                "training_onsets": [iso(onset) for onset in self.training_onsets],
                "data_checksum": self.data_checksum,
                "model": self.model.save(draft) if self.model else None,
                "chosen": asdict(self.chosen) if self.chosen else None,
                "search": [asdict(trial) for trial in self.search],
                "versions": self.versions,
            }
            storage.write_record(draft / _RECORD, record)
            np.savez(draft / _WINDOWS, time=self.timeline.times, **self._arrays())

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open the run that `save` wrote to `folder`."""
        record = storage.read_record(folder / _RECORD)
        chosen = Trial(**record["chosen"]) if record["chosen"] else None
        model = None
        predictor = None
        if record["model"]:
            searched_c = chosen is not None and chosen.c is not None
            kind = predictor_that_saved(record["model"]["kind"], searched_c)
            model = kind.open_model(record["model"], folder)
            predictor = kind.key
        with np.load(folder / _WINDOWS, allow_pickle=False) as windows:
            return cls(
                timeline=Timeline(windows["time"], record["window_seconds"], History.from_json(record["history"])),
                settings=Settings.from_json(record["settings"]),
                sop_minutes=record["sop_minutes"],
                training_onsets=tuple(map(to_time, record["training_onsets"])),
                data_checksum=record["data_checksum"],
                model=model,
                chosen=chosen,
                search=tuple(Trial(**trial) for trial in record["search"]),
                versions=record["versions"],
                predictor=predictor,
                **{name: windows[name] for name in _ARRAYS if name in windows},
            )
