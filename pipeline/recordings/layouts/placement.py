"""Putting files, and the seizures marked in them, on one wall clock."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pipeline.clock import Time, plain, seconds, seconds_between, to_time
from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import DAY, Listing, Marked
from pipeline.tables import DateOrder, read_table
from pipeline.timeline import Seizure

SLACK_SECONDS = 60
"""How far clocks may disagree, and files overlap, without anything being wrong."""
_REMEDY = "a recordings table with the columns “file” and “start”"


def given_starts(path: Path | None, files: Sequence[EdfFile], date_order: DateOrder | None) -> dict[EdfFile, Time]:
    """The start times in a `recordings` table."""
    if path is None:
        return {}
    table = read_table(path, ["file", "start"], date_order=date_order, text=True)
    starts: dict[EdfFile, Time] = {}
    for row, (name, start) in enumerate(zip(table.texts("file"), table.times("start"), strict=True)):
        ending = "/" + name.replace("\\", "/").lower()
        named = [
            f for f in files for p in (f.path, f.path.with_suffix("")) if f"/{p.as_posix().lower()}".endswith(ending)
        ]
        if len(named) != 1 or named[0] in starts:
            raise table.error(row, "file", "must name exactly one EEG file of the folder, and only once. Correct it.")
        starts[named[0]] = start
    return starts


def header_start(file: EdfFile) -> Time:
    if file.start is None:
        raise InputError(f"{file.path} has no valid start date and time in its header. Give it in {_REMEDY}.")
    return file.start


def place_files(
    files: Sequence[EdfFile], listing: Listing, given: Mapping[EdfFile, Time]
) -> tuple[dict[EdfFile, Time], list[str]]:
    """Each file's start: as given, else as the layout dates it, else from its header. Also warnings."""
    known = listing.starts | dict(given)
    starts = {file: known[file] for file in files if file in known}
    rest = [file for file in files if file not in known]
    if not starts and _needs_the_list(rest, listing):
        return _in_list_order(rest, listing), [
            "The headers do not date these files, so each is put at its time of day, as soon after the one listed "
            f"before it as can be. Whole days may be missing between them; give the true starts in {_REMEDY}."
        ]
    warnings = []
    for file in rest:
        starts[file] = header_start(file)
        clock = listing.clocks.get(file)
        if not file.date_is_known and len(files) > 1:
            raise InputError(f"{file.path} had its date removed, so its place is unknown. Give it in {_REMEDY}.")
        if not file.date_is_known:
            warnings.append(f"{file.path.name} had its date removed. 1 January 1985 stands in for it.")
        if clock is not None and abs(_signed(clock - _time_of_day(starts[file]))) > SLACK_SECONDS:
            warnings.append(f"The list and the header of {file.path.name} disagree on its start. The header is used.")
    return starts, warnings


def _time_of_day(time: Time) -> float:
    return seconds_between(time.astype("datetime64[D]"), time)


def _signed(difference: float) -> float:
    return (difference + DAY / 2) % DAY - DAY / 2


def _needs_the_list(files: Sequence[EdfFile], listing: Listing) -> bool:
    """Whether a list has every file's time of day, and the headers have no dates that can be true."""
    if any(listing.clocks.get(file) is None for file in files):
        return False
    if not all(file.date_is_known for file in files):
        return True
    one_date = len({str(file.start)[:10] for file in files}) == 1
    steps = (seconds_between(header_start(a), header_start(b)) - a.seconds for a, b in pairwise(listing.clocks))
    return one_date and any(step < -SLACK_SECONDS for step in steps)


def _in_list_order(files: Sequence[EdfFile], listing: Listing) -> dict[EdfFile, Time]:
    headers = [file.start for file in files]
    own_clocks = None not in headers and len(set(headers)) == len(files) > 1
    starts: dict[EdfFile, Time] = {}
    first = next(iter(listing.clocks)).start
    earliest = to_time("1985-01-01") if first is None else to_time(first.astype("datetime64[D]"))
    for file, clock in listing.clocks.items():
        clock = _time_of_day(header_start(file)) if own_clocks or clock is None else clock
        starts[file] = earliest + seconds((clock - _time_of_day(earliest)) % DAY)
        earliest = starts[file] + seconds(max(file.seconds - SLACK_SECONDS, file.seconds / 2))
    return starts


def place_seizures(listing: Listing, starts: Mapping[EdfFile, Time]) -> tuple[tuple[Seizure, ...], list[str]]:
    """In time order. One that is marked twice, or runs on into the next file, becomes one seizure."""
    placed: list[Seizure] = []
    warnings = []
    for file in sorted(listing.seizures or (), key=starts.__getitem__):
        for marked in (listing.seizures or {})[file]:
            if math.isnan(marked.onset):
                _close_last(placed, file, starts[file] + seconds(marked.end or 0))
                continue
            marked = _from_clock(marked, file, starts[file]) if marked.by_clock else marked
            placed.append(marked.after(starts[file]))
            if file.signals and marked.end is not None and marked.onset <= file.seconds < marked.end - 1:
                warnings.append(
                    f"The seizure at {plain(placed[-1].onset)} ends {marked.end - file.seconds:.0f} s after "
                    f"{file.path.name} does. Its end is kept as listed."
                )
    merged: list[Seizure] = []
    for seizure in sorted(placed, key=lambda seizure: seizure.onset):
        if merged and seizure.onset <= merged[-1].last_moment:
            ends = [end for end in (merged[-1].end, seizure.end) if end is not None]
            merged[-1] = replace(merged[-1], end=max(ends, default=None))
        else:
            merged.append(seizure)
    return tuple(merged), warnings


def _close_last(placed: list[Seizure], file: EdfFile, end: Time) -> None:
    if not placed or placed[-1].end is not None or not 0 <= seconds_between(placed[-1].onset, end) <= DAY:
        raise InputError(f"{file.path} marks the end of a seizure whose onset is nowhere. Add seizures.csv.")
    placed[-1] = replace(placed[-1], end=end)


def _from_clock(marked: Marked, file: EdfFile, start: Time) -> Marked:
    onset = (marked.onset - _time_of_day(start)) % DAY
    if onset + DAY < file.seconds:
        raise InputError(
            f"{file.path} lasts over a day, so a time of day does not place its seizure. Add seizures.csv."
        )
    length = None if marked.end is None else _signed(marked.end - marked.onset)
    if length is not None and length < 0:
        raise InputError(
            f"A seizure listed for {file.path} ends before it starts. Correct the list, or add seizures.csv."
        )
    return Marked(onset, None if length is None else onset + length, marked.type)
