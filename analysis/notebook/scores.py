"""The scores of a predictor, of a classifier and of a cohort, as results."""

from collections.abc import Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any

import pandas as pd

from analysis.chance import cohort
from analysis.inference import significant
from analysis.notebook.charts import Estimate, EstimateChart
from analysis.notebook.result import Result
from analysis.score import Score
from analysis.segment_score import SegmentScore
from pipeline.summaries import counted

_SENSITIVITY = "Share of test seizures that were predicted"


class _Scores(Result):
    """Scores whose figures can be read as attributes: `score.sensitivity` is `score.data.sensitivity`."""

    data: Any

    def __getattr__(self, name: str) -> Any:
        figures = vars(self.data) if "data" in vars(self) else {}
        if name not in figures:
            raise AttributeError(f"There is no score called “{name}”. Choose from: {', '.join(figures)}.")
        return figures[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *vars(self.data)]


class PredictorScore(_Scores):
    """How well a predictor did over its test period: `sensitivity`, `fpr_per_hour`, `p_value` and the rest."""

    data: Score

    def __init__(self, data: Score, simulated: bool = False) -> None:
        self.data = data
        self.simulated = simulated

    @property
    def headline(self) -> str:
        score = self.data
        alarms = f"{counted(score.false_alarms, 'false alarm')} in {score.test_hours:.0f} h"
        return f"{_predicted(score)}, with {alarms}. {_against_chance(score)}"

    def to_frame(self) -> pd.DataFrame:
        """Return the scores as one row."""
        return pd.DataFrame([_score_row(self.data)])

    def _drawing(self) -> EstimateChart:
        return EstimateChart(_predicted(self.data), _SENSITIVITY, [_sensitivity("", self.data)])


class CohortScore(_Scores):
    """The scores of many patients taken together: `sensitivity_mean`, `patients_above_chance` and the rest."""

    data: cohort.Cohort

    def __init__(self, scores: Mapping[str, Score], simulated: bool = False) -> None:
        self._scores = dict(scores)
        self.data = cohort.summarise(list(scores.values()))
        self.simulated = simulated

    @property
    def headline(self) -> str:
        score = self.data
        return (
            f"{_predicted(score)} in {counted(score.patients, 'patient')}, where chance gives "
            f"{score.expected_by_chance:.1f}. {_against_chance(score)}"
        )

    def to_frame(self) -> pd.DataFrame:
        """Return one row of scores for each patient."""
        rows = [_score_row(score) for score in self._scores.values()]
        return pd.DataFrame(rows, index=pd.Index(list(self._scores), name="patient"))

    def _drawing(self) -> EstimateChart:
        estimates = [_sensitivity(name, score) for name, score in self._scores.items()]
        return EstimateChart(_predicted(self.data), _SENSITIVITY, estimates)


class ClassifierScore(_Scores):
    """How well a classifier did on held-out segments: `accuracy`, `macro_f1`, `auc` and the rest."""

    data: SegmentScore

    def __init__(self, data: SegmentScore, simulated: bool = False) -> None:
        self.data = data
        self.simulated = simulated

    @property
    def headline(self) -> str:
        score = self.data
        headline = f"{score.accuracy:.1%} of {counted(score.segments, 'held-out segment')} were called right."
        return f"{headline} The split leaks, so this is too high." if score.leaks else headline

    @property
    def notes(self) -> list[str]:
        return [self.data.split_note]

    def to_frame(self) -> pd.DataFrame:
        """Return each class's precision, recall, F1 and AUC."""
        return pd.DataFrame(map(asdict, self.data.classes)).set_index("name").rename_axis("class")

    def _drawing(self) -> EstimateChart:
        estimates = [Estimate(score.name, score.recall) for score in self.data.classes]
        return EstimateChart(self.headline, "Share of the class's segments that were called right", estimates)


def _predicted(score: Score | cohort.Cohort) -> str:
    """Say how many seizures were predicted, from a patient's or a cohort's score."""
    return f"{score.predicted} of {counted(score.test_seizures, 'test seizure')} predicted"


def _against_chance(score: Score | cohort.Cohort) -> str:
    """Say whether a patient's or a cohort's score is above chance, and why not if its p-value says so."""
    if score.p_value is None:
        return "It cannot be compared with chance."
    if score.above_chance:
        return f"That is above chance (p = {score.p_value:.2g})."
    if significant(score.p_value):
        return f"That is not above chance, since alarms rise anyway (p = {score.p_value_rising:.2g} allowing for that)."
    return f"That is not above chance (p = {score.p_value:.2g})."


def _sensitivity(label: str, score: Score) -> Estimate:
    by_chance = fmean(score.chances) if score.chances else None
    return Estimate(label, score.sensitivity, score.sensitivity_interval, by_chance)


def _score_row(score: Score) -> dict[str, Any]:
    """Return a score's single values, with a column for each end of an interval and for each figure of a forecast."""
    row = {}
    for name, value in asdict(score).items():
        if name.endswith("_interval"):
            row[f"{name}_low"], row[f"{name}_high"] = value or (None, None)
        elif name in ("forecast", "circadian"):
            row |= {f"{name}_{figure}": number for figure, number in (value or {}).items()}
        elif not isinstance(value, list):
            row[name] = value
    return row
