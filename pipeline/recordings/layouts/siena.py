"""Siena: `Seizures-list-PNnn.txt` gives each seizure's file and its times of day."""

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
    path = only_one(others, r"seizures-list.*\.txt")
    return match_entries("Siena", path, parse(path, seizures_known), files, seizures_known) if path else None


def parse(path: Path, seizures_known: bool = False) -> list[Entry]:
    entries: list[Entry] = []
    announced = 0
    for line, label, value in labelled_lines(path):
        edge = re.fullmatch(r"(seizure )?(start|end) time", label)
        announced += bool(re.match(r"seizure n\W* ?\d", label))
        if label == "file name":
            entries.append(Entry(line, value))
        elif entries and label == "registration start time":
            entries[-1].clock = clock_time(path, line, value)
        elif entries and edge and not seizures_known:
            seizures, clock = entries[-1].seizures, clock_time(path, line, _eeg_time(value))
            if edge[2] == "start":
                seizures.append(Marked(clock, None, by_clock=True))
            elif seizures and seizures[-1].end is None:
                seizures[-1] = replace(seizures[-1], end=clock)
            else:
                raise InputError(f"{path}, line {line}: this end follows no start. Correct the times.")
    found = sum(len(entry.seizures) for entry in entries)
    if not seizures_known and (found < announced or not found):
        raise InputError(f"{path} numbers {announced} seizures but gives the start of {found}. Complete the list.")
    return entries


def _eeg_time(value: str) -> str:
    """Of a clinical and an electrical onset on one line, the electrical."""
    electric = re.search(r"(?i)([\d.: ]+)\(electric", value)
    return electric[1] if electric else value
