"""A `Table` gives its columns as times, numbers or text, with errors that name the cell."""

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

Meaning = TypeVar("Meaning")

UNNAMED = "unnamed"
"""The key of a first column that has no name, where that column is kept."""
MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", "nat", "#n/a", "#div/0!", "#num!", "#value!")
"""What people and spreadsheets write for a missing value, in lower case."""
_TOTALS = ("total", "totals", "sum", "mean", "average")
_STARTS_WITH_NUMBER = r"\s*[-+.]?\d"
_LOOKS_LIKE_NUMBER = r"[-+−]?[\d.,\s]+([eE][-+]?\d+)?"


def column_key(name: object) -> str:
    """Return a column's name, or a keyword, in one spelling: `SOP minutes` becomes `sop_minutes`."""
    words = unicodedata.normalize("NFKC", str(name)).strip().rstrip(".").lower()
    return re.sub(r"[\s-]+", "_", words)


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype("str").fillna("").str.strip()


def _is_filled(cells: pd.Series) -> pd.Series:
    if is_numeric_dtype(cells):
        return cells.notna()
    return _as_text(cells) != ""


class Table:
    """The cells of a table that a user supplied, without its empty rows and unnamed columns.

    Methods take a column by its `key`, which is its name as `column_key` spells it, and return one value for each
    row. A cell that cannot be read raises an `InputError` that names the file, the row and the column.

    Attributes:
        path: The file that the table came from.
        date_order: Whether the day or the month comes first in its dates, if the user said so.
        names: Each column's name as typed, by its key.
        rows: Each row's number in the file.
    """

    def __init__(self, path: Path, header: Sequence[object], frame: pd.DataFrame, date_order: DateOrder | None) -> None:
        """Name the columns of `frame` by `header`. The frame's index holds the rows' numbers in the file."""
        self.path = path
        self.date_order = date_order
        self.rows = frame.index.to_numpy()
        self.names: dict[str, str] = {}
        self._columns: dict[str, pd.Series] = {}
        for position, name in enumerate(header):
            key = column_key(name)
            if not key:
                continue
            if key in self._columns:
                raise InputError(f"{path} has two columns called “{name}”. Rename or remove one.")
            self.names[key] = str(name).strip()
            self._columns[key] = frame.iloc[:, position]
        self._drop_empty_rows()

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, key: str) -> bool:
        return key in self._columns

    def keep(self, wanted: NDArray[np.bool_]) -> None:
        """Keep the rows that `wanted` marks, and drop the others."""
        if not wanted.all():
            self._columns = {key: cells[wanted] for key, cells in self._columns.items()}
            self.rows = self.rows[wanted]

    def _drop_empty_rows(self) -> None:
        """Drop the rows with no filled cell. For speed, each column is looked at only in the rows still in doubt."""
        filled = np.zeros(len(self), dtype=bool)
        for cells in self._columns.values():
            if filled.all():
                break
            filled[~filled] = _is_filled(cells[~filled])
        self.keep(filled)

    def drop_units_and_totals(self, key: str) -> None:
        """Drop a first row that has no number in it, and a last row that the column `key` calls a total."""
        if not len(self):
            return
        wanted = np.ones(len(self), dtype=bool)
        first_row = (str(cells.iloc[0]) for cells in self._columns.values())
        if not any(re.match(_STARTS_WITH_NUMBER, cell) for cell in first_row):
            wanted[0] = False
        if column_key(self._columns[key].iloc[-1]) in _TOTALS:
            wanted[-1] = False
        self.keep(wanted)

    def remove_suffix(self, key: str, suffix: str) -> None:
        """Remove `suffix` from the end of each cell of a column, if the table has that column."""
        if key in self:
            self._columns[key] = _as_text(self._columns[key]).str.removesuffix(suffix)

    def has_values(self, key: str) -> bool:
        """Return whether the column exists and has a cell that is not missing."""
        if key not in self or self._columns[key].isna().all():
            return False
        return not self._non_missing_text(key).empty

    def is_text(self, key: str) -> bool:
        """Return whether the column holds mostly words, rather than numbers with a slip or two."""
        if is_numeric_dtype(self._columns[key]):
            return False
        share_of_numbers = self._non_missing_text(key).str.fullmatch(_LOOKS_LIKE_NUMBER).mean()
        return bool(share_of_numbers < 0.5)

    def texts(self, key: str) -> list[str]:
        """Return the cells as text with single spaces. They are all empty if the table has no such column."""
        if key not in self:
            return [""] * len(self)
        return [
            " ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split())
            for cell in _as_text(self._columns[key])
        ]

    def numbers(self, key: str) -> NDArray[np.float64]:
        """Return the cells as numbers, with NaN where they are missing."""
        cells = self._columns[key]
        if not is_numeric_dtype(cells):
            try:
                cells = parse_numbers(self._non_missing_text(key)).reindex(cells.index)
            except BadCell as bad:
                raise self._error_in_row(bad.row, key, bad.problem) from None
        return np.asarray(cells.to_numpy(dtype=np.float64, na_value=np.nan))

    def times(self, key: str, *, optional: bool = False, bare_midnight: bool = True) -> Times:
        """Return the cells as wall-clock times.

        Args:
            key: The column.
            optional: Give NaT for a missing cell, or for all if the column is missing, rather than refuse.
            bare_midnight: Read a date without a time of day as midnight, which is how spreadsheets write it.
                Several times that are all at midnight are refused either way.
        """
        if optional and key not in self:
            return np.full(len(self), "NaT", dtype=TIME_DTYPE)
        cells = self._columns[key]
        already_wall_clock = is_datetime64_any_dtype(cells) and cells.dt.tz is None
        if not already_wall_clock:
            try:
                cells = parse_times(self._non_missing_text(key), self.date_order, bare_midnight).reindex(cells.index)
            except BadCell as bad:
                raise self._error_in_row(bad.row, key, bad.problem) from None

        times = np.asarray(cells.to_numpy(dtype=TIME_DTYPE))
        missing = np.isnat(times)
        given = times[~missing]
        at_midnight = given == given.astype("datetime64[D]")
        if len(given) > 1 and at_midnight.all():
            self.refuse(~missing, key, "and the rest of its column have no time of day. Add the times.")
        if not optional:
            self.refuse(missing, key, "needs a date and time, such as 2024-01-31 14:05:00.")
        return times

    def keywords(self, key: str, meanings: Mapping[str, Meaning], expected: str) -> list[Meaning | None]:
        """Return the meaning of each cell, with None where it is missing.

        Args:
            key: The column.
            meanings: The meaning of each allowed word, which is spelt as `column_key` spells it.
            expected: What the message for any other word says after “is not”, such as “0 or 1”.
        """
        codes, distinct_words = pd.factorize(_as_text(self._columns[key]))
        meaning_by_code: list[Meaning | None] = []
        for code, word in enumerate(distinct_words):
            spelling = re.sub(r"^(\d)[.,]0+$", r"\1", column_key(word))  # 1.0 is 1.
            if spelling not in meanings and word.lower() not in MISSING:
                self.refuse(codes == code, key, f"is not {expected}.")
            meaning_by_code.append(meanings.get(spelling))
        return [meaning_by_code[code] for code in codes.tolist()]

    def refuse(self, bad: NDArray[np.bool_], key: str, problem: str) -> None:
        """Raise the `error` for the first row that `bad` marks, if there is one."""
        if bad.any():
            raise self.error(int(bad.argmax()), key, problem)

    def error(self, position: int, key: str, problem: str) -> InputError:
        """Return an error about one cell.

        Args:
            position: The row's position in this table, from 0. The message gives its number in the file.
            key: The column.
            problem: The rest of a sentence that begins with the cell's text, such as “is not a number.”
        """
        return self._error_in_row(int(self.rows[position]), key, problem)

    def _error_in_row(self, row_number: int, key: str, problem: str) -> InputError:
        value = _as_text(self._columns[key].loc[[row_number]]).iloc[0]
        shown = f"“{value[:60]}”" if value else "the empty cell"
        return InputError(f"{self.path}, row {row_number}, column “{self.names[key]}”: {shown} {problem}")

    def _non_missing_text(self, key: str) -> pd.Series:
        text = _as_text(self._columns[key])
        return text[~text.str.lower().isin(MISSING)]
