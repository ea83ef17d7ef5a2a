import sys
from argparse import ArgumentParser
from typing import Any

from pipeline.errors import InputError
from studyapp.core import command
from studyapp.core.accounts import first_account


class Command(command.Command):
    help = "Remove a patient for good, with their runs and stored files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("patient", metavar="PATIENT")
        parser.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, patient: str, yes: bool, **options: Any) -> None:
        from studyapp.removal.data import PatientThing
        from studyapp.runs.actions import named_patient

        thing = PatientThing(first_account(), named_patient(patient))
        name = thing.name
        consequences = thing.consequences()
        listed = "\n".join([*(f"Deleted: {line}." for line in consequences.deleted), *consequences.changed])
        if not yes and not self._is_confirmed(f"Removing {name} would do this:\n{listed}"):
            raise InputError("Nothing was removed. Give --yes to remove this patient.")
        thing.remove(consequences.checksum)
        document = {"removed": name, "deleted": consequences.deleted, "changed": consequences.changed}
        self.report(document, f"Removed {name}.\n{listed}")

    def _is_confirmed(self, question: str) -> bool:
        self.stderr.write(command.printable(question))
        if not sys.stdin.isatty():
            return False
        self.stderr.write("Remove them for good? [y/N] ", ending="")
        return sys.stdin.readline().strip().lower() in ("y", "yes")
