"""What a layout says about a patient's files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.clock import Time, seconds
from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.timeline import Seizure

DAY = 86400
MAX_LIST_BYTES = 2**22


@dataclass(frozen=True)
class Marked:
    """A seizure, in seconds after the start of its file; or, `by_clock`, after midnight."""

    onset: float
    """NaN where only the end is marked in this file."""
    end: float | None
    type: str = ""
    by_clock: bool = False

    def after(self, start: Time) -> Seizure:
        return Seizure(start + seconds(self.onset), None if self.end is None else start + seconds(self.end), self.type)


@dataclass
class Listing:
    layout: str
    seizures: dict[EdfFile, list[Marked]] | None = None
    """None where the layout does not say, which is not the same as no seizures."""
    starts: dict[EdfFile, Time] = field(default_factory=dict)
    """Dates and times that replace those in the headers."""
    clocks: dict[EdfFile, float | None] = field(default_factory=dict)
    """The files in the order of a list that has no dates, with any time of day that it gives."""
    warnings: list[str] = field(default_factory=list)


@dataclass
class Entry:
    """One file in a text list."""

    line: int
    name: str
    clock: float | None = None
    seizures: list[Marked] = field(default_factory=list)


def labelled_lines(path: Path) -> list[tuple[int, str, str]]:
    """Each line of the form `label: value`, with its number and its label in lower case."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{path} is larger than 4 MB, which no list of seizures is. Move it away.")
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    parts = ((number, *line.partition(":")[::2]) for number, line in enumerate(lines, 1))
    return [(number, " ".join(label.lower().split()), value.strip()) for number, label, value in parts]


def clock_time(path: Path, line: int, text: str) -> float:
    """Seconds after midnight, from `19.39.33`, `4:22:25`, or `24:49:06` for the small hours."""
    found = re.fullmatch(r"(\d\d?)[.:]([0-5]\d)[.:]([0-5]\d)", re.sub(r"\s", "", text))
    if not found:
        raise InputError(f"{path}, line {line}: “{text[:60]}” is not one time of day. Write it like 19:39:33.")
    hour, minute, second = map(int, found.groups())
    return (hour * 3600 + minute * 60 + second) % DAY


def match_entries(layout: str, path: Path, entries: Sequence[Entry], files: Sequence[EdfFile], known: bool) -> Listing:
    """Tie a list's entries to the files that are there."""

    def key(name: str) -> str:
        return re.sub(r"(?i)\.[eb]df$", "", name).lower().replace("o", "0").strip("-. ")  # Lists type O for 0.

    by_name = {key(file.path.name): file for file in files if file.signals}
    if len(by_name) == 1 and len({key(entry.name) for entry in entries}) == 1:
        by_name = {key(entries[0].name): next(iter(by_name.values()))}
    present = [position for position, entry in enumerate(entries) if key(entry.name) in by_name]
    if not present:
        raise InputError(f"{path} names none of the EEG files beside it. Add them, or move the list away.")
    seizures: dict[EdfFile, list[Marked]] = {}
    listing, absent = Listing(layout, seizures), []
    for position, entry in enumerate(entries):
        if file := by_name.get(key(entry.name)):
            seizures.setdefault(file, []).extend(entry.seizures)
            listing.clocks.setdefault(file, entry.clock)
        elif entry.seizures and present[0] < position < present[-1] and not known:
            # Without that seizure, the time around it would pass for interictal.
            raise InputError(
                f"{path}, line {entry.line}: {entry.name} has a seizure but is not in the folder. Add the file, or "
                "correct its name in the list."
            )
        else:
            absent.append(entry)
    if absent:
        lost = sum(len(entry.seizures) for entry in absent)
        listing.warnings.append(
            f"{path.name} lists {_names([e.name for e in absent])}, not found. Seizures in them: {lost}."
        )
    if not known and (unlisted := [file.path.name for file in by_name.values() if file not in seizures]):
        listing.warnings.append(f"{path.name} lists no seizure in {_names(unlisted)}, since it does not mention them.")
    return listing


def _names(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def only_one(paths: Sequence[Path], pattern: str) -> Path | None:
    found = [path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE)]
    if len(found) > 1:
        raise InputError(f"{found[0]} and {found[1]} both list seizures. Give each patient a folder of their own.")
    return found[0] if found else None
