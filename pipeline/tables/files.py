"""Finding a table's file, its header row and its cells."""

import csv
import gzip
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from pipeline.errors import InputError
from pipeline.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_size, extent, measure
from pipeline.tables.table import UNNAMED, DateOrder, Table, column_key

SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".xlsx", ".parquet")
SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
_DAMAGED = (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException, csv.Error)


def find_table(folder: Path, name: str) -> Path | None:
    """The file that holds the table called `name`, in any letter case and format."""
    wanted = {name + suffix for suffix in SUFFIXES}
    found = sorted(path for path in folder.iterdir() if path.name.lower() in wanted and path.is_file())
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep only one of them.")
    return found[0] if found else None


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    date_order: DateOrder | None = None,
    text: bool = False,
    row_names: bool = False,
) -> Table:
    """Read the table whose header names the `required` columns. Rows above that header are skipped.

    With `text`, cells of a text file stay as typed, so that a patient called `007` keeps the zeros. With
    `row_names`, a first column without a name is kept. A required name may be alternatives, such as `y|label`.
    """
    try:
        if path.suffix.lower() == ".parquet":
            sizes = parquet.read_metadata(path)
            check_size(path, sizes.num_rows, sizes.num_columns)
            with parquet.ParquetFile(path, pre_buffer=False) as file:
                frame = file.read().to_pandas(split_blocks=True, self_destruct=True)
            frame = frame.reset_index(drop=not any(frame.index.names))
            _header_row(path, [list(frame.columns)], required)
            header, first_row = list(frame.columns), 1
        elif path.suffix.lower() == ".xlsx":
            header, frame, first_row = _read_workbook(path, required)
        else:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
                header, frame, first_row = _read_text(path, lines, required, text)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.") from None
    except _DAMAGED as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Copy or export it again.") from None
    frame.index = pd.RangeIndex(first_row, first_row + len(frame))
    if row_names and not column_key(header[0]):
        header[0] = UNNAMED
    return Table(path, header, frame, date_order)


def _header_row(path: Path, rows: Iterable[Sequence[object]], required: Sequence[str]) -> int:
    closest: set[str] = set()
    for number, row in enumerate(rows):
        keys = {column_key(cell) for cell in row}
        present = {name for name in required if keys & set(name.split("|"))}
        if len(present) == len(required):
            return number
        closest = max(closest, present, key=len)
    missing = " or ".join(f"“{each}”" for name in required if name not in closest for each in name.split("|"))
    raise InputError(f"{path} has no {missing} column. Its header row must name: {_listed(required)}.")


def _listed(required: Sequence[str]) -> str:
    return ", ".join(required).replace("|", " or ")


def _read_workbook(path: Path, required: Sequence[str]) -> tuple[list[object], pd.DataFrame, int]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path} unpacks to more than 1 GB. Save it as CSV or Parquet.")
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            check_size(path, *extent(archive, name), MAX_SHEET_CELLS)
    sheets = pd.read_excel(path, sheet_name=None, header=None, engine="calamine", keep_default_na=False)
    found, refusal = {}, InputError(f"{path} has no sheets. Export it again.")
    for name, sheet in sheets.items():
        try:
            found[name] = _header_row(path, sheet.head(HEADER_SEARCH_ROWS).to_numpy().tolist(), required)
        except InputError as error:
            refusal = error
    if not found:
        raise refusal
    if len(found) > 1:
        raise InputError(f"{path} has this table on the sheets {', '.join(found)}. Keep only one of them.")
    ((name, row),) = found.items()
    return list(sheets[name].iloc[row]), sheets[name].iloc[row + 1 :], row + 2


def _read_text(
    path: Path, lines: io.TextIOWrapper, required: Sequence[str], text: bool
) -> tuple[list[object], pd.DataFrame, int]:
    end, rows = measure(path, lines.buffer)
    if not end:
        raise InputError(f"{path} is empty. It needs a header row that names: {_listed(required)}.")
    lines.seek(0)
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    check_size(path, 1, max((line.count(separator) for line in top for separator in SEPARATORS), default=0))
    readings = [(row, sep, _cells(line, sep)) for row, line in enumerate(top) for sep in SEPARATORS]
    row, separator, header = readings[_header_row(path, (cells for *_, cells in readings), required)]
    check_size(path, rows, len(header))
    if len(header) == 1:
        separator = "\x1f"  # One column: a comma, as in “Jan 10, 2000”, belongs to the cell.

    last = end.splitlines(keepends=True)[-1].decode(errors="replace")
    if last.strip(" `") and last[-1] not in '\r\n"' and len(_cells(last, separator)) < len(header):
        raise InputError(f"{path} stops in the middle of its last row. Export it again, or complete the row.")

    lines.seek(0)
    for _ in range(row + 1):
        lines.readline()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                lines,
                sep=separator,
                names=range(len(header) + 1),
                index_col=False,
                dtype=str if text else None,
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
    spare = frame.pop(len(header)).dropna()
    if len(spare):
        raise InputError(
            f"{path}, row {spare.index[0] + row + 2}: more cells than the header has. Put quotes around "
            "cells that hold the separator."
        )
    return list(header), frame, row + 2


def _cells(line: str, separator: str) -> list[str]:
    if separator not in line:
        return [line.strip().strip('"')]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
