"""The `import_patient` command, which stores a patient or a corpus."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from studyapp.core import command
from studyapp.core.accounts import importer
from studyapp.runs import options as shared


class Command(command.Command):
    help = "Import a patient's EEG or feature table with its seizures, or a whole corpus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a patient's folder, a folder of those, or one EDF or BDF file")
        shared.add_naming(parser)
        parser.add_argument("--seizures", type=Path, metavar="TABLE", help="a seizures table that lies elsewhere")
        parser.add_argument("--recordings", type=Path, metavar="TABLE", help="each file's start, if headers lack it")
        shared.add_tables(parser)
        shared.add_features(parser)

    def handle(self, path: Path, **options: Any) -> None:
        from studyapp.runs.importing import import_path, summary  # It loads NumPy and pandas.

        with self.step("Computing features") as progress:
            datasets = import_path(importer(), path, options, progress)
        document, text = summary(datasets)
        self.report(document, text)
