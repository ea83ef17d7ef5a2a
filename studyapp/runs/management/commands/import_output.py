"""The `import_output` command, which scores what someone else's model predicted."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.settings import Settings
from studyapp.core import command
from studyapp.core.accounts import importer
from studyapp.core.names import natural_order
from studyapp.runs import options as shared
from studyapp.runs.formatting import score_table


class Command(command.Command):
    help = "Import and score the output of another model, for one patient or a cohort."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a patient's folder, or a folder of those")
        parser.add_argument(
            "--sop", type=float, metavar="MIN", help="the preictal period; else from the patients table"
        )
        parser.add_argument("--model", default="imported", help="what to call the model (imported)")
        shared.add_tables(parser)
        shared.add_scoring(parser)

    def handle(self, path: Path, **options: Any) -> None:
        # These load NumPy and pandas.
        from pipeline.recordings.outputs import read_outputs
        from studyapp.runs import actions

        results = read_outputs(
            path,
            options["sop"],
            shared.chosen(Settings, options),
            date_order=options["date_order"],
            keep_unrecorded=options["keep_unrecorded"],
        )
        in_order = {name: results[name] for name in sorted(results, key=natural_order)}
        runs = actions.import_outputs(importer(), in_order, options["model"])
        self.report({"runs": [run.as_json() for run in runs]}, score_table(runs))
