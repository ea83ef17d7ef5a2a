"""The `download` command, which fetches and imports a case of a public corpus."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from pipeline.recordings.download import CORPORA, download
from studyapp.core import command
from studyapp.core.accounts import importer
from studyapp.runs import options as shared


class Command(command.Command):
    help = "Fetch one case of a public corpus, and import it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus", choices=list(CORPORA), type=str.lower)
        parser.add_argument("case", help="such as chb01 or PN00")
        parser.add_argument("--to", type=Path, metavar="DIR", help="where to keep the files; else in the data folder")
        parser.add_argument("--mirror", metavar="URL", help="another address with the same files")
        shared.add_naming(parser)
        shared.add_features(parser)

    def handle(self, corpus: str, case: str, to: Path | None, mirror: str | None, **options: Any) -> None:
        from studyapp.runs.importing import import_path, summary  # It loads NumPy and pandas.

        source = CORPORA[corpus]
        address = mirror or source.address
        destination = to or settings.HOME / "downloads" / corpus
        with self.step(f"Downloading {case}") as progress:
            folder = download(address, case, destination, progress)
        if not options["mains_hz"]:
            options["mains_hz"] = (source.mains_hz,)
        with self.step("Computing features") as progress:
            datasets = import_path(importer(), folder, options, progress)
        document, text = summary(datasets)
        document |= {"folder": str(folder), "credit": source.credit}
        self.report(document, f"{text}\nData: {source.credit}.")
