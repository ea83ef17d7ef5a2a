"""A table's columns as times, numbers and text, with errors that name the cell."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from pipeline.clock import TIME_DTYPE, Times
from pipeline.errors import InputError
from pipeline.tables.spellings import BadCell, DateOrder, parse_numbers, parse_times

__all__ = ["DateOrder", "Table", "column_key"]

T = TypeVar("T")
UNNAMED = "unnamed"
MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "nat", "#n/a", "#div/0!", "#num!", "#value!")


def column_key(name: object) -> str:
    """A column's name or a keyword without its spelling: `SOP minutes` is `sop_minutes`."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", str(name)).strip().rstrip(".").lower())


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype("str").fillna("").str.strip()


class Table:
    """Rows are indexed by their number in the file. Empty rows and unnamed columns are left out."""

    def __init__(self, path: Path, header: Sequence[object], frame: pd.DataFrame, date_order: DateOrder | None) -> None:
        self.path = path
        self.date_order = date_order
        self.names: dict[str, str] = {}
        """Each column's name as typed, by its key."""
        columns = {}
        filled = np.zeros(len(frame), dtype=bool)
        for position, name in enumerate(header):
            key = column_key(name)
            if not key:
                continue
            if key in columns:
                raise InputError(f"{path} has two columns called “{name}”. Rename or remove one.")
            self.names[key] = str(name).strip()
            columns[key] = cells = frame.iloc[:, position]
            if not filled.all():
                rest = cells[~filled]
                filled[~filled] = rest.notna() if is_numeric_dtype(rest) else _as_text(rest) != ""
        self._columns, self.rows = columns, frame.index.to_numpy()
        self.keep(filled)

    def keep(self, wanted: NDArray[np.bool_]) -> None:
        """Drop the other rows."""
        if not wanted.all():
            self._columns = {key: cells[wanted] for key, cells in self._columns.items()}
            self.rows = self.rows[wanted]

    def drop_units_and_totals(self, key: str) -> None:
        """Drop a first row with no number in it, and a last row that `key` calls a total."""
        wanted = np.ones(len(self), dtype=bool)
        if len(self):
            first = (str(cells.iloc[0]) for cells in self._columns.values())
            wanted[0] = any(re.match(r"\s*[-+.]?\d", cell) for cell in first)
            wanted[-1] &= column_key(self._columns[key].iloc[-1]) not in ("total", "totals", "sum", "mean", "average")
        self.keep(wanted)

    def remove_suffix(self, key: str, suffix: str) -> None:
        if key in self:
            self._columns[key] = _as_text(self._columns[key]).str.removesuffix(suffix)

    def has_values(self, key: str) -> bool:
        return key in self and bool(self._columns[key].notna().any()) and not self._given(key).empty

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, key: str) -> bool:
        return key in self._columns

    def error(self, position: int, key: str, problem: str) -> InputError:
        """An error about one cell, which `problem` continues: “‘x’ is not a number.”"""
        return self._error_at(int(self.rows[position]), key, problem)

    def _error_at(self, row: int, key: str, problem: str) -> InputError:
        value = _as_text(self._columns[key].loc[[row]]).iloc[0]
        shown = f"“{value[:60]}”" if value else "the empty cell"
        return InputError(f"{self.path}, row {row}, column “{self.names[key]}”: {shown} {problem}")

    def refuse(self, bad: NDArray[np.bool_], key: str, problem: str) -> None:
        """Raise for the first row that `bad` marks, if there is one."""
        if bad.any():
            raise self.error(int(bad.argmax()), key, problem)

    def _given(self, key: str) -> pd.Series:
        text = _as_text(self._columns[key])
        return text[~text.str.lower().isin(MISSING)]

    def texts(self, key: str) -> list[str]:
        """The cells as text; all empty if the table has no such column."""
        if key not in self:
            return [""] * len(self)
        return [
            " ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split())
            for cell in _as_text(self._columns[key])
        ]

    def is_text(self, key: str) -> bool:
        """Whether the column holds words, rather than numbers with a slip or two."""
        if is_numeric_dtype(self._columns[key]):
            return False
        return bool(self._given(key).str.fullmatch(r"[-+−]?[\d.,\s]+([eE][-+]?\d+)?").mean() < 0.5)

    def numbers(self, key: str) -> NDArray[np.float64]:
        """The cells as numbers, NaN where they are missing."""
        cells = self._columns[key]
        if not is_numeric_dtype(cells):
            try:
                cells = parse_numbers(self._given(key)).reindex(cells.index)
            except BadCell as bad:
                raise self._error_at(bad.row, key, bad.problem) from None
        return np.asarray(cells.to_numpy(dtype=np.float64, na_value=np.nan))

    def times(self, key: str, *, optional: bool = False, bare_midnight: bool = True) -> Times:
        """The cells as wall-clock times. An optional column gives NaT where they are missing.

        Spreadsheets write midnight as a bare date. Without `bare_midnight`, that is a missing time.
        """
        if optional and key not in self:
            return np.full(len(self), "NaT", dtype=TIME_DTYPE)
        cells = self._columns[key]
        if not is_datetime64_any_dtype(cells) or cells.dt.tz is not None:
            try:
                cells = parse_times(self._given(key), self.date_order, bare_midnight).reindex(cells.index)
            except BadCell as bad:
                raise self._error_at(bad.row, key, bad.problem) from None
        times = np.asarray(cells.to_numpy(dtype=TIME_DTYPE))
        given = times[~np.isnat(times)]
        if len(given) > 1 and (given == given.astype("datetime64[D]")).all():
            self.refuse(~np.isnat(times), key, "and the rest of its column have no time of day. Add the times.")
        if not optional:
            self.refuse(np.isnat(times), key, "needs a date and time, such as 2024-01-31 14:05:00.")
        return times

    def keywords(self, key: str, meanings: Mapping[str, T], expected: str) -> list[T | None]:
        """The meaning of each cell, in any letter case; None where it is missing."""
        codes, words = pd.factorize(_as_text(self._columns[key]))
        known: list[T | None] = []
        for code, word in enumerate(words):
            spelling = re.sub(r"^(\d)[.,]0+$", r"\1", column_key(word))
            if spelling not in meanings and word.lower() not in MISSING:
                self.refuse(codes == code, key, f"is not {expected}.")
            known.append(meanings.get(spelling))
        return [known[code] for code in codes.tolist()]
