"""The `seizures`, `vigilance` (or `hypnogram`) and `events` tables of a patient folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.clock import Times, minutes
from pipeline.errors import InputError
from pipeline.recordings.layouts.bids import is_bids_events
from pipeline.recordings.patients_table import facts_of
from pipeline.tables import DateOrder, Table, find_table, read_table
from pipeline.tables.table import column_key
from pipeline.timeline import ASLEEP, AWAKE, History, Seizure, Span

LONGEST_SEIZURE_HOURS = 24
_STAGES: dict[str, str | None] = dict.fromkeys(
    ("n1", "n2", "n3", "n4", "s1", "s2", "s3", "s4", "nrem", "rem", "r"), ASLEEP
)
_STAGES |= dict.fromkeys(("awake", "wake", "w"), AWAKE) | dict.fromkeys(("?", "unscored", "movement_time"), None)
# A bare number is no stage: 0 is wake to some scorers and unscored to others.
_STATES: dict[str, str | None] = {
    **{prefix + stage: state for prefix in ("", "stage_", "sleep_stage_") for stage, state in _STAGES.items()},
    **{f"{prefix}{number}": ASLEEP for prefix in ("stage_", "sleep_stage_") for number in "1234"},
    **dict.fromkeys(("asleep", "sleep", "sleeping"), ASLEEP),
}


def sleep_state(label: str) -> str | None:
    """Asleep or awake for a label such as `Sleep stage 2` or `N3`, and None for any other."""
    return _STATES.get(column_key(label))


def read_seizures(path: Path, date_order: DateOrder | None = None) -> tuple[Seizure, ...]:
    table = read_table(path, ["onset"], date_order=date_order, text=True)
    onsets, ends = table.times("onset", bare_midnight=False), table.times("end", optional=True)
    table.refuse(ends < onsets, "end", "is before the onset. Correct one of them.")
    table.refuse(
        ends > onsets + minutes(LONGEST_SEIZURE_HOURS * 60),
        "end",
        f"is more than {LONGEST_SEIZURE_HOURS} h after the onset. Correct one of them.",
    )
    types, states = table.texts("type"), table.texts("vigilance")
    order = in_time_order(table, "onset", onsets, "is listed twice. Remove one of the rows.")
    return tuple(Seizure(onsets[i], None if np.isnat(ends[i]) else ends[i], types[i], states[i]) for i in order)


def missing_seizures(folder: Path) -> InputError:
    return InputError(
        f"{folder} has no seizures table, and nothing else there lists seizures. Add seizures.csv with an "
        "“onset” column, and no rows under it if the patient had no seizures."
    )


def read_history(folder: Path, seizures: tuple[Seizure, ...], date_order: DateOrder | None = None) -> History:
    """Add the folder's other tables, and the patient's facts, to `seizures`."""
    vigilance = events = tuple[Span, ...]()
    if path := find_table(folder, "vigilance") or find_table(folder, "hypnogram"):
        vigilance = _read_vigilance(path, date_order)
    if (path := find_table(folder, "events")) and not is_bids_events(path):
        table = read_table(path, ["start", "label"], date_order=date_order, text=True)
        events = _spans(table, table.times("end", optional=True), table.texts("label"))
    return History(seizures, vigilance, events, facts=facts_of(folder))


def _read_vigilance(path: Path, date_order: DateOrder | None) -> tuple[Span, ...]:
    table = read_table(path, ["start"], date_order=date_order, text=True)
    column = next((key for key in ("state", "stage", "sleep_stage") if key in table), None)
    if column is None:
        raise InputError(f"{path} has no “state” or “stage” column. Add one.")
    states = table.keywords(column, _STATES, "a known state. Write awake, asleep, or a stage such as W, N2 or REM")
    if "end" in table:
        return merged(_spans(table, table.times("end"), states))
    starts = table.times("start")
    steps = np.diff(np.sort(starts))
    if len(table) < 2 or np.mean(steps == steps.min()) < 0.9 or not 0 < steps.min() / minutes(1) <= 5:
        raise InputError(f"{path} has no “end” column, and its rows are not epochs of one length. Add the ends.")
    return merged(_spans(table, starts + steps.min(), states))


def merged(spans: Sequence[Span]) -> tuple[Span, ...]:
    """In time order, with touching spans of one label joined."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and joined[-1].label == span.label and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(span.end, joined[-1].end), span.label)
        else:
            joined.append(span)
    return tuple(joined)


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
