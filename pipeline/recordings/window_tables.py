"""This module reads tables that have one row for each window: someone's own features, or their model's output."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Times, seconds
from pipeline.errors import InputError
from pipeline.features.catalogue import OF_WINDOWS, SEPARATOR, Column, Feature
from pipeline.recordings.channels import channel_name, is_electrode
from pipeline.recordings.timed_rows import time_order
from pipeline.tables import DateOrder, Table, read_table
from pipeline.tables.table import column_key

NOT_FEATURES = {
    *("label", "labels", "class", "target", "y", "phase", "preictal", "ictal", "seizure"),
    *("index", "unnamed:_0", "id", "row", "window", "epoch", "patient", "time_to_seizure"),
}
"""Columns that are never used as features, because training on one of them would hand the model the answer."""

_DECISIONS = {
    **dict.fromkeys(("1", "true", "yes", "y", "preictal"), True),
    **dict.fromkeys(("0", "false", "no", "n", "interictal"), False),
}
_SHORTEST_WINDOW_SECONDS = 0.1
_LONGEST_WINDOW_SECONDS = 600
_ROUNDING_ERROR = 1e-6


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """The features in a user's table, with the windows in time order."""

    times: Times
    window_seconds: float
    columns: list[str]
    values: NDArray[np.float32]
    """The shape is (columns, windows). A missing value is NaN."""
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class OutputTable:
    """A model's output, with one value for each window in time order. It has `firing_power` or else `positive`."""

    times: Times
    window_seconds: float
    firing_power: NDArray[np.float64] | None
    positive: NDArray[np.bool_] | None
    """Whether the model called each window preictal."""
    alarm: NDArray[np.bool_] | None
    """Whether an alarm was raised at each window, or None if the table does not say."""


def read_feature_table(path: Path, date_order: DateOrder | None = None) -> FeatureTable:
    """Read a table with a `time` column and one column for each feature.

    Columns of text, and those in `NOT_FEATURES`, are left out with a warning.

    Raises:
        InputError: If a cell cannot be read, the times are not those of windows, or no column holds numbers.
    """
    table = read_table(path, ["time"], date_order=date_order)
    times, window_seconds, order = _read_windows(table)
    columns: dict[str, NDArray[np.float32]] = {}
    warnings = []
    for key, typed_name in table.names.items():
        if key == "time":
            continue
        if key in NOT_FEATURES or table.is_text(key):
            warnings.append(f"Column “{typed_name}” is not a feature and is left out.")
            continue
        with np.errstate(over="ignore"):  # A number too large for float32 becomes infinite.
            values = table.numbers(key)[order].astype(np.float32)
        if np.isinf(values).any():
            warnings.append(f"Column “{typed_name}” has infinite values, which count as missing.")
            values[np.isinf(values)] = np.nan
        name = column_name(typed_name, OF_WINDOWS)
        if name in columns:
            raise InputError(f"{path} has two columns for “{name}”. Rename or remove one.")
        columns[name] = values
    if not any(np.isfinite(values).any() for values in columns.values()):
        raise InputError(f"{path} has no column of numbers beside “time”. Add one column for each feature.")
    del table  # It is the largest thing in memory, and stacking makes one more copy of the values.
    return FeatureTable(times, window_seconds, list(columns), np.stack(list(columns.values())), warnings)


def column_name(typed: str, known: Mapping[str, Feature]) -> str:
    """Return the usual name for a feature column: `t3 Power Theta` becomes `T7__power_theta`.

    Args:
        typed: The column's name as the user typed it.
        known: The features that are recognised, by key. Any other keeps its spelling.
    """
    # Try each place where the channel could end and the feature begin, from no channel at all onwards.
    for gap in re.finditer(r"^|[\s_]+", typed):
        channel = typed[: gap.start()]
        feature = column_key(typed[gap.end() :])
        if feature not in known:
            continue
        if SEPARATOR in gap[0] or channel in ("", "EEG") or is_electrode(channel_name(channel)):
            return Column(channel_name(channel), known[feature]).name
    channel, separator, feature = typed.rpartition(SEPARATOR)
    return channel_name(channel) + separator + feature


def read_output_table(path: Path, date_order: DateOrder | None = None) -> OutputTable:
    """Read a table with the columns `time`, `firing_power` or else `prediction`, and optionally `alarm`.

    A window whose Firing Power is missing is left out, as a gap.

    Raises:
        InputError: If a cell cannot be read or is out of range, or the times are not those of windows.
    """
    table = read_table(path, ["time"], date_order=date_order)
    has_power = table.has_values("firing_power")
    if not has_power and not table.has_values("prediction"):
        raise InputError(f"{path} has no “prediction” or “firing_power” column with values. Add one of them.")
    times, window_seconds, order = _read_windows(table)
    alarm = _read_decisions(table, "alarm")[order] if table.has_values("alarm") else None
    if not has_power:
        positive = _read_decisions(table, "prediction")[order]
        return OutputTable(times, window_seconds, firing_power=None, positive=positive, alarm=alarm)

    power = table.numbers("firing_power")
    table.refuse((power < 0) | (power > 1 + _ROUNDING_ERROR), "firing_power", "must be a number from 0 to 1.")
    power = power[order]
    has_value = ~np.isnan(power)
    if alarm is not None:
        alarm = alarm[has_value]
    return OutputTable(times[has_value], window_seconds, firing_power=power[has_value], positive=None, alarm=alarm)


def _read_decisions(table: Table, key: str) -> NDArray[np.bool_]:
    """Return a column of yes-or-no cells. A missing cell is no."""
    decisions = table.keywords(key, _DECISIONS, "0 or 1. Turn probabilities into decisions first")
    return np.array(decisions, dtype=bool)


def _read_windows(table: Table) -> tuple[Times, float, NDArray[np.intp]]:
    """Drop any row of units or totals from `table`, and read its `time` column.

    Returns:
        The sorted times, the length of a window in seconds (their commonest step), and the rows' positions in that
        order.
    """
    table.drop_units_and_totals("time")
    if len(table) < 2:
        raise InputError(f"{table.path} has fewer than two rows of data. It needs one row for each window.")
    times = table.times("time")
    order = time_order(table, "time", times, "appears twice. Each window needs its own time, with seconds.")
    times = times[order]
    step_seconds = np.round(np.diff(times) / seconds(1), 2)
    steps, counts = np.unique(step_seconds, return_counts=True)
    window_seconds = float(steps[counts.argmax()])
    if not _SHORTEST_WINDOW_SECONDS <= window_seconds <= _LONGEST_WINDOW_SECONDS:
        raise InputError(
            f"{table.path}: rows are mostly {window_seconds:g} s apart. Windows must last 0.1 s to 10 min."
        )
    return times, window_seconds, order
