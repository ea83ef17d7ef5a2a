"""The cohort with all models side by side, for the page and as files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from analysis.documents import spreadsheets
from pipeline.errors import InputError
from studyapp.core.names import natural_order
from studyapp.runs import formatting
from studyapp.runs.cohorts import Group
from studyapp.runs.models import Patient, Run

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "tex": "application/x-tex; charset=utf-8",
}
_COLUMNS = {
    "run": "run",
    "SOP (min)": "sop_minutes",
    "test seizures": "test_seizures",
    "predicted": "predicted",
    "sensitivity": "sensitivity",
    "sensitivity, 95% low": "sensitivity_interval.0",
    "sensitivity, 95% high": "sensitivity_interval.1",
    "false alarms": "false_alarms",
    "FPR/h": "fpr_per_hour",
    "FPR/h, 95% low": "fpr_interval.0",
    "FPR/h, 95% high": "fpr_interval.1",
    "time in warning": "time_in_warning",
    "p": "p_value",
    "p with trend": "p_value_rising",
    "p after Holm": "p_value_holm",
    "above chance": "above_chance",
    "forecast sensitivity": "forecast.sensitivity",
    "circadian sensitivity": "circadian.sensitivity",
    "circadian time in warning": "circadian.time_in_warning",
}


@dataclass(frozen=True)
class SideBySide:
    """Real patients or simulated ones."""

    groups: list[Group]

    @property
    def rows(self) -> list[tuple[Patient, list[Run | None]]]:
        runs = [{run.patient: run for run, _ in group.rows if run.patient} for group in self.groups]
        patients = sorted({patient for each in runs for patient in each}, key=lambda p: natural_order(p.name))
        return [(patient, [each.get(patient) for each in runs]) for patient in patients]


def side_by_side(groups: Sequence[Group]) -> list[SideBySide]:
    return [SideBySide(own) for kind in (False, True) if (own := [g for g in groups if g.simulated == kind])]


def export(groups: Sequence[Group], file_format: str) -> bytes:
    if file_format not in FORMATS:
        raise InputError(f"The table can be written as {', '.join('.' + name for name in FORMATS)}.")
    if not groups:
        raise InputError("There are no runs yet. Use train or import_output.")
    if file_format == "tex":
        return b"\n".join(map(_latex, side_by_side(groups)))
    models = list(dict.fromkeys(group.model for group in groups))
    scores = {run.pk: run.as_json() | {"p_value_holm": holm} for group in groups for run, holm in group.rows}
    rows: list[list[spreadsheets.Cell]] = [["patient", *(f"{model}: {name}" for model in models for name in _COLUMNS)]]
    for table in side_by_side(groups):
        for patient, runs in table.rows:
            own = {run.model: scores[run.pk] for run in runs if run}
            rows.append(
                [patient.title, *(_cell(own.get(model), path) for model in models for path in _COLUMNS.values())]
            )
    return spreadsheets.as_csv(rows) if file_format == "csv" else spreadsheets.as_xlsx({"Cohort": rows})


def _cell(value: Any, path: str) -> spreadsheets.Cell:
    for step in path.split("."):
        value = None if value is None else value[int(step) if step.isdigit() else step]
    return ("no", "yes")[value] if isinstance(value, bool) else value


def _latex(table: SideBySide) -> bytes:
    scores = {run: score for group in table.groups for run, score in group.scores.items()}

    def cells(run: Run | None) -> list[str]:
        if run is None:
            return ["", "", ""]
        score = scores[run]
        number, interval = formatting.number, formatting.interval
        return [
            f"{number(score.sensitivity, 2)} {interval(score.sensitivity_interval)}",
            f"{number(score.fpr_per_hour, 2)} {interval(score.fpr_interval)}",
            formatting.p_value(score.p_value) + "*" * score.above_chance,
        ]

    names = "Sensitivity (95% CI)", "FPR/h (95% CI)", "p (* above chance)"
    header = [
        [("", 1), *((group.title, 3) for group in table.groups)],
        [("Patient", 1), *((name, 1) for _ in table.groups for name in names)],
    ]
    means = ["Mean ± SD"]
    for summary in (group.summary for group in table.groups):
        means += [formatting.spread(summary, "sensitivity"), formatting.spread(summary, "fpr_per_hour")]
        means.append(formatting.p_value(summary.p_value) + "*" * summary.above_chance)
    rows = [[patient.name, *(cell for run in runs for cell in cells(run))] for patient, runs in table.rows]
    return spreadsheets.as_latex(header, rows, [means])
