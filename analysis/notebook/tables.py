"""Any explanation's data as pandas tables. They follow from the shapes of its fields, so a new kind needs no code here.

- A matrix keeps its shape, and is labelled by the fields beside it that `_ROW_LABELS` and `_COLUMN_LABELS` name.
- A series is joined by the other series of the same length.
- A dict becomes names and values.
- A list of dataclasses or of tuples becomes their rows, one under another.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

Fields = Mapping[str, Any]
_ROW_LABELS = ("times", "days", "labels", "channels", "classes")
_COLUMN_LABELS = ("columns", "axes", "classes")
_APPEARANCE = ("colour", "width", "dashed", "on_right", "symbol", "height", "y_range", "y_ticks")


def tables_of(explanation: Any) -> dict[str, pd.DataFrame]:
    """Return a table for each field that has one, by the field's name. The first is the explanation's main table.

    An explanation of single values alone gets one table of one row, called `values`.
    """
    content = _fields_of(explanation)
    tables = {}
    for name, value in content.items():
        if name in _ROW_LABELS + _COLUMN_LABELS and not isinstance(value, dict):
            continue
        table = _table_of(name, content)
        if table is not None:
            tables[name] = table
    return tables or {"values": pd.DataFrame([_single_values(content)])}


def _fields_of(record: Any) -> dict[str, Any]:
    """Return a dataclass's fields and then those of the dataclasses in it, without those that only style a figure."""
    values = {field.name: getattr(record, field.name) for field in fields(record) if field.name not in _APPEARANCE}
    content = {name: value for name, value in values.items() if not is_dataclass(value)}
    for name, value in values.items():
        if is_dataclass(value):
            content |= {f"{name}_{inner_name}": inner for inner_name, inner in _fields_of(value).items()}
    return content


def _table_of(name: str, content: Fields) -> pd.DataFrame | None:
    """Return the table of one field, or None if it holds a single value."""
    value = content[name]
    if isinstance(value, dict):
        return pd.DataFrame({"name": list(value), "value": list(value.values())})
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return _matrix_table(value, content)
    if _is_series(value) and len(value):
        return pd.DataFrame(_series_of_length(len(value), content))
    if isinstance(value, list):
        return _list_table(value, content)
    return None


def _matrix_table(matrix: np.ndarray, content: Fields) -> pd.DataFrame:
    """Return a matrix with its labels. A symmetric one, such as of correlations, has the same on both axes."""
    rows = _labels(_ROW_LABELS, matrix.shape[0], content)
    columns = _labels(_COLUMN_LABELS, matrix.shape[1], content)
    is_square = matrix.shape[0] == matrix.shape[1]
    if rows is None and is_square and np.allclose(matrix, matrix.T, equal_nan=True):
        rows = columns
    return pd.DataFrame(matrix, index=rows, columns=columns)


def _labels(candidates: tuple[str, ...], length: int, content: Fields) -> pd.Index | None:
    """Return the first of the candidate fields that has this length. Numbered labels become their classes' names."""
    for name in candidates:
        labels = content.get(name, ())
        if len(labels) != length:
            continue
        if name == "labels" and "classes" in content:
            return pd.Index(np.array(content["classes"])[labels])
        return pd.Index(labels)
    return None


def _list_table(items: list[Any], context: Fields) -> pd.DataFrame:
    """Return the rows of a list of dataclasses, of a list of such lists (numbered from 1), or of a list of tuples."""
    if not items:
        return pd.DataFrame()
    if is_dataclass(items[0]):
        return pd.concat([_record_rows(item, context) for item in items], ignore_index=True)
    if isinstance(items[0], list):
        numbered = [_list_table(inner, context).assign(number=number) for number, inner in enumerate(items, 1)]
        return pd.concat(numbered, ignore_index=True)
    table = pd.DataFrame(items)
    return table.explode(table.columns[-1], ignore_index=True)


def _record_rows(record: Any, context: Fields) -> pd.DataFrame:
    """Return a dataclass as rows: its longest series, with its single values repeated beside them.

    A matrix with as many rows joins them, if the surrounding explanation's `columns` name its columns.
    """
    content = _fields_of(record)
    length = max((len(value) for value in content.values() if _is_series(value)), default=1)
    table = pd.DataFrame(_single_values(content) | _series_of_length(length, content), index=range(length))
    columns = list(context.get("columns", ()))
    for value in content.values():
        if isinstance(value, np.ndarray) and value.shape == (length, len(columns)):
            table = pd.concat([table, pd.DataFrame(value, columns=columns)], axis=1)
    return table


def _is_single(value: Any) -> bool:
    return value is None or np.isscalar(value)


def _is_series(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1
    return isinstance(value, list | tuple) and all(map(_is_single, value))


def _single_values(content: Fields) -> dict[str, Any]:
    return {name: value for name, value in content.items() if _is_single(value)}


def _series_of_length(length: int, content: Fields) -> dict[str, Any]:
    return {name: value for name, value in content.items() if _is_series(value) and len(value) == length}
