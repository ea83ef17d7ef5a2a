"""A patient and a set of labelled segments, as results. These are what models are trained on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import pipeline.patient
import pipeline.segments.data
from analysis.notebook.arguments import as_tuple
from analysis.notebook.charts import CountChart
from analysis.notebook.result import Result
from explanations import kinds
from explanations.overview import patient_timeline
from pipeline.errors import InputError
from pipeline.settings import Settings
from pipeline.summaries import counted

_EXAMPLES_LISTED = 12


class Patient(Result):
    """One patient's features and seizures. `data` is the stored `pipeline.patient.Patient`."""

    def __init__(self, name: str, data: pipeline.patient.Patient, warnings: Sequence[str] = ()) -> None:
        self.name = name
        self.data = data
        self.simulated = data.origin.simulated
        self._warnings = list(warnings)

    @property
    def headline(self) -> str:
        timeline = self.data.timeline
        seizures = counted(len(timeline.history.seizures), "seizure")
        features = counted(len(self.data.columns), "feature")
        return f"{self.name}, {timeline.hours:,.1f} h with {seizures} and {features}"

    @property
    def notes(self) -> list[str]:
        """What was noticed while reading, and anything that stands in the way of training with the default settings."""
        obstacle = patient_timeline.overview(self.data.timeline, Settings()).obstacle
        return [*self._warnings, obstacle] if obstacle else list(self._warnings)

    def to_frame(self, columns: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Return all features, or these columns, with one row for each window, indexed by the time at which it ends."""
        wanted = self.data.columns if columns is None else as_tuple(columns)
        for name in wanted:
            if name not in self.data.columns:
                examples = ", ".join(self.data.columns[:_EXAMPLES_LISTED])
                raise InputError(f"There is no feature called “{name}”. `data.columns` lists them, such as {examples}.")
        times = pd.Index(self.data.timeline.times, name="time")
        return pd.DataFrame(self.data.features(wanted), index=times, columns=list(wanted), copy=False)

    def _drawing(self) -> kinds.Explanation:
        return patient_timeline.explain(self.data.timeline, Settings(), self.data.flags())


class Segments(Result):
    """Labelled segments of EEG. `data` is the `pipeline.segments.data.Segments`, with any signals."""

    def __init__(self, name: str, data: pipeline.segments.data.Segments) -> None:
        self.name = name
        self.data = data
        self.simulated = data.simulated

    @property
    def headline(self) -> str:
        features = counted(len(self.data.columns), "feature")
        return f"{self.name}, {counted(len(self.data), 'segment')} in {len(self.data.classes)} classes, with {features}"

    @property
    def notes(self) -> list[str]:
        return list(self.data.warnings)

    def to_frame(self) -> pd.DataFrame:
        """Return each segment's label and features. Segments are numbered from 1."""
        table = pd.DataFrame(self.data.features, index=pd.RangeIndex(1, len(self.data) + 1, name="segment"))
        table.columns = self.data.columns
        table.insert(0, "label", np.array(self.data.classes)[self.data.labels], allow_duplicates=True)
        return table

    def _drawing(self) -> CountChart:
        counts = np.bincount(self.data.labels, minlength=len(self.data.classes))
        return CountChart("Segments", self.data.classes, counts.tolist())
