"""Tables with one row a window: someone's own features, or their model's output."""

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
from pipeline.recordings.history import in_time_order
from pipeline.tables import DateOrder, Table, read_table
from pipeline.tables.table import column_key

# Training on one of these would hand the model the answer.
NOT_FEATURES = {
    *("label", "labels", "class", "target", "y", "phase", "preictal", "ictal", "seizure"),
    *("index", "unnamed:_0", "id", "row", "window", "epoch", "patient", "time_to_seizure"),
}
_FLAGS = dict.fromkeys(("1", "true", "yes", "y", "preictal"), True)
_FLAGS |= dict.fromkeys(("0", "false", "no", "n", "interictal"), False)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    times: Times
    window_seconds: float
    columns: list[str]
    values: NDArray[np.float32]
    """One row for each of `columns`."""
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class OutputTable:
    times: Times
    window_seconds: float
    firing_power: NDArray[np.float64] | None
    positive: NDArray[np.bool_] | None
    alarm: NDArray[np.bool_] | None


def _windows(table: Table) -> tuple[Times, float, np.ndarray]:
    """The sorted times, the window length (their usual step), and the rows in that order."""
    table.drop_units_and_totals("time")
    if len(table) < 2:
        raise InputError(f"{table.path} has fewer than two rows of data. It needs one row for each window.")
    times = table.times("time")
    order = np.array(
        in_time_order(table, "time", times, "appears twice. Each window needs its own time, with seconds.")
    )
    steps, counts = np.unique(np.round(np.diff(times[order]) / seconds(1), 2), return_counts=True)
    window = float(steps[counts.argmax()])
    if not 0.1 <= window <= 600:
        raise InputError(f"{table.path}: rows are mostly {window:g} s apart. Windows must last 0.1 s to 10 min.")
    return times[order], window, order


def read_feature_table(path: Path, date_order: DateOrder | None = None) -> FeatureTable:
    table = read_table(path, ["time"], date_order=date_order)
    times, window, order = _windows(table)
    columns: dict[str, NDArray[np.float32]] = {}
    warnings = []
    for key, typed in table.names.items():
        if key == "time":
            continue
        if key in NOT_FEATURES or table.is_text(key):
            warnings.append(f"Column “{typed}” is not a feature and is left out.")
            continue
        with np.errstate(over="ignore"):
            values = table.numbers(key)[order].astype(np.float32)
        if np.isinf(values).any():
            warnings.append(f"Column “{typed}” has infinite values, which count as missing.")
            values[np.isinf(values)] = np.nan
        name = column_name(typed, OF_WINDOWS)
        if name in columns:
            raise InputError(f"{path} has two columns for “{name}”. Rename or remove one.")
        columns[name] = values
    if not any(np.isfinite(values).any() for values in columns.values()):
        raise InputError(f"{path} has no column of numbers beside “time”. Add one column for each feature.")
    del table  # It is the largest thing in memory.
    return FeatureTable(times, window, list(columns), np.stack(list(columns.values())), warnings)


def column_name(typed: str, known: Mapping[str, Feature]) -> str:
    """`t3 Power Theta` is `T7__power_theta`. A feature that is not ours keeps its spelling."""
    for gap in re.finditer(r"^|[\s_]+", typed):
        channel, feature = typed[: gap.start()], column_key(typed[gap.end() :])
        if feature in known and (SEPARATOR in gap[0] or channel in ("", "EEG") or is_electrode(channel_name(channel))):
            return Column(channel_name(channel), known[feature]).name
    channel, separator, feature = typed.rpartition(SEPARATOR)
    return channel_name(channel) + separator + feature


def read_output_table(path: Path, date_order: DateOrder | None = None) -> OutputTable:
    table = read_table(path, ["time"], date_order=date_order)
    has_power = table.has_values("firing_power")
    if not has_power and not table.has_values("prediction"):
        raise InputError(f"{path} has no “prediction” or “firing_power” column with values. Add one of them.")
    times, window, order = _windows(table)

    def flags(key: str) -> NDArray[np.bool_]:
        meanings = table.keywords(key, _FLAGS, "0 or 1. Turn probabilities into decisions first")
        return np.array(meanings, dtype=bool)[order]

    alarm = flags("alarm") if table.has_values("alarm") else None
    if not has_power:
        return OutputTable(times, window, None, flags("prediction"), alarm)
    power = table.numbers("firing_power")
    table.refuse((power < 0) | (power > 1 + 1e-6), "firing_power", "must be a number from 0 to 1.")
    known = ~np.isnan(power[order])  # A window without a value is a gap.
    return OutputTable(times[known], window, power[order][known], None, None if alarm is None else alarm[known])
