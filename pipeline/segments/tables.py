"""This module reads a table with one labelled segment a row: BEED, the Bonn table, EpilepsyNet's, or a user's own."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pipeline.errors import InputError
from pipeline.features.catalogue import FEATURES, PUBLISHED
from pipeline.recordings.window_tables import NOT_FEATURES, column_name
from pipeline.segments import bonn
from pipeline.segments.data import MOST_CLASSES, MOST_VALUES, PHASES, Rows, Segments, Values
from pipeline.tables import Table, read_table
from pipeline.tables.table import MISSING, UNNAMED, column_key

LABELS = ("multi_class_label", "y", "label", "class", "target")
"""A table's classes are in the column that has one of these names."""
GROUPS = ("patient", "subject", "recording", "group")
"""The first of these that a table has, with or without `_id`, keeps its segments together."""
_BEED = ["healthy", "generalised seizure", "focal seizure", "seizure event"]
_BEED_COLUMNS = 16
_YES_AND_NO = ({"0", "1"}, {"false", "true"}, {"no", "yes"})
_LARGEST_VALUE = 1e30
_NOT_A_FEATURE = re.compile(
    rf"({'|'.join(GROUPS)})(_?id)?|{'|'.join(NOT_FEATURES)}|.*_label|unnamed.*|(segment_|row_)?(id|index)|row|time(stamp)?"
)


def read_segment_table(path: Path, label: str = "", group: str = "", seizure: Sequence[str] = ()) -> Segments:
    """Read a table of features, or the Bonn table of samples, as labelled segments.

    Args:
        path: The table.
        label: The name of the column of classes, if it is not one of `LABELS`.
        group: The name of the column of patients or recordings, if it is not one of `GROUPS`.
        seizure: The labels that mean a seizure, if their spelling does not say so.

    Raises:
        InputError: If the table cannot be used. The message says where, and what to do.
    """
    label_pattern = column_key(label) if label else "|".join(LABELS)
    table = read_table(path, [label_pattern], row_names=True)
    label_key = column_key(label) or _label_column(table)
    table.drop_units_and_totals(next(iter(table.names)))
    group_key = _group_column(path, table, group)
    other_keys = [key for key in table.names if key not in (label_key, group_key) and table.has_values(key)]
    feature_keys = _feature_columns(path, table, other_keys)
    values = _values(table, feature_keys)
    numbered_columns = len(feature_keys) if _are_numbered(feature_keys) else 0

    spellings, labels = _codes(table, label_key)
    if len(spellings) > MOST_CLASSES:
        raise InputError(f"{path} has over {MOST_CLASSES} labels in “{table.names[label_key]}”. Give another --label.")
    layout, classes, seizure_classes = _meanings(spellings, label_key, numbered_columns)
    if seizure:
        seizure_classes = [_class_named(path, name, spellings, classes) for name in seizure]
    groups, unit = _groups(table, group_key, labels)
    description: dict[str, Any] = {
        "layout": layout,
        "classes": classes,
        "labels": labels,
        "seizure": seizure_classes,
        "groups": groups,
        "unit": unit,
    }
    unused = [table.names[key] or "the first column" for key in other_keys if key not in feature_keys]
    if unused:
        description["warnings"] = [f"Not used as features, being names, labels or text: {', '.join(unused)}."]

    if numbered_columns == bonn.SAMPLES:
        incomplete = np.isnan(values.sum(axis=1))
        table.refuse(incomplete, label_key, "is in a row with a missing sample. Complete or remove it.")
        return Segments.of_signals(values[:, None], [""], bonn.RATE, **description)
    return Segments(columns=_feature_names(path, table, feature_keys), features=values, **description)


def _label_column(table: Table) -> str:
    """Return the key of the one column that has a usual name for the classes."""
    present = [key for key in LABELS if key in table]
    if len(present) > 1:
        names = " and ".join(f"“{table.names[key]}”" for key in present)
        raise InputError(f"{table.path} has both {names}. Say which holds the classes with --label.")
    return present[0]


def _group_column(path: Path, table: Table, wanted: str) -> str:
    """Return the key of the `wanted` column, or else of the first with a usual name for groups, or else nothing."""
    if wanted:
        if column_key(wanted) not in table:
            raise InputError(f"{path} has no “{wanted}” column. Correct --group.")
        return column_key(wanted)
    for name in GROUPS:
        for key in (name, f"{name}_id", f"{name}id"):
            if key in table:
                return key
    return ""


def _feature_columns(path: Path, table: Table, candidates: list[str]) -> list[str]:
    """Return the keys of the candidate columns that hold features, and not names, labels or text."""
    keys = [key for key in candidates if not _NOT_A_FEATURE.fullmatch(key) and not table.is_text(key)]
    if not keys or not len(table):
        raise InputError(f"{path} has no rows of numbers beside its labels. Add one column a feature.")
    if len(keys) * len(table) > MOST_VALUES:
        raise InputError(f"{path} has over {MOST_VALUES:,} values. Use fewer rows or columns.")
    # Known columns are put in one order, so that their order in the file changes nothing.
    if _are_numbered(keys):
        return sorted(keys, key=lambda key: int(key.removeprefix("x")))
    if set(keys) <= set(PUBLISHED):
        return [key for key in PUBLISHED if key in keys]
    return keys


def _are_numbered(keys: list[str]) -> bool:
    """Return whether the columns are X1, X2 and so on, as in BEED and the Bonn table."""
    return set(keys) == {f"x{number}" for number in range(1, len(keys) + 1)}


def _feature_names(path: Path, table: Table, keys: list[str]) -> list[str]:
    if _are_numbered(keys):
        return [key.upper() for key in keys]
    names = [column_name(table.names[key], FEATURES) for key in keys]
    if len(set(names)) < len(names):
        raise InputError(f"{path} has two columns for “{max(names, key=names.count)}”. Rename or remove one.")
    return names


def _values(table: Table, keys: list[str]) -> Values:
    """Return some columns' numbers. An infinite value, which an entropy may well have, counts as missing."""
    values = np.empty((len(table), len(keys)), dtype=np.float32)
    for position, key in enumerate(keys):
        numbers = table.numbers(key)
        values[:, position] = np.where(np.abs(numbers) < _LARGEST_VALUE, numbers, np.nan)
    return values


def _groups(table: Table, group_key: str, labels: Rows) -> tuple[Rows | None, str]:
    """Return each row's group, if the table tells, and the word for a group, such as “patient”."""
    if group_key:
        _, groups = _codes(table, group_key)
        unit = group_key.removesuffix("id").replace("_", " ").strip()
        return groups, unit or group_key
    recordings = _bonn_recordings(table, labels)
    if recordings is None:
        return None, ""
    return recordings, "recording"


def _spelling(text: str) -> str:
    """Return a label in the form in which it is compared: `1.0` is `1`, and neither case nor a full stop counts."""
    plain = unicodedata.normalize("NFKC", text).strip().rstrip(".").casefold()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain)


def _numbers_first(spelling: str) -> tuple[int, str]:
    """Return a key that sorts whole numbers by their size, and words after them."""
    return (len(spelling) if spelling.isdecimal() else 99), spelling


def _codes(table: Table, key: str) -> tuple[list[str], Rows]:
    """Return a column's distinct values in order, and the position among them of each row's value."""
    text_of_row, texts = pd.factorize(np.array(table.texts(key), dtype=object))
    spellings = [_spelling(text) for text in texts]
    is_missing = np.array([spelling in MISSING and spelling != "none" for spelling in spellings])  # “None” is a label.
    table.refuse(is_missing[text_of_row], key, "needs a value. Fill it in, or remove the row.")
    distinct = sorted(set(spellings), key=_numbers_first)
    position_of = {spelling: position for position, spelling in enumerate(distinct)}
    return distinct, np.array([position_of[spelling] for spelling in spellings])[text_of_row]


def _meanings(spellings: list[str], label_key: str, numbered_columns: int) -> tuple[str, list[str], list[int]]:
    """Recognise a published table by its labels and by how many columns X1, X2 and so on it has.

    Returns:
        The layout in words, the name of each label's class, and the positions of the classes that are seizures.
    """
    layout = "labelled table"
    names: dict[str, str] = {}
    seizure_names = ["seizure", "ictal"]
    if label_key == "multi_class_label" and set(spellings) <= set("0123"):
        layout = "EpilepsyNet feature table"
        names = dict(zip("0123", PHASES, strict=True))
    elif numbered_columns == bonn.SAMPLES and set(spellings) <= set("12345"):
        layout = "Bonn table"
        names = dict(zip("54321", bonn.CLASSES.values(), strict=True))
    elif numbered_columns == _BEED_COLUMNS and spellings == list("0123"):
        layout = "BEED table"
        names = dict(zip("0123", _BEED, strict=True))
        seizure_names = _BEED[1:]
    elif set(spellings) in _YES_AND_NO:
        seizure_names = spellings[1:]
    classes = [names.get(spelling, spelling) for spelling in spellings]
    return layout, classes, [position for position, name in enumerate(classes) if name in seizure_names]


def _class_named(path: Path, name: str, spellings: list[str], classes: list[str]) -> int:
    """Return the position of the class that the user named, by its label in the table or by its meaning."""
    for known in (spellings, classes):
        if _spelling(name) in known:
            return known.index(_spelling(name))
    raise InputError(f"{path} has no label “{name}”. Give --seizure some of: {', '.join(spellings)}.")


def _bonn_recordings(table: Table, labels: Rows) -> Rows | None:
    """Return each row's recording, if all rows are named as in the Bonn table: X21.V1.791 is piece 21 of V1.791."""
    first_key = next(iter(table.names))
    if not (first_key.startswith(UNNAMED) or table.is_text(first_key)):
        return None
    names = pd.Series(table.texts(first_key)).str.upper().str.extract(r"^X\d+\.(V.+)$")[0]
    if names.isna().any():
        return None
    recordings, _ = pd.factorize(names + " " + labels.astype(str), sort=True)
    return np.asarray(recordings)
