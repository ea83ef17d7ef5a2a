"""The `inspect` command, which describes one file of EEG."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from studyapp.core import command

_TABLES = {
    "channels": {"Channel": "label", "Read as": "name", "Hz": "rate", "Unit": "unit"},
    "gaps": {"Gap from": "start", "To": "end", "Seconds": "seconds"},
    "annotations": {"Annotation": "text", "Time": "time", "Onset (s)": "onset", "Length (s)": "duration"},
}
"""For each list in a file's description, the heading and the key of each of its columns."""


class Command(command.Command):
    help = "Describe an EDF or BDF file. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        from pipeline.recordings.inspection import describe  # It loads NumPy.

        description = describe(file)
        parts = [f"Start: {_start_in_words(description)}\nRecorded: {_cell(description['recorded_seconds'])} s"]
        for name, columns in _TABLES.items():
            if description[name]:
                parts.append(_table(description[name], columns))
        self.report(description, "\n\n".join(parts))


def _start_in_words(description: dict[str, Any]) -> str:
    start = description["start"]
    if not start:
        return "not in the header"
    if not description["date_known"]:
        return f"{start} (the date was removed)"
    return start


def _table(items: list[dict[str, Any]], columns: dict[str, str]) -> str:
    rows = [list(columns)]
    for item in items:
        rows.append([_cell(item[key]) for key in columns.values()])
    return command.as_table(rows)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value)
