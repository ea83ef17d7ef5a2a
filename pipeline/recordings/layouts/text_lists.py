"""CHB-MIT and Siena list a patient's files in lines of `label: value`. This module holds what their readers share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import DAY_SECONDS, Listing, SeizureMark

MAX_LIST_BYTES = 2**22
_NAMES_SHOWN = 3


@dataclass
class ListedFile:
    """What a text list says about one EEG file."""

    line: int
    """The number of the line that names the file."""
    name: str
    time_of_day: float | None = None
    """When the file starts, in seconds after midnight."""
    seizures: list[SeizureMark] = field(default_factory=list)


def find_list(paths: Sequence[Path], pattern: str) -> Path | None:
    """Return the one file whose name matches the regular expression `pattern` in any letter case, or None."""
    matches = [path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE)]
    if len(matches) > 1:
        raise InputError(f"{matches[0]} and {matches[1]} both list seizures. Give each patient a folder of their own.")
    return matches[0] if matches else None


def labelled_lines(path: Path) -> list[tuple[int, str, str]]:
    """Return each line's number, its label in lower case, and its value. A line without a colon is all label."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{path} is larger than 4 MB, which no list of seizures is. Move it away.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = []
    for number, line in enumerate(text.splitlines(), start=1):
        label, _, value = line.partition(":")
        lines.append((number, " ".join(label.lower().split()), value.strip()))
    return lines


def parse_time_of_day(path: Path, line: int, text: str) -> float:
    """Return the seconds after midnight of `19.39.33`, `4:22:25`, or `24:49:06` for the small hours.

    `path` and `line` are for the message if `text` is no such time.
    """
    match = re.fullmatch(r"(\d\d?)[.:]([0-5]\d)[.:]([0-5]\d)", re.sub(r"\s", "", text))
    if not match:
        raise InputError(f"{path}, line {line}: “{text[:60]}” is not one time of day. Write it like 19:39:33.")
    hour, minute, second = map(int, match.groups())
    return (hour * 3600 + minute * 60 + second) % DAY_SECONDS


def match_files(
    layout: str, path: Path, entries: Sequence[ListedFile], files: Sequence[EdfFile], seizures_known: bool
) -> Listing:
    """Tie the entries of a list to the files that are there, and warn of those that only one side has.

    Args:
        layout: The layout's name, as users see it.
        path: The list.
        entries: What the list says, in its order. A file may have several entries.
        files: The patient's EDF or BDF files.
        seizures_known: Whether a table gives the seizures, so that those in the list do not matter.

    Raises:
        InputError: If the list names none of the files, or a file with a seizure is missing between two others.
    """
    files_by_name = _files_by_name(files, entries)
    present = [position for position, entry in enumerate(entries) if _loose_name(entry.name) in files_by_name]
    if not present:
        raise InputError(f"{path} names none of the EEG files beside it. Add them, or move the list away.")

    seizures: dict[EdfFile, list[SeizureMark]] = {}
    times_of_day: dict[EdfFile, float | None] = {}
    absent = []
    for position, entry in enumerate(entries):
        file = files_by_name.get(_loose_name(entry.name))
        between_others = present[0] < position < present[-1]
        if file:
            seizures.setdefault(file, []).extend(entry.seizures)
            times_of_day.setdefault(file, entry.time_of_day)
        elif entry.seizures and between_others and not seizures_known:
            # Without that seizure, the time around it would pass for interictal.
            raise InputError(
                f"{path}, line {entry.line}: {entry.name} has a seizure but is not in the folder. Add the file, or "
                "correct its name in the list."
            )
        else:
            absent.append(entry)

    warnings = []
    if absent:
        names = _first_few([entry.name for entry in absent])
        lost_seizures = sum(len(entry.seizures) for entry in absent)
        warnings.append(f"{path.name} lists {names}, not found. Seizures in them: {lost_seizures}.")
    unlisted = [file.path.name for file in files_by_name.values() if file not in seizures]
    if unlisted and not seizures_known:
        warnings.append(f"{path.name} lists no seizure in {_first_few(unlisted)}, since it does not mention them.")
    return Listing(layout, seizures, times_of_day=times_of_day, warnings=warnings)


def _files_by_name(files: Sequence[EdfFile], entries: Sequence[ListedFile]) -> dict[str, EdfFile]:
    """Return the files that have signals, by loose name. A lone file matches a list of one file, whatever its name."""
    files_by_name = {_loose_name(file.path.name): file for file in files if file.signals}
    listed_names = {_loose_name(entry.name) for entry in entries}
    if len(files_by_name) == 1 and len(listed_names) == 1:
        (only_file,) = files_by_name.values()
        return {listed_names.pop(): only_file}
    return files_by_name


def _loose_name(name: str) -> str:
    """Return a file's name without its suffix or the slips that lists make, such as O typed for 0."""
    stem = re.sub(r"(?i)\.[eb]df$", "", name)
    return stem.lower().replace("o", "0").strip("-. ")


def _first_few(names: Sequence[str]) -> str:
    """Return distinct names for a message, as in `a, b, c and 4 more`."""
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(distinct[:_NAMES_SHOWN])
    if len(distinct) > _NAMES_SHOWN:
        return f"{shown} and {len(distinct) - _NAMES_SHOWN} more"
    return shown
