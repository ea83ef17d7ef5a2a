from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from studyapp.core import command


class Command(command.Command):
    help = "Describe an EDF or BDF file. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        from pipeline.recordings.inspection import describe

        found = describe(file)
        start = found["start"] or "not in the header"
        if found["start"] and not found["date_known"]:
            start += " (the date was removed)"
        tables = (
            (["Channel", "Read as", "Hz", "Unit"], found["channels"], ("label", "name", "rate", "unit")),
            (["Gap from", "To", "Seconds"], found["gaps"], ("start", "end", "seconds")),
            (
                ["Annotation", "Time", "Onset (s)", "Length (s)"],
                found["annotations"],
                ("text", "time", "onset", "duration"),
            ),
        )
        parts = [f"Start: {start}\nRecorded: {_cell(found['recorded_seconds'])} s"]
        for header, rows, keys in tables:
            if rows:
                parts.append(command.as_table([header, *([_cell(row[key]) for key in keys] for row in rows)]))
        self.report(found, "\n\n".join(parts))


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
