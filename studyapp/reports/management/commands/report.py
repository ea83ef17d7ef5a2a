from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.storage import atomic
from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import existing_study


class Command(command.Command):
    help = "Write a study as one document, within each person's consent."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--out", type=Path, required=True, metavar="F", help="ending in .html or .docx")

    def handle(self, study: str, out: Path, **options: Any) -> None:
        from studyapp.reports.report import write

        with atomic(out) as draft:
            released = write(first_account(), existing_study(study), out.suffix[1:].lower())
            draft.write_bytes(released.content)
        self.report({"file": str(out), "warnings": released.warnings}, f"Wrote {out}.")
