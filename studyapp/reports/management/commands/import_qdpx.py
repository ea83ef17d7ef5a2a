from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction

from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import study_named


class Command(command.Command):
    help = "Import a REFI-QDA project (.qdpx) or codebook (.qdc)."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--study", help="add it to this study; else it becomes a new one")

    def handle(self, file: Path, study: str | None, **options: Any) -> None:
        from analysis.qualitative.refi.reading import read_project
        from studyapp.reports.refi_import import import_project

        with file.open("rb") as opened:
            project = read_project(str(file), opened)
        project.name = project.name or file.stem
        with transaction.atomic():
            user = first_account()
            stored, counts = import_project(user, project, study_named(user, study) if study else None)
        self.report(
            {"study": stored.name, **asdict(counts), "warnings": [f"Left out: {each}" for each in project.left_out]},
            f"Imported into “{stored}”. Sources: {counts.sources}. Codes: {counts.codes}. Codings: {counts.codings}.",
        )
