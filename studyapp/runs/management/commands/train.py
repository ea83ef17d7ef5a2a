"""The `train` command, which trains and scores predictors."""

from argparse import ArgumentParser
from typing import Any

from pipeline.errors import InputError
from pipeline.predictors import PREDICTORS
from pipeline.settings import Settings
from studyapp.core import command
from studyapp.runs import cohorts
from studyapp.runs import options as shared
from studyapp.runs.formatting import score_table
from studyapp.runs.models import Patient, Run


class Command(command.Command):
    help = "Train a predictor for each patient, and score it on the later seizures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patients", nargs="*", metavar="PATIENT")
        parser.add_argument("--all", action="store_true", help="every patient who has EEG or features")
        parser.add_argument("--model", choices=list(PREDICTORS), type=str.lower, default="logistic")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster that shares the data folder")
        shared.add_search(parser)
        shared.add_scoring(parser)

    def handle(self, patients: list[str], model: str, **options: Any) -> None:
        # These load NumPy and SciPy.
        from studyapp.runs.actions import named_patient
        from studyapp.runs.training import train_many

        settings = shared.chosen(Settings, options)
        chosen = [named_patient(name) for name in patients]
        if options["all"]:
            chosen += cohorts.trainable(Patient.objects.all())
        if not chosen:
            raise InputError("There is no patient to train. Name some, or import some and give --all.")
        with self.step("Training") as progress:
            outcomes = train_many(chosen, model, settings, progress, options["scheduler"])
        runs = [outcome for outcome in outcomes.values() if isinstance(outcome, Run)]
        failures = {patient.name: outcome for patient, outcome in outcomes.items() if isinstance(outcome, str)}
        if runs:
            self.report({"runs": [run.as_json() for run in runs], "failures": failures}, score_table(runs))
        if failures:
            raise InputError("\n".join(f"Patient {name}: {problem}" for name, problem in failures.items()))
