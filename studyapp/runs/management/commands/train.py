from argparse import ArgumentParser
from typing import Any

from pipeline.errors import InputError
from pipeline.settings import Settings
from studyapp.core import command
from studyapp.runs import options as shared
from studyapp.runs.formatting import score_table
from studyapp.runs.models import Dataset


class Command(command.Command):
    help = "Train a predictor for each patient, and score it on the later seizures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patients", nargs="+", metavar="PATIENT")
        parser.add_argument("--model", default="logistic", help="the kind of predictor (logistic)")
        shared.add_search(parser)
        shared.add_scoring(parser)

    def handle(self, patients: list[str], model: str, **options: Any) -> None:
        from studyapp.runs import actions

        settings = shared.chosen(Settings, options)
        runs = []
        for dataset in [_trainable(name, settings) for name in patients]:
            with self.step(f"Training {dataset.patient}") as progress:
                runs.append(actions.train(dataset, model, settings, progress))
        self.report({"runs": [run.as_json() for run in runs]}, score_table(runs))


def _trainable(name: str, settings: Settings) -> Dataset:
    from pipeline.periods import split
    from studyapp.runs.actions import find_patient

    patient = find_patient(name)
    if patient is None:
        raise InputError(f"There is no patient called “{name}”. Import the folder with import_patient first.")
    dataset = patient.training_data()
    try:
        split(dataset.open().timeline, settings)
    except InputError as error:
        raise InputError(f"Patient {patient}: {error}") from None
    return dataset
