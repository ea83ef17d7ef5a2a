from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from explanations.kinds import KINDS, NO_MODEL
from pipeline.errors import InputError
from pipeline.storage import atomic
from studyapp.core import command
from studyapp.runs.models import Run


class Command(command.Command):
    help = "Write a run's explanations as figures, each with its data as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int, help="the run's number, as scores prints it")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument("--format", choices=["svg", "png", "pdf"], default="svg")

    def handle(self, out: Path, **options: Any) -> None:
        from explanations.figures import render, to_json

        run = Run.objects.filter(pk=options["run"]).first()
        if run is None:
            raise InputError(f"There is no run {options['run']}. The scores command lists them.")
        result, image_format = run.open(), options["format"]
        contents = {}
        for kind in KINDS.values():
            if run.has_model or not kind.needs_model:
                explanation = kind.explain(result)
                contents[out / f"{kind.key}.{image_format}"] = render(explanation, image_format, str(run))
                contents[out / f"{kind.key}.json"] = to_json(explanation).encode()
        for path, content in contents.items():
            with atomic(path) as draft:
                draft.write_bytes(content)
        files = list(map(str, contents))
        self.report({"files": files, "warnings": [] if run.has_model else [NO_MODEL]}, "\n".join(files))
