"""The `features` command, which turns one file of EEG into a table of features."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.settings import FeatureSettings
from pipeline.storage import atomic
from studyapp.core import command
from studyapp.runs import options as shared


class Command(command.Command):
    help = "Write the features of an EDF or BDF file as a Parquet table."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True, metavar="F.parquet")
        parser.add_argument(
            "--start", type=shared.wall_clock, metavar="TIME", help="as 2024-01-31T14:05; else the header's"
        )
        shared.add_features(parser)

    def handle(self, file: Path, out: Path, **options: Any) -> None:
        # These load NumPy and the compiled kernels.
        from pipeline.clock import to_time
        from pipeline.features.store import reporting, write_parquet
        from pipeline.recordings.edf_file import EdfFile
        from pipeline.recordings.eeg import open_eeg

        if out.suffix.lower() != ".parquet":
            raise InputError(f"{out} would hold a Parquet table. Give --out a name that ends in .parquet.")
        edf = EdfFile(file)
        start = to_time(options["start"]) if options["start"] else edf.start
        if start is None:
            raise InputError(f"{file} has no valid start date and time in its header. Give it with --start.")
        settings = shared.chosen(FeatureSettings, options)
        eeg = open_eeg({edf: start}, settings, options["channels"], options["unit"])
        times = eeg.extraction.times
        columns = eeg.extraction.columns
        with self.step("Computing features") as progress, atomic(out) as draft:
            pieces = reporting(eeg.extraction.pieces(), len(times), progress)
            write_parquet(draft, times, columns, pieces)
        self.report(
            {"file": str(out), "windows": len(times), "features": len(columns), "warnings": eeg.warnings},
            f"Wrote {len(columns)} features of {len(times)} windows to {out}.",
        )
