"""In the Siena layout, `Seizures-list-PNnn.txt` gives each seizure's file and its times of day."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import Listing, SeizureMark
from pipeline.recordings.layouts.text_lists import ListedFile, find_list, labelled_lines, match_files, parse_time_of_day

_SEIZURE_HEADING = re.compile(r"seizure n\W* ?\d")
_START_LABELS = ("seizure start time", "start time")
_END_LABELS = ("seizure end time", "end time")


def read(files: Sequence[EdfFile], all_paths: Sequence[Path], seizures_known: bool) -> Listing | None:
    """Return what the list of seizures says about `files`, or None if there is no such list."""
    path = find_list(all_paths, r"seizures-list.*\.txt")
    if path is None:
        return None
    return match_files("Siena", path, _parse_list(path, seizures_known), files, seizures_known)


def _parse_list(path: Path, seizures_known: bool) -> list[ListedFile]:
    """Return a list's files. With `seizures_known`, the seizures are skipped, so that a slip in one does no harm."""
    entries: list[ListedFile] = []
    headings = 0
    for line, label, value in labelled_lines(path):
        if _SEIZURE_HEADING.match(label):
            headings += 1
        if label == "file name":
            entries.append(ListedFile(line, value))
        if not entries:
            continue
        entry = entries[-1]
        if label == "registration start time":
            entry.time_of_day = parse_time_of_day(path, line, value)
        elif label in _START_LABELS and not seizures_known:
            onset = parse_time_of_day(path, line, _electrical_time(value))
            entry.seizures.append(SeizureMark(onset, end=None, by_clock=True))
        elif label in _END_LABELS and not seizures_known:
            end = parse_time_of_day(path, line, _electrical_time(value))
            if not entry.seizures or entry.seizures[-1].end is not None:
                raise InputError(f"{path}, line {line}: this end follows no start. Correct the times.")
            entry.seizures[-1] = replace(entry.seizures[-1], end=end)

    onset_count = sum(len(entry.seizures) for entry in entries)
    incomplete = onset_count == 0 or onset_count < headings
    if incomplete and not seizures_known:
        raise InputError(f"{path} numbers {headings} seizures but gives the start of {onset_count}. Complete the list.")
    return entries


def _electrical_time(value: str) -> str:
    """Return the electrical onset from a line that also gives a clinical one, or else the whole of `value`."""
    match = re.search(r"(?i)([\d.: ]+)\(electric", value)
    return match[1] if match else value
