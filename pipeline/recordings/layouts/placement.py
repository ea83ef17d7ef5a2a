"""This module puts a patient's files, and the seizures marked in them, on one wall clock."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pipeline.clock import Time, plain, seconds, seconds_between, to_time
from pipeline.errors import InputError
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import DAY_SECONDS, Listing, SeizureMark
from pipeline.tables import DateOrder, read_table
from pipeline.timeline import Seizure

SLACK_SECONDS = 60
"""How far clocks may disagree, and files overlap, without anything being wrong."""
_REMEDY = "a recordings table with the columns “file” and “start”"


def given_starts(path: Path | None, files: Sequence[EdfFile], date_order: DateOrder | None) -> dict[EdfFile, Time]:
    """Return the start of each of `files` that the `recordings` table at `path` names, if there is such a table."""
    if path is None:
        return {}
    table = read_table(path, ["file", "start"], date_order=date_order, text=True)
    starts: dict[EdfFile, Time] = {}
    for row, (name, start) in enumerate(zip(table.texts("file"), table.times("start"), strict=True)):
        named = [file for file in files if _is_called(file, name)]
        if len(named) != 1 or named[0] in starts:
            raise table.error(row, "file", "must name exactly one EEG file of the folder, and only once. Correct it.")
        starts[named[0]] = start
    return starts


def _is_called(file: EdfFile, name: str) -> bool:
    """Return whether a file's path ends in `name`, in any letter case, with or without its suffix."""
    ending = "/" + name.replace("\\", "/").lower()
    return any(f"/{path.as_posix().lower()}".endswith(ending) for path in (file.path, file.path.with_suffix("")))


def header_start(file: EdfFile) -> Time:
    """Return the start in a file's header, or raise an `InputError` if it has no valid one."""
    if file.start is None:
        raise InputError(f"{file.path} has no valid start date and time in its header. Give it in {_REMEDY}.")
    return file.start


def place_files(
    files: Sequence[EdfFile], listing: Listing, given: Mapping[EdfFile, Time]
) -> tuple[dict[EdfFile, Time], list[str]]:
    """Decide when each file starts: as the user gave it, or else as the layout dates it, or else by its header.

    Where nothing dates the files but a list gives their times of day, they follow each other in its order.

    Args:
        files: The files that hold signals.
        listing: What the corpus's layout says about them.
        given: The starts in the user's `recordings` table.

    Returns:
        Each file's start, and warnings about those that are in doubt.

    Raises:
        InputError: If nothing says where a file belongs.
    """
    known = listing.starts | dict(given)
    starts = {file: known[file] for file in files if file in known}
    if not starts and _only_the_list_places(files, listing):
        warning = (
            "The headers do not date these files, so each is put at its time of day, as soon after the one listed "
            f"before it as can be. Whole days may be missing between them; give the true starts in {_REMEDY}."
        )
        return _starts_in_list_order(files, listing), [warning]

    warnings = []
    for file in files:
        if file in known:
            continue
        starts[file] = header_start(file)
        if not file.date_is_known:
            if len(files) > 1:
                raise InputError(f"{file.path} had its date removed, so its place is unknown. Give it in {_REMEDY}.")
            warnings.append(f"{file.path.name} had its date removed. 1 January 1985 stands in for it.")
        listed_time = listing.times_of_day.get(file)
        if listed_time is not None and abs(_clock_difference(_time_of_day(starts[file]), listed_time)) > SLACK_SECONDS:
            warnings.append(f"The list and the header of {file.path.name} disagree on its start. The header is used.")
    return starts, warnings


def _only_the_list_places(files: Sequence[EdfFile], listing: Listing) -> bool:
    """Return whether a list has every file's time of day, while the headers have no dates that can be true.

    Dates cannot be true if they were removed, or if all are the same and a file starts before the one listed before
    it has ended.
    """
    if any(listing.times_of_day.get(file) is None for file in files):
        return False
    if not all(file.date_is_known for file in files):
        return True
    dates = {_midnight_before(header_start(file)) for file in files}
    if len(dates) > 1:
        return False
    for earlier, later in pairwise(listing.times_of_day):
        gap_seconds = seconds_between(header_start(earlier), header_start(later)) - earlier.seconds
        if gap_seconds < -SLACK_SECONDS:
            return True
    return False


def _starts_in_list_order(files: Sequence[EdfFile], listing: Listing) -> dict[EdfFile, Time]:
    """Start each file at the first moment with its time of day after the file listed before it, less some slack."""
    # Headers that all differ have kept their true times of day, which are then preferred to the list's.
    header_starts = [file.start for file in files]
    trust_headers = len(files) > 1 and None not in header_starts and len(set(header_starts)) == len(files)

    first_file = next(iter(listing.times_of_day))
    earliest = to_time("1985-01-01") if first_file.start is None else _midnight_before(first_file.start)
    starts: dict[EdfFile, Time] = {}
    for file, time_of_day in listing.times_of_day.items():
        if trust_headers or time_of_day is None:
            time_of_day = _time_of_day(header_start(file))
        starts[file] = earliest + seconds(_seconds_until(time_of_day, earliest))
        earliest = starts[file] + seconds(max(file.seconds - SLACK_SECONDS, file.seconds / 2))
    return starts


def place_seizures(
    marks: Mapping[EdfFile, Sequence[SeizureMark]], starts: Mapping[EdfFile, Time]
) -> tuple[tuple[Seizure, ...], list[str]]:
    """Put marked seizures on the wall clock. One that is marked twice, or runs on into the next file, becomes one.

    Args:
        marks: The seizures marked in each file.
        starts: When each file starts.

    Returns:
        The seizures in time order, and a warning for each that ends after its file does.
    """
    seizures: list[Seizure] = []
    warnings = []
    for file in sorted(marks, key=lambda file: starts[file]):
        for mark in marks[file]:
            if math.isnan(mark.onset):
                _end_open_seizure(seizures, file, starts[file] + seconds(mark.end or 0))
                continue
            if mark.by_clock:
                mark = _relative_to_file(mark, file, starts[file])
            seizure = mark.as_seizure(starts[file])
            seizures.append(seizure)
            overrun = _seconds_past_file(mark, file)
            if overrun > 1:
                warnings.append(
                    f"The seizure at {plain(seizure.onset)} ends {overrun:.0f} s after {file.path.name} does. "
                    "Its end is kept as listed."
                )
    return _merge_overlapping(seizures), warnings


def _end_open_seizure(seizures: list[Seizure], file: EdfFile, end: Time) -> None:
    """Give the last of `seizures` the end that `file` marks. It must have none yet, and be at most a day old."""
    is_open = bool(seizures) and seizures[-1].end is None
    if not is_open or not 0 <= seconds_between(seizures[-1].onset, end) <= DAY_SECONDS:
        raise InputError(f"{file.path} marks the end of a seizure whose onset is nowhere. Add seizures.csv.")
    seizures[-1] = replace(seizures[-1], end=end)


def _relative_to_file(mark: SeizureMark, file: EdfFile, file_start: Time) -> SeizureMark:
    """Turn a mark in times of day into one in seconds after the start of its file."""
    onset = _seconds_until(mark.onset, file_start)
    if onset + DAY_SECONDS < file.seconds:
        raise InputError(
            f"{file.path} lasts over a day, so a time of day does not place its seizure. Add seizures.csv."
        )
    if mark.end is None:
        return SeizureMark(onset, None, mark.type)
    duration = _clock_difference(mark.onset, mark.end)
    if duration < 0:
        raise InputError(
            f"A seizure listed for {file.path} ends before it starts. Correct the list, or add seizures.csv."
        )
    return SeizureMark(onset, onset + duration, mark.type)


def _seconds_past_file(mark: SeizureMark, file: EdfFile) -> float:
    """Return how long a seizure that begins in a file's EEG goes on after it, and 0 for any other seizure."""
    if not file.signals or mark.end is None or mark.onset > file.seconds:
        return 0
    return max(mark.end - file.seconds, 0)


def _merge_overlapping(seizures: Sequence[Seizure]) -> tuple[Seizure, ...]:
    """Return seizures in time order, with those that overlap joined into one that has the latest end."""
    merged: list[Seizure] = []
    for seizure in sorted(seizures, key=lambda seizure: seizure.onset):
        if merged and seizure.onset <= merged[-1].last_moment:
            ends = [end for end in (merged[-1].end, seizure.end) if end is not None]
            merged[-1] = replace(merged[-1], end=max(ends, default=None))
        else:
            merged.append(seizure)
    return tuple(merged)


def _midnight_before(time: Time) -> Time:
    return to_time(time.astype("datetime64[D]"))


def _time_of_day(time: Time) -> float:
    """Return the seconds since the midnight before `time`."""
    return seconds_between(_midnight_before(time), time)


def _seconds_until(time_of_day: float, start: Time) -> float:
    """Return the seconds from `start` until the clock next shows `time_of_day`, in seconds after midnight."""
    return (time_of_day - _time_of_day(start)) % DAY_SECONDS


def _clock_difference(first: float, second: float) -> float:
    """Return the seconds from one time of day to another, the shorter way round the clock. They may be negative."""
    half_day = DAY_SECONDS / 2
    return (second - first + half_day) % DAY_SECONDS - half_day
