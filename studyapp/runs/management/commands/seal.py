"""The `seal` command, which holds data back for a confirmatory test."""

from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import study_named
from studyapp.runs import sealing


class Command(command.Command):
    help = "Hold back patients, or their last seizures, until a registered conjecture opens them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patients", nargs="+", metavar="PATIENT")
        parser.add_argument("--study", required=True, help="the study whose conjectures may open them")
        parser.add_argument("--last", type=int, metavar="N", help="only the last N lead seizures")

    def handle(self, patients: list[str], study: str, last: int | None, **options: Any) -> None:
        from studyapp.runs.actions import named_patient  # It loads NumPy and SciPy.

        with transaction.atomic():
            user = first_account()
            owning_study = study_named(user, study)
            seals = [sealing.seal(user, owning_study, named_patient(name), last) for name in patients]
        rows = [{"patient": seal.patient.name, "after": None if seal.whole else seal.after} for seal in seals]
        self.report({"sealed": rows}, "\n".join(f"Sealed {seal}." for seal in seals))
