from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.storage import atomic
from studyapp.core import command
from studyapp.core.access import Right, change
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
        from studyapp.coding.exporting import export

        own, file_format = existing_study(study), options["format"] or out.suffix[1:].lower()
        content, warnings = export(own, file_format)
        with change(first_account(), own, "export", Right.MANAGE) as entry, atomic(out) as draft:
            draft.write_bytes(content)
            entry.about(own, action=file_format)
        self.report({"file": str(out), "warnings": warnings}, f"Wrote {out}.")
