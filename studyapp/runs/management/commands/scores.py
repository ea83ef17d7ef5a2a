"""The `scores` command, which prints the cohort table."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.storage import atomic
from studyapp.core import command
from studyapp.runs import cohort_table, cohorts
from studyapp.runs.formatting import cohort_sentences, score_table
from studyapp.runs.models import Patient


class Command(command.Command):
    help = "Print the cohort table: each patient's latest run of each model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--model", help="only this model's runs")
        parser.add_argument("--out", type=Path, metavar="F", help="also write the table, as .csv, .xlsx or .tex")

    def handle(self, model: str | None, out: Path | None, **options: Any) -> None:
        groups = cohorts.groups(Patient.objects.all())
        if model is not None:
            groups = [group for group in groups if group.model == model]
        if out:
            file_format = out.suffix.removeprefix(".").lower()
            content = cohort_table.export(groups, file_format)
            with atomic(out) as draft:
                draft.write_bytes(content)
        document = {
            "runs": [score for group in groups for score in group.runs_as_json()],
            "cohort": groups[0].summary_as_json() if groups else None,
            "cohorts": [group.summary_as_json() for group in groups],
        }
        tables = [f"{score_table(group.scores)}\n\n{cohort_sentences(group.summary)}" for group in groups]
        self.report(document, "\n\n".join(tables) or "No runs yet. Use train or import_output.")
