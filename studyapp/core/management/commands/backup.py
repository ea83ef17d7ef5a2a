import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from studyapp.core import command
from studyapp.core.backups.saving import back_up


class Command(command.Command):
    help = "Write the database and the stored files to one file. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="F", help="such as ictalens.zip; an older backup is replaced")

    def run_from_argv(self, argv: list[str]) -> None:
        """Treat a request to stop like Ctrl+C, so that the draft is deleted on the way out."""
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        super().run_from_argv(argv)

    def handle(self, file: Path, **options: Any) -> None:
        with self.step("Backing up") as progress:
            left_out = back_up(file, progress).left_out
        megabytes = file.stat().st_size / 1e6
        lines = [f"Wrote {file} ({megabytes:,.1f} MB). It is not encrypted, so keep it as safe as the data."]
        if left_out:
            lines += ["Linked EEG is not in it:", *left_out]
        self.report({"file": str(file), "left_out": left_out}, "\n".join(lines))
