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
        shared.add_features(parser)

    def handle(self, file: Path, out: Path, **options: Any) -> None:
        from pipeline.features.store import write_features
        from pipeline.recordings.folders import open_eeg

        if out.suffix.lower() != ".parquet":
            raise InputError(f"{out} would hold a Parquet table. Give --out a name that ends in .parquet.")
        eeg = open_eeg([file], shared.chosen(FeatureSettings, options), options["channels"])
        times, columns = eeg.extraction.times, eeg.extraction.columns
        with self.step("Computing features") as progress, atomic(out) as draft:
            write_features(draft, times, columns, eeg.extraction.blocks(progress))
        self.report(
            {"file": str(out), "windows": len(times), "features": len(columns), "warnings": eeg.warnings},
            f"Wrote {len(columns)} features of {len(times)} windows to {out}.",
        )
