"""The `explain` command, which writes a run's explanations as files."""

from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from typing import Any

from explanations.kinds import KINDS, Explanation
from pipeline.errors import InputError
from pipeline.storage import atomic
from studyapp.core import command
from studyapp.runs import stored
from studyapp.runs.models import Run


class Command(command.Command):
    help = "Write a run's explanations as figures, each with its data as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int, help="the run's number, as scores prints it")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument("--format", choices=["svg", "png", "pdf"], type=str.lower, default="svg")
        parser.add_argument(
            "--at",
            metavar="TIME",
            help="the moment, as its end or START/END, or a segment's number; else the first proposed",
        )
        parser.add_argument("--kind", action="append", choices=list(KINDS), help="only this one; may be repeated")

    def handle(self, out: Path, **options: Any) -> None:
        from studyapp.runs.actions import numbered_run  # It loads NumPy and SciPy.

        run = numbered_run(options["run"])
        kinds = [KINDS[key] for key in options["kind"]] if options["kind"] else run.kind.explanations()
        asked_place = options["at"] or ""
        offered = run.kind.places()
        place = run.kind.place(asked_place) if offered else ""

        files: list[str] = []
        skipped: dict[str, str] = {}
        with self.step("Explaining") as progress:
            for done, kind in enumerate(kinds):
                progress(done / len(kinds))
                of_whole_run = kind.whole_by_default and not asked_place
                try:
                    explanation = run.kind.explain(kind, "" if of_whole_run else place)
                except InputError as error:
                    skipped[kind.key] = str(error)
                    continue
                for file_format in (options["format"], "json"):
                    path = out / f"{kind.key}.{file_format}"
                    _write(run, explanation, path, file_format)
                    files.append(str(path))

        warnings = _warnings_of(skipped)
        if not files:
            raise InputError(" ".join(warnings))
        document = {
            "files": files,
            "moment": place,
            "skipped": skipped,
            "warnings": warnings,
            "moments": [{"at": key, "label": offer.name} for key, offer in offered.items()],
        }
        self.report(document, "\n".join(files))


def _write(run: Run, explanation: Explanation, path: Path, file_format: str) -> None:
    with atomic(path) as draft:
        draft.write_bytes(stored.as_bytes(run, explanation, file_format))


def _warnings_of(skipped: dict[str, str]) -> list[str]:
    """Turn each skipped kind's reason into one warning for each distinct reason."""
    keys_by_reason = defaultdict(list)
    for key, reason in skipped.items():
        keys_by_reason[reason].append(key)
    return [f"No {', '.join(keys)}. {reason}" for reason, keys in keys_by_reason.items()]
