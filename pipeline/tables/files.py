"""This module finds a table's file and the header row in it, and loads the cells below that row."""

import csv
import gzip
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from pipeline.errors import InputError
from pipeline.tables.limits import check_size, check_workbook, measure_text
from pipeline.tables.table import UNNAMED, DateOrder, Table, column_key

SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".xlsx", ".parquet")
SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
_NO_SEPARATOR = "\x1f"  # This control character is in no table, so each line stays one cell.
_DAMAGED_FILE_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, csv.Error)


class _Contents(NamedTuple):
    """The header of a table and the cells below it, as they come from a file of any format."""

    header: list[object]
    cells: pd.DataFrame
    first_row: int
    """The number that a spreadsheet shows beside the first row of `cells`."""


def find_table(folder: Path, name: str) -> Path | None:
    """Return the file in `folder` that holds the table called `name`, in any letter case and format, or None.

    Raises:
        InputError: If two files hold it, such as `seizures.csv` and `seizures.xlsx`.
    """
    file_names = {name + suffix for suffix in SUFFIXES}
    paths = sorted(path for path in folder.iterdir() if path.name.lower() in file_names and path.is_file())
    if len(paths) > 1:
        raise InputError(f"{folder} has both {paths[0].name} and {paths[1].name}. Keep only one of them.")
    return paths[0] if paths else None


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    date_order: DateOrder | None = None,
    text: bool = False,
    row_names: bool = False,
) -> Table:
    """Read the table whose header names the `required` columns. Rows above that header are skipped.

    Args:
        path: A Parquet or XLSX file, or else UTF-8 text, which may be gzipped.
        required: Column names in lower case, with underscores for spaces. One may be alternatives, such as `y|label`.
        date_order: Whether the day or the month comes first in a date such as 01/02/2024.
        text: Keep the cells of a text file as typed, so that a patient called `007` keeps the zeros.
        row_names: Keep a first column that has no name, and call it `unnamed`.

    Raises:
        InputError: If the file is damaged or too large, or lacks a required column.
    """
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            contents = _read_parquet(path, required)
        elif suffix == ".xlsx":
            contents = _read_workbook(path, required)
        else:
            open_file = gzip.open if suffix == ".gz" else open
            with open_file(path, "rt", encoding="utf-8-sig") as file:
                contents = _read_text(path, file, required, text)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.") from None
    except _DAMAGED_FILE_ERRORS as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Copy or export it again.") from None

    header, cells, first_row = contents
    cells.index = pd.RangeIndex(first_row, first_row + len(cells))
    if row_names and not column_key(header[0]):
        header[0] = UNNAMED
    return Table(path, header, cells, date_order)


def _find_header(path: Path, rows: Iterable[Sequence[object]], required: Sequence[str]) -> int:
    """Return the position of the first row that names every required column.

    If there is none, the error says what is missing from the row that came closest.
    """
    closest: set[str] = set()
    for position, row in enumerate(rows):
        keys = {column_key(cell) for cell in row}
        present = {name for name in required if keys & set(name.split("|"))}
        if len(present) == len(required):
            return position
        closest = max(closest, present, key=len)

    missing = []
    for name in required:
        if name not in closest:
            missing += [f"“{alternative}”" for alternative in name.split("|")]
    raise InputError(f"{path} has no {' or '.join(missing)} column. Its header row must name: {_in_words(required)}.")


def _in_words(required: Sequence[str]) -> str:
    return ", ".join(required).replace("|", " or ")


def _read_parquet(path: Path, required: Sequence[str]) -> _Contents:
    """Load a Parquet file. An index that pandas saved with a name becomes an ordinary column."""
    metadata = parquet.read_metadata(path)
    check_size(path, metadata.num_rows, metadata.num_columns)
    # These options spare the memory that further copies of a large table would take.
    with parquet.ParquetFile(path, pre_buffer=False) as file:
        cells = file.read().to_pandas(split_blocks=True, self_destruct=True)
    cells = cells.reset_index(drop=not any(cells.index.names))
    header = list(cells.columns)
    _find_header(path, [header], required)  # This raises if a required column is missing.
    return _Contents(header, cells, first_row=1)


def _read_workbook(path: Path, required: Sequence[str]) -> _Contents:
    """Load the one sheet of an XLSX file that has the required columns."""
    check_workbook(path)
    sheets = pd.read_excel(path, sheet_name=None, header=None, engine="calamine", keep_default_na=False)
    header_rows = {}
    last_error = InputError(f"{path} has no sheets. Export it again.")
    for name, sheet in sheets.items():
        top_rows = sheet.head(HEADER_SEARCH_ROWS).to_numpy().tolist()
        try:
            header_rows[name] = _find_header(path, top_rows, required)
        except InputError as error:
            last_error = error
    if not header_rows:
        raise last_error
    if len(header_rows) > 1:
        raise InputError(f"{path} has this table on the sheets {', '.join(header_rows)}. Keep only one of them.")

    name, header_row = header_rows.popitem()
    sheet = sheets[name]
    return _Contents(list(sheet.iloc[header_row]), sheet.iloc[header_row + 1 :], first_row=header_row + 2)


def _read_text(path: Path, file: TextIO, required: Sequence[str], keep_text: bool) -> _Contents:
    """Load a CSV or TSV file, whichever of the usual separators it has."""
    tail, row_count = measure_text(path, file.buffer)
    if not tail:
        raise InputError(f"{path} is empty. It needs a header row that names: {_in_words(required)}.")

    file.seek(0)
    top_lines = list(islice(file, HEADER_SEARCH_ROWS))
    header_row, separator = _find_header_and_separator(path, top_lines, required)
    header = _split_line(top_lines[header_row], separator)
    check_size(path, row_count, len(header))
    if len(header) == 1:
        separator = _NO_SEPARATOR  # With one column, a comma, as in “Jan 10, 2000”, belongs to the cell.
    _refuse_cut_last_row(path, tail, separator, len(header))

    file.seek(0)
    for _ in range(header_row + 1):
        file.readline()
    first_row = header_row + 2
    # One column more than the header has allows for a separator at the end of each line.
    cells = _parse_cells(path, file, separator, len(header) + 1, keep_text)
    surplus = cells.pop(len(header)).dropna()
    if len(surplus):
        raise InputError(
            f"{path}, row {first_row + surplus.index[0]}: more cells than the header has. Put quotes around "
            "cells that hold the separator."
        )
    return _Contents(list(header), cells, first_row)


def _find_header_and_separator(path: Path, lines: Sequence[str], required: Sequence[str]) -> tuple[int, str]:
    """Try each separator on each line, and return the first line's position and separator that give the header."""
    candidates = list(product(range(len(lines)), SEPARATORS))
    most_columns = max((lines[row].count(separator) for row, separator in candidates), default=0)
    check_size(path, 1, most_columns)
    split_lines = [_split_line(lines[row], separator) for row, separator in candidates]
    return candidates[_find_header(path, split_lines, required)]


def _split_line(line: str, separator: str) -> list[str]:
    if separator not in line:
        return [line.strip().strip('"')]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _refuse_cut_last_row(path: Path, tail: bytes, separator: str, columns: int) -> None:
    """Refuse a file whose last row has too few cells and no line break, as after an interrupted copy."""
    last_line = tail.splitlines(keepends=True)[-1].decode(errors="replace")
    if not last_line.strip(" `"):  # It is blank, or the fence that closes a Markdown block.
        return
    if last_line.endswith(("\r", "\n", '"')):
        return
    if len(_split_line(last_line, separator)) < columns:
        raise InputError(f"{path} stops in the middle of its last row. Export it again, or complete the row.")


def _parse_cells(path: Path, file: TextIO, separator: str, columns: int, keep_text: bool) -> pd.DataFrame:
    """Parse the rest of `file` into numbered columns. Blank lines are kept, so that row numbers stay true."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)  # pandas only warns when it drops cells.
            return pd.read_csv(
                file,
                sep=separator,
                names=range(columns),
                index_col=False,
                dtype=str if keep_text else None,
                keep_default_na=False,
                na_values=["", "```"],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        raise InputError(
            f"{path} has a row with more cells than its header, or a quote that is never closed. Put quotes "
            "around cells that hold the separator."
        ) from None
