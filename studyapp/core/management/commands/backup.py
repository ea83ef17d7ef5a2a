from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from studyapp.core import command
from studyapp.core.backups.saving import back_up


class Command(command.Command):
    help = "Write the database and the stored files to one file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="F", help="such as ictalens.zip; an older backup is replaced")

    def handle(self, file: Path, **options: Any) -> None:
        with self.step("Backing up") as progress:
            left_out = back_up(file, progress)["left_out"]
        lines = [
            f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It is not encrypted, so keep it as safe as the data."
        ]
        lines += ["Linked EEG is not in it:", *left_out] if left_out else []
        self.report({"file": str(file), "left_out": left_out}, "\n".join(lines))
