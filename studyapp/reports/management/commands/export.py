from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.storage import atomic
from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import existing_study


class Command(command.Command):
    help = "Write a study's project, codebook or quotations, within each person's consent."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument(
            "--format", type=str.lower, help="qdpx, nvivo, qdc, xlsx, docx, csv or codebook-csv; else as --out ends"
        )
        parser.add_argument("--out", type=Path, required=True, metavar="F")

    def handle(self, study: str, out: Path, **options: Any) -> None:
        from studyapp.reports.exports import export

        file_format = options["format"] or out.suffix[1:].lower()
        with atomic(out) as draft:
            released = export(first_account(), existing_study(study), file_format)
            draft.write_bytes(released.content)
        self.report({"file": str(out), "warnings": released.warnings}, f"Wrote {out}.")
