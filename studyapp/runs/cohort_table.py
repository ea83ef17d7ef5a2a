"""The cohort with all models side by side, for the page and as files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analysis.documents import spreadsheets
from pipeline.errors import InputError
from studyapp.core.names import natural_order
from studyapp.runs import formatting
from studyapp.runs.cohorts import Group
from studyapp.runs.models import Patient, Run

if TYPE_CHECKING:
    from analysis.chance.cohort import Cohort
    from analysis.score import Score

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "tex": "application/x-tex; charset=utf-8",
}
"""The content type of each format that the table can be written in."""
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
"""Each model's columns in a spreadsheet, with the dotted path of each value in the run's JSON."""
_LATEX_HEADINGS = ("Sensitivity (95% CI)", "FPR/h (95% CI)", "p (* above chance)")


@dataclass(frozen=True)
class SideBySide:
    """One table with a group of columns for each model. It has either real patients or simulated ones."""

    groups: list[Group]

    @property
    def rows(self) -> list[tuple[Patient, list[Run | None]]]:
        """Each patient with their run in each group, or None in a group where they have none."""
        runs_by_group = [{run.patient: run for run in group.scores if run.patient} for group in self.groups]
        patients = {patient for runs in runs_by_group for patient in runs}
        rows = []
        for patient in sorted(patients, key=lambda patient: natural_order(patient.name)):
            rows.append((patient, [runs.get(patient) for runs in runs_by_group]))
        return rows


def side_by_side(groups: Sequence[Group]) -> list[SideBySide]:
    """Return a table of the real patients and then one of the simulated ones, leaving out an empty one."""
    real = SideBySide([group for group in groups if not group.simulated])
    simulated = SideBySide([group for group in groups if group.simulated])
    return [table for table in (real, simulated) if table.groups]


def export(groups: Sequence[Group], file_format: str) -> bytes:
    """Write the cohort in one of `FORMATS`, or raise an `InputError` for another format or an empty cohort."""
    if file_format not in FORMATS:
        suffixes = ", ".join(f".{name}" for name in FORMATS)
        raise InputError(f"The table can be written as {suffixes}.")
    if not groups:
        raise InputError("There are no runs yet. Use train or import_output.")
    if file_format == "tex":
        return b"\n".join(_as_latex(table) for table in side_by_side(groups))
    rows = _spreadsheet_rows(groups)
    if file_format == "csv":
        return spreadsheets.as_csv(rows)
    return spreadsheets.as_xlsx({"Cohort": rows})


def _spreadsheet_rows(groups: Sequence[Group]) -> list[list[spreadsheets.Cell]]:
    """Return the headings, and then one row a patient with all of `_COLUMNS` for each model."""
    models = list(dict.fromkeys(group.model for group in groups))
    json_by_run = {score["run"]: score for group in groups for score in group.runs_as_json()}
    headings: list[spreadsheets.Cell] = ["patient"]
    for model in models:
        headings += [f"{model}: {name}" for name in _COLUMNS]
    rows = [headings]
    for table in side_by_side(groups):
        for patient, runs in table.rows:
            json_by_model = {run.model: json_by_run[run.pk] for run in runs if run}
            row: list[spreadsheets.Cell] = [patient.title]
            for model in models:
                row += [_cell(json_by_model.get(model), path) for path in _COLUMNS.values()]
            rows.append(row)
    return rows


def _cell(score: Mapping[str, Any] | None, path: str) -> spreadsheets.Cell:
    """Follow a dotted path, such as "fpr_interval.0", into a run's JSON. What is missing gives an empty cell."""
    value: Any = score
    for step in path.split("."):
        if value is None:
            return None
        value = value[int(step)] if step.isdigit() else value[step]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


def _as_latex(table: SideBySide) -> bytes:
    """Write a table for a paper, with three columns a model and the means at its foot."""
    # Each heading comes with the number of columns that it spans.
    model_headings = [("", 1)]
    column_headings = [("Patient", 1)]
    means = ["Mean ± SD"]
    for group in table.groups:
        model_headings.append((group.title, len(_LATEX_HEADINGS)))
        column_headings += [(heading, 1) for heading in _LATEX_HEADINGS]
        means.append(formatting.spread(group.summary, "sensitivity"))
        means.append(formatting.spread(group.summary, "fpr_per_hour"))
        means.append(_starred_p_value(group.summary))

    rows = []
    for patient, runs in table.rows:
        row = [patient.name]
        for group, run in zip(table.groups, runs, strict=True):
            row += _latex_cells(group.scores[run]) if run else [""] * len(_LATEX_HEADINGS)
        rows.append(row)
    return spreadsheets.as_latex([model_headings, column_headings], rows, [means])


def _latex_cells(score: "Score") -> list[str]:
    return [
        f"{formatting.number(score.sensitivity, 2)} {formatting.interval(score.sensitivity_interval)}",
        f"{formatting.number(score.fpr_per_hour, 2)} {formatting.interval(score.fpr_interval)}",
        _starred_p_value(score),
    ]


def _starred_p_value(score: "Score | Cohort") -> str:
    p_value = formatting.p_value(score.p_value)
    return f"{p_value}*" if score.above_chance else p_value
