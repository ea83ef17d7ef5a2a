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
        from studyapp.runs.importing import import_path, summary

        source = CORPORA[corpus]
        with self.step(f"Downloading {case}") as progress:
            folder = download(mirror or source.address, case, to or settings.HOME / "downloads" / corpus, progress)
        with self.step("Computing features") as progress:
            mains = options["mains_hz"] or (source.mains_hz,)
            document, text = summary(import_path(importer(), folder, options | {"mains_hz": mains}, progress))
        self.report(document | {"folder": str(folder), "credit": source.credit}, f"{text}\nData: {source.credit}.")
