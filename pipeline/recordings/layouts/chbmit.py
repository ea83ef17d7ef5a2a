"""CHB-MIT: `chbNN-summary.txt` gives each file's seizures in seconds, and usually its time of day."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import (
    Entry,
    Listing,
    Marked,
    clock_time,
    labelled_lines,
    match_entries,
    only_one,
)


def read(files: Sequence[EdfFile], others: Sequence[Path], seizures_known: bool) -> Listing | None:
    path = only_one(others, r".*-summary\.txt")
    entries = parse(path) if path else []
    return match_entries("CHB-MIT", path, entries, files, seizures_known) if path and entries else None


def parse(path: Path) -> list[Entry]:
    """Starts and ends are paired by their order, because their numbers are not always right."""
    entries: list[Entry] = []
    counts: dict[int, int] = {}
    for line, label, value in labelled_lines(path):
        if label == "file name":
            entries.append(Entry(line, value))
        elif not entries:
            continue
        elif label == "file start time":
            entries[-1].clock = clock_time(path, line, value)
        elif label == "number of seizures in file":
            counts[entries[-1].line] = int(_number(path, line, value))
        elif edge := re.fullmatch(r"seizure( \d+)? (start|end) time", label):
            seizures, second = entries[-1].seizures, _number(path, line, value)
            if edge[2] == "start":
                seizures.append(Marked(second, None))
            elif seizures and seizures[-1].end is None and seizures[-1].onset <= second:
                seizures[-1] = replace(seizures[-1], end=second)
            else:
                raise InputError(f"{path}, line {line}: this end follows no earlier start. Correct the times.")
    for entry in entries:
        if counts.get(entry.line) != len(entry.seizures):
            raise InputError(
                f"{path}, line {entry.line}: {entry.name} has {len(entry.seizures)} start times, and its “Number of "
                f"Seizures in File” is {counts.get(entry.line, 'missing')}. Correct one of them."
            )
    return entries


def _number(path: Path, line: int, text: str) -> float:
    found = re.fullmatch(r"(?i)(\d{1,7}(?:\.\d+)?)\s*(?:s|secs?|seconds?)?\.?", text)
    if not found:
        raise InputError(f"{path}, line {line}: “{text[:60]}” is not a number. Correct it.")
    return float(found[1])
