"""This module reads the `seizures`, `vigilance` (or `hypnogram`) and `events` tables of a patient folder."""

from pathlib import Path

import numpy as np

from pipeline.clock import minutes
from pipeline.errors import InputError
from pipeline.recordings.layouts.bids import is_bids_events
from pipeline.recordings.patients_table import read_facts
from pipeline.recordings.timed_rows import read_spans, time_order
from pipeline.recordings.vigilance import read_vigilance_table
from pipeline.tables import DateOrder, find_table, read_table
from pipeline.timeline import History, Seizure, Span

LONGEST_SEIZURE_HOURS = 24


def read_seizures(path: Path, date_order: DateOrder | None = None) -> tuple[Seizure, ...]:
    """Read a seizures table, and return its seizures in time order.

    Args:
        path: A table with an `onset` column, and optionally `end`, `type` and `vigilance`.
        date_order: Whether the day or the month comes first in its dates, where they could mean either.

    Raises:
        InputError: If a time cannot be read, an onset is listed twice or an end does not fit its onset.
    """
    table = read_table(path, ["onset"], date_order=date_order, text=True)
    onsets = table.times("onset", bare_midnight=False)
    ends = table.times("end", optional=True)
    table.refuse(ends < onsets, "end", "is before the onset. Correct one of them.")
    table.refuse(
        ends > onsets + minutes(LONGEST_SEIZURE_HOURS * 60),
        "end",
        f"is more than {LONGEST_SEIZURE_HOURS} h after the onset. Correct one of them.",
    )
    types = table.texts("type")
    states = table.texts("vigilance")
    seizures = []
    for row in time_order(table, "onset", onsets, "is listed twice. Remove one of the rows."):
        end = None if np.isnat(ends[row]) else ends[row]
        seizures.append(Seizure(onsets[row], end, types[row], states[row]))
    return tuple(seizures)


def missing_seizures_error(folder: Path) -> InputError:
    """Return the error for a folder that does not say when, or whether, its patient had seizures."""
    return InputError(
        f"{folder} has no seizures table, and nothing else there lists seizures. Add seizures.csv with an "
        "“onset” column, and no rows under it if the patient had no seizures."
    )


def read_history(folder: Path, seizures: tuple[Seizure, ...], date_order: DateOrder | None = None) -> History:
    """Return `seizures` together with the vigilance, events and clinical facts that the folder's tables give."""
    vigilance_path = find_table(folder, "vigilance") or find_table(folder, "hypnogram")
    vigilance = read_vigilance_table(vigilance_path, date_order) if vigilance_path else ()
    return History(seizures, vigilance, _read_events(folder, date_order), facts=read_facts(folder))


def _read_events(folder: Path, date_order: DateOrder | None) -> tuple[Span, ...]:
    """Return the spans in the folder's events table, if it has one. A BIDS file of that name is another thing."""
    path = find_table(folder, "events")
    if path is None or is_bids_events(path):
        return ()
    table = read_table(path, ["start", "label"], date_order=date_order, text=True)
    return read_spans(table, table.times("end", optional=True), table.texts("label"))
