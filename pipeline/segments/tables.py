"""A table with one labelled segment a row: BEED, the Bonn table, EpilepsyNet's features, or a user's own."""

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
from pipeline.segments.data import MOST_CLASSES, MOST_VALUES, Rows, Segments
from pipeline.tables import Table, read_table
from pipeline.tables.table import MISSING, UNNAMED, column_key

LABELS = ("multi_class_label", "y", "label", "class", "target")
GROUPS = ("patient", "subject", "recording", "group")
"""The first of these that a table has, with or without `_id`, keeps its segments together."""
PHASES = ["normal", "pre-seizure", "seizure", "post-seizure"]
_BEED = ["healthy", "generalised seizure", "focal seizure", "seizure event"]
_NOT_A_FEATURE = re.compile(
    rf"({'|'.join(GROUPS)})(_?id)?|{'|'.join(NOT_FEATURES)}|.*_label|unnamed.*|(segment_|row_)?(id|index)|row|time(stamp)?"
)


def read_segment_table(path: Path, label: str = "", group: str = "", seizure: Sequence[str] = ()) -> Segments:
    """`label` and `group` name columns, and `seizure` labels, where the table's own names do not tell."""
    table = read_table(path, ["|".join([column_key(label)] if label else LABELS)], row_names=True)
    label = column_key(label) or _label_column(table)
    table.drop_units_and_totals(next(iter(table.names)))
    if group and column_key(group) not in table:
        raise InputError(f"{path} has no “{group}” column. Correct --group.")
    named = [key for stem in GROUPS for key in (stem, f"{stem}_id", f"{stem}id") if key in table]
    group = column_key(group) or next(iter(named), "")
    others = [key for key in table.names if key not in (label, group) and table.has_values(key)]
    keys = [key for key in others if not _NOT_A_FEATURE.fullmatch(key) and not table.is_text(key)]
    if not keys or not len(table):
        raise InputError(f"{path} has no rows of numbers beside its labels. Add one column a feature.")
    if len(keys) * len(table) > MOST_VALUES:
        raise InputError(f"{path} has over {MOST_VALUES:,} values. Use fewer rows or columns.")
    numbered = {f"x{n}" for n in range(1, len(keys) + 1)} == set(keys)
    published = list(PUBLISHED)
    # Known columns are put in one order, so that their order in the file changes nothing.
    if numbered or set(keys) <= set(published):
        keys.sort(key=lambda key: int(key[1:]) if numbered else published.index(key))
    values = np.empty((len(table), len(keys)), dtype=np.float32)
    for position, key in enumerate(keys):
        numbers = table.numbers(key)
        values[:, position] = np.where(np.abs(numbers) < 1e30, numbers, np.nan)  # An entropy may well be infinite.
    spellings, labels = _codes(table, label)
    if len(spellings) > MOST_CLASSES:
        raise InputError(f"{path} has over {MOST_CLASSES} labels in “{table.names[label]}”. Give another --label.")
    is_signal = numbered and len(keys) == bonn.SAMPLES
    layout, classes, seizures = _meanings(spellings, label, len(keys) * numbered)
    found: dict[str, Any] = {"layout": layout, "classes": classes, "labels": labels}
    found["seizure"] = [_class_named(path, name, spellings, classes) for name in seizure] or seizures
    if group:
        found |= {
            "groups": _codes(table, group)[1],
            "unit": group.removesuffix("id").replace("_", " ").strip() or group,
        }
    elif (recordings := _bonn_recordings(table, labels)) is not None:
        found |= {"groups": recordings, "unit": "recording"}
    if unused := [table.names[key] or "the first column" for key in others if key not in keys]:
        found["warnings"] = [f"Not used as features, being names, labels or text: {', '.join(unused)}."]
    if is_signal:
        table.refuse(np.isnan(values.sum(axis=1)), label, "is in a row with a missing sample. Complete or remove it.")
        return Segments.of_signals(values[:, None], [""], bonn.RATE, **found)
    columns = [key.upper() if numbered else column_name(table.names[key], FEATURES) for key in keys]
    if len(set(columns)) < len(columns):
        raise InputError(f"{path} has two columns for “{max(columns, key=columns.count)}”. Rename or remove one.")
    return Segments(columns=columns, features=values, **found)


def _label_column(table: Table) -> str:
    present = [key for key in LABELS if key in table]
    if len(present) > 1:
        names = " and ".join(f"“{table.names[key]}”" for key in present)
        raise InputError(f"{table.path} has both {names}. Say which holds the classes with --label.")
    return present[0]


def _spelling(text: str) -> str:
    """`1.0` is `1`, and neither letter case nor a full stop counts."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", text).strip().rstrip(".").casefold())


def _codes(table: Table, key: str) -> tuple[list[str], Rows]:
    """A column's distinct values in order, and which one each row has."""
    codes, typed = pd.factorize(np.array(table.texts(key), dtype=object))
    spelt = list(map(_spelling, typed))
    absent = np.array([text in MISSING and text != "none" for text in spelt])
    table.refuse(absent[codes], key, "needs a value. Fill it in, or remove the row.")
    known = sorted(set(spelt), key=lambda text: (len(text) if text.isdecimal() else 99, text))
    position = {text: number for number, text in enumerate(known)}
    return known, np.array([position[text] for text in spelt])[codes]


def _meanings(spellings: list[str], label: str, numbered_columns: int) -> tuple[str, list[str], list[int]]:
    """The layout, the names of the classes, and those that are seizures."""
    layout, names, seizures = "labelled table", {}, ["seizure", "ictal"]
    if label == "multi_class_label" and set(spellings) <= set("0123"):
        layout, names = "EpilepsyNet feature table", dict(zip("0123", PHASES, strict=True))
    elif numbered_columns == bonn.SAMPLES and set(spellings) <= set("12345"):
        layout, names = "Bonn table", dict(zip("54321", bonn.CLASSES.values(), strict=True))
    elif numbered_columns == 16 and spellings == list("0123"):
        layout, names, seizures = "BEED table", dict(zip("0123", _BEED, strict=True)), _BEED[1:]
    elif len(spellings) == 2 and set(spellings) in ({"0", "1"}, {"false", "true"}, {"no", "yes"}):
        seizures = spellings[1:]
    classes = [names.get(spelling, spelling) for spelling in spellings]
    return layout, classes, [number for number, name in enumerate(classes) if name in seizures]


def _class_named(path: Path, name: str, spellings: list[str], classes: list[str]) -> int:
    for known in (spellings, classes):
        if _spelling(name) in known:
            return known.index(_spelling(name))
    raise InputError(f"{path} has no label “{name}”. Give --seizure some of: {', '.join(spellings)}.")


def _bonn_recordings(table: Table, labels: Rows) -> Rows | None:
    """The usual table names a row like X21.V1.791: piece 21 of the recording V1.791."""
    first = next(iter(table.names))
    if not (first.startswith(UNNAMED) or table.is_text(first)):
        return None
    names = pd.Series(table.texts(first)).str.upper().str.extract(r"^X\d+\.(V.+)$")[0]
    return None if names.isna().any() else np.asarray(pd.factorize(names + " " + labels.astype(str), sort=True)[0])
