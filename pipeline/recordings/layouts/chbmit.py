"""In the CHB-MIT layout, `chbNN-summary.txt` gives each file's seizures in seconds, and usually its time of day."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import Listing, SeizureMark
from pipeline.recordings.layouts.text_lists import ListedFile, find_list, labelled_lines, match_files, parse_time_of_day

_SEIZURE_START = re.compile(r"seizure( \d+)? start time")
_SEIZURE_END = re.compile(r"seizure( \d+)? end time")


def read(files: Sequence[EdfFile], all_paths: Sequence[Path], seizures_known: bool) -> Listing | None:
    """Return what the summary says about `files`, or None if there is no summary that names any file."""
    path = find_list(all_paths, r".*-summary\.txt")
    if path is None:
        return None
    entries = _parse_summary(path)
    if not entries:
        return None
    return match_files("CHB-MIT", path, entries, files, seizures_known)


def _parse_summary(path: Path) -> list[ListedFile]:
    """Return a summary's files. Starts and ends are paired by order, because their numbers are not always right."""
    entries: list[ListedFile] = []
    stated_counts: dict[int, int] = {}
    for line, label, value in labelled_lines(path):
        if label == "file name":
            entries.append(ListedFile(line, value))
        if not entries:
            continue
        entry = entries[-1]
        if label == "file start time":
            entry.time_of_day = parse_time_of_day(path, line, value)
        elif label == "number of seizures in file":
            stated_counts[entry.line] = int(_parse_number(path, line, value))
        elif _SEIZURE_START.fullmatch(label):
            entry.seizures.append(SeizureMark(onset=_parse_number(path, line, value), end=None))
        elif _SEIZURE_END.fullmatch(label):
            end = _parse_number(path, line, value)
            latest = entry.seizures[-1] if entry.seizures else None
            if latest is None or latest.end is not None or end < latest.onset:
                raise InputError(f"{path}, line {line}: this end follows no earlier start. Correct the times.")
            entry.seizures[-1] = replace(latest, end=end)
    _check_counts(path, entries, stated_counts)
    return entries


def _check_counts(path: Path, entries: Sequence[ListedFile], stated_counts: Mapping[int, int]) -> None:
    """Refuse a file that has not as many seizures as the summary states. `stated_counts` is by the entry's line."""
    for entry in entries:
        if stated_counts.get(entry.line) != len(entry.seizures):
            raise InputError(
                f"{path}, line {entry.line}: {entry.name} has {len(entry.seizures)} start times, and its “Number of "
                f"Seizures in File” is {stated_counts.get(entry.line, 'missing')}. Correct one of them."
            )


def _parse_number(path: Path, line: int, text: str) -> float:
    """Return the number in `7` or `2996 seconds`. `path` and `line` are for the message if there is none."""
    match = re.fullmatch(r"(?i)(\d{1,7}(?:\.\d+)?)\s*(?:s|secs?|seconds?)?\.?", text)
    if not match:
        raise InputError(f"{path}, line {line}: “{text[:60]}” is not a number. Correct it.")
    return float(match[1])
