"""The `seizures`, `vigilance` and `events` tables of a patient folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.clock import Times, minutes
from pipeline.errors import InputError
from pipeline.tables import DateOrder, Table, find_table, read_table
from pipeline.timeline import ASLEEP, AWAKE, History, Seizure, Span

LONGEST_SEIZURE_HOURS = 24
_SLEEP_STAGES = ("n1", "n2", "n3", "n4", "s1", "s2", "s3", "s4", "nrem", "rem", "r")
_STATES = dict.fromkeys(("asleep", "sleep", "sleeping", *_SLEEP_STAGES), ASLEEP)
_STATES |= dict.fromkeys(("awake", "wake", "w"), AWAKE)


def seizures_file(folder: Path) -> Path:
    path = find_table(folder, "seizures")
    if path is None:
        raise InputError(
            f"{folder} has no seizures table. Add seizures.csv with an “onset” column, and no rows under "
            "it if the patient had no seizures."
        )
    return path


def read_history(folder: Path, date_order: DateOrder | None = None) -> History:
    seizures = _seizures(read_table(seizures_file(folder), ["onset"], date_order=date_order, text=True))
    vigilance = events = tuple[Span, ...]()
    if path := find_table(folder, "vigilance"):
        table = read_table(path, ["start", "end", "state"], date_order=date_order, text=True)
        states = table.keywords("state", _STATES, "a known state. Write awake, asleep or a sleep stage")
        vigilance = _spans(table, table.times("end"), states)
    if path := find_table(folder, "events"):
        table = read_table(path, ["start", "label"], date_order=date_order, text=True)
        events = _spans(table, table.times("end", optional=True), table.texts("label"))
    return History(seizures, vigilance, events)


def _seizures(table: Table) -> tuple[Seizure, ...]:
    onsets, ends = table.times("onset", bare_midnight=False), table.times("end", optional=True)
    table.refuse(ends < onsets, "end", "is before the onset. Correct one of them.")
    table.refuse(
        ends > onsets + minutes(LONGEST_SEIZURE_HOURS * 60),
        "end",
        f"is more than {LONGEST_SEIZURE_HOURS} h after the onset. Correct one of them.",
    )
    types = table.texts("type")
    order = in_time_order(table, "onset", onsets, "is listed twice. Remove one of the rows.")
    return tuple(Seizure(onsets[row], None if np.isnat(ends[row]) else ends[row], types[row]) for row in order)


def _spans(table: Table, ends: Times, labels: Sequence[str | None]) -> tuple[Span, ...]:
    starts = table.times("start")
    table.refuse(ends < starts, "end", "is before the start. Correct one of them.")
    ends = np.where(np.isnat(ends), starts, ends)
    rows = np.argsort(starts, kind="stable")
    return tuple(Span(starts[row], ends[row], label) for row in rows if (label := labels[row]) is not None)


def in_time_order(table: Table, key: str, times: Times, repeated: str) -> list[int]:
    """The table's rows sorted by `times`. A time that repeats is refused with the words given."""
    order = np.argsort(times, kind="stable")
    twice = np.flatnonzero(np.diff(times[order]) == np.timedelta64(0))
    if twice.size:
        raise table.error(int(order[twice[0] + 1]), key, repeated)
    return list(order.tolist())
