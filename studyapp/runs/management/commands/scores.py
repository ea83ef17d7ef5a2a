from argparse import ArgumentParser
from typing import Any

from studyapp.core import command
from studyapp.runs import cohorts
from studyapp.runs.formatting import cohort_sentences, score_table


class Command(command.Command):
    help = "Print the cohort table: each patient's latest run of each model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--model", help="only this model's runs")

    def handle(self, model: str | None, **options: Any) -> None:
        groups = [group for group in cohorts.groups() if model in (None, group.model)]
        document = {
            "runs": [run.as_json() | {"p_value_holm": holm} for group in groups for run, holm in group.rows],
            "cohort": groups[0].summary if groups else None,
            "cohorts": [group.summary for group in groups],
        }
        tables = [f"{score_table(run for run, _ in g.rows)}\n\n{cohort_sentences(g.summary)}" for g in groups]
        self.report(document, "\n\n".join(tables) or "No runs yet. Use train or import_output.")
