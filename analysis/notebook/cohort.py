"""One run for each of many patients, as a result that can be scored and tested as a whole."""

from collections.abc import Iterator, Mapping

import pandas as pd

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, across
from analysis.notebook.charts import CountChart
from analysis.notebook.findings import Verdict
from analysis.notebook.result import Result
from analysis.notebook.runs import PredictorRun
from analysis.notebook.scores import CohortScore
from analysis.score import score_run
from pipeline.errors import InputError
from pipeline.summaries import counted


class Cohort(Result, Mapping[str, PredictorRun]):
    """Predictors' runs by the names of their patients, as in `Cohort({"P07": run, "P08": other_run})`."""

    def __init__(self, runs: Mapping[str, PredictorRun]) -> None:
        holds_runs = isinstance(runs, Mapping) and all(isinstance(run, PredictorRun) for run in runs.values())
        if not holds_runs or not runs:
            raise InputError("A cohort takes a dict of patients' names and their predictors' runs, with at least one.")
        self.data = {str(name): run for name, run in runs.items()}
        self.simulated = any(run.simulated for run in runs.values())

    def __getitem__(self, name: str | int) -> PredictorRun:
        if str(name) not in self.data:
            raise KeyError(f"There is no patient called “{name}”. Choose from: {', '.join(self.data)}.")
        return self.data[str(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def headline(self) -> str:
        table = self.to_frame()
        seizures = counted(table["test_seizures"].sum(), "test seizure")
        return f"{counted(len(self), 'patient')}, with {seizures} in {table['test_hours'].sum():,.0f} h"

    def to_frame(self) -> pd.DataFrame:
        """Return each patient's hours of test time, test seizures, alarms and preictal period."""
        rows = [
            (name, run.data.timeline.hours, len(run.data.periods.targets), run.data.alarm.sum(), run.data.sop_minutes)
            for name, run in self.items()
        ]
        columns = ["patient", "test_hours", "test_seizures", "alarms", "sop_minutes"]
        return pd.DataFrame(rows, columns=columns).set_index("patient")

    def _drawing(self) -> CountChart:
        return CountChart("Test seizures", list(self), self.to_frame()["test_seizures"].tolist())

    def _score(self) -> CohortScore:
        return CohortScore({name: score_run(run.data) for name, run in self.items()}, self.simulated)

    def _test(self, plan: Plan, attempts: int) -> Verdict:
        """Test each patient, and then whether more support the claim than chance gives.

        A patient to whom the test does not apply is inconclusive, with the reason as their sentence.
        """
        verdicts = {}
        for name, run in self.items():
            try:
                verdicts[name] = run._test(plan, attempts)
            except InputError as error:
                verdicts[name] = Verdict(plan, plan.rule, Finding("", needs=str(error)), attempts)
        overall = across([verdict.finding for verdict in verdicts.values()])
        return Verdict(plan, plan.rule, overall, attempts, simulated=self.simulated, patients=verdicts)
