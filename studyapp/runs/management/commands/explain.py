from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from explanations.kinds import KINDS
from pipeline.errors import InputError
from pipeline.storage import atomic
from studyapp.core import command
from studyapp.runs import stored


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
        from studyapp.runs.actions import numbered_run

        run = numbered_run(options["run"])
        kinds = [KINDS[key] for key in options["kind"]] if options["kind"] else run.kind.explanations()
        offered = run.kind.places()
        at = run.kind.place(options["at"] or "") if offered else ""
        files, skipped = [], {}
        with self.step("Explaining") as progress:
            for done, kind in enumerate(kinds):
                progress(done / len(kinds))
                unmarked = kind.whole_by_default and not options["at"]
                try:
                    explanation = run.kind.explain(kind, "" if unmarked else at)
                except InputError as error:
                    skipped[kind.key] = str(error)
                    continue
                for file_format in (options["format"], "json"):
                    files.append(out / f"{kind.key}.{file_format}")
                    with atomic(files[-1]) as draft:
                        draft.write_bytes(stored.as_bytes(run, explanation, file_format))
        reasons = {reason: [key for key, own in skipped.items() if own == reason] for reason in skipped.values()}
        warnings = [f"No {', '.join(keys)}. {reason}" for reason, keys in reasons.items()]
        if not files:
            raise InputError(" ".join(warnings))
        document = {"files": list(map(str, files)), "moment": at, "skipped": skipped, "warnings": warnings}
        listed = [{"at": key, "label": place.name} for key, place in offered.items()]
        self.report(document | {"moments": listed}, "\n".join(map(str, files)))
