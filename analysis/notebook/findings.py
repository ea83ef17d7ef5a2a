"""An explanation of a run, and the verdict on a conjecture, as results."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.notebook.charts import Estimate, EstimateChart
from analysis.notebook.result import Result
from analysis.notebook.tables import tables_of
from explanations import kinds
from explanations.overview.summary import Summary
from pipeline.errors import InputError


class Explanation(Result):
    """One kind of explanation of one run. `data` has its values and arrays, and `kind` is its entry in `KINDS`."""

    def __init__(self, kind: kinds.Kind, data: Any, simulated: bool = False) -> None:
        self.kind = kind
        self.data = data
        self.simulated = simulated

    @property
    def headline(self) -> str:
        return self.kind.title

    @property
    def notes(self) -> list[str]:
        return [self.kind.reading]

    @property
    def tables(self) -> list[str]:
        """The names of the tables that `to_frame` can give, with the main one first."""
        return list(tables_of(self.data))

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        """Return the explanation's main table, or another of those that `tables` names."""
        tables = tables_of(self.data)
        if table is None:
            return next(iter(tables.values()))
        if table not in tables:
            raise InputError(f"This explanation has no table called “{table}”. Choose from: {', '.join(tables)}.")
        return tables[table]

    def _drawing(self) -> kinds.Explanation:
        return self.data


class Verdict(Result):
    """What the test of a conjecture found.

    Attributes:
        verdict: "supported", "refuted" or "inconclusive".
        sentence: What that means here or, if it is inconclusive, what would settle it.
        rule: How the verdict was reached, in words.
        data: The judgement, with the effect, its 95% interval and the p-values.
        retrains: The runs that the test trained, by their labels.
        patients: For a cohort, each patient's own verdict, by name.
    """

    def __init__(
        self,
        plan: Plan,
        rule: str,
        finding: Finding,
        attempts: int,
        *,
        simulated: bool = False,
        retrains: Mapping[str, Any] | None = None,
        patients: Mapping[str, "Verdict"] | None = None,
    ) -> None:
        self.plan = plan
        self.rule = rule
        self.finding = finding
        self.data = finding.judged(attempts)
        self.verdict = self.data.verdict.value
        self.sentence = self.data.sentence
        self.simulated = simulated
        self.retrains = dict(retrains or {})
        self.patients = dict(patients or {})

    @property
    def headline(self) -> str:
        return f"{self.verdict.capitalize()} ({self.plan}). {self.sentence}"

    @property
    def notes(self) -> list[str]:
        return [*self.data.details, f"How this was decided: {self.rule}"]

    def to_frame(self) -> pd.DataFrame:
        """Return one row with the verdict, the effect and the p-values. A cohort has a row for each patient instead."""
        if self.patients:
            rows = [verdict._row() for verdict in self.patients.values()]
            return pd.DataFrame(rows, index=pd.Index(list(self.patients), name="patient"))
        return pd.DataFrame([self._row()])

    def _row(self) -> dict[str, Any]:
        row = {"test": str(self.plan), **asdict(self.data), "verdict": self.verdict}
        row["interval_low"], row["interval_high"] = row.pop("interval") or (None, None)
        row["details"] = " ".join(row.pop("details"))
        return row

    def _drawing(self) -> kinds.Explanation:
        title = f"{self.verdict.capitalize()}: “{self.plan.entry.title}”"
        if self.data.effect is None:
            return Summary([(title, [self.sentence])])
        effect = Estimate("", self.data.effect, self.data.interval)
        return EstimateChart(title, self.data.measure, [effect], are_shares=bool(self.patients))
