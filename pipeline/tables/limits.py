"""A table's size is checked here before the table is loaded, so that no file can use up the memory."""

import re
import zipfile
from pathlib import Path
from typing import BinaryIO

from pipeline.errors import InputError

MAX_TEXT_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**30
MAX_LINE_BYTES = 2**23
MAX_ROWS = 20_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 10**9
MAX_SHEET_CELLS = 50_000_000

_CHUNK_BYTES = 2**22
_TAIL_BYTES = 2**20
# A cell's address in a sheet's XML, such as r="AB12". The groups are its column letters and its row number.
_CELL_ADDRESS = re.compile(rb" r=[\"']([A-Z]{1,3})(\d{1,9})[\"']")
_LONGEST_ADDRESS_BYTES = 20


def check_size(path: Path, rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    """Raise an `InputError` that names `path` if a table of this shape is too large."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > most_cells:
        raise InputError(
            f"{path} has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {most_cells:,} cells. Remove "
            "what is not needed, stray cells too."
        )


def measure_text(path: Path, file: BinaryIO) -> tuple[bytes, int]:
    """Read through a text table a chunk at a time, and refuse it as soon as it passes a limit.

    Args:
        path: The file on disk, which may be compressed.
        file: Its uncompressed bytes.

    Returns:
        The last part of the text, which is empty only if the file is, and the number of line breaks.
    """
    total_bytes = 0
    rows = 0
    unbroken_bytes = 0
    tail = b""
    while chunk := file.read(_CHUNK_BYTES):
        line_breaks = max(chunk.count(b"\n"), chunk.count(b"\r"))
        total_bytes += len(chunk)
        rows += line_breaks
        unbroken_bytes = 0 if line_breaks else unbroken_bytes + len(chunk)
        tail = tail[-_TAIL_BYTES:] + chunk
        if max(total_bytes, path.stat().st_size) > MAX_TEXT_BYTES or unbroken_bytes > MAX_LINE_BYTES:
            raise InputError(f"{path} holds more than 4 GB of text, or a row of more than 8 MB. Save it as Parquet.")
        check_size(path, rows, 1)
    return tail, rows


def check_workbook(path: Path) -> None:
    """Refuse an XLSX file that unpacks to too many bytes, or that has a sheet which is too large.

    A sheet is loaded as a full grid, so one far cell can cost more memory than there is.
    """
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path} unpacks to more than 1 GB. Save it as CSV or Parquet.")
        for name in archive.namelist():
            if "worksheets/" in name:
                rows, columns = _sheet_shape(archive, name)
                check_size(path, rows, columns, MAX_SHEET_CELLS)


def _sheet_shape(archive: zipfile.ZipFile, sheet: str) -> tuple[int, int]:
    """Return the highest row number and the highest column number among a sheet's cells."""
    rows = columns = 1
    overlap = b""  # An address may lie across two chunks.
    with archive.open(sheet) as file:
        while chunk := file.read(_CHUNK_BYTES):
            addresses = _CELL_ADDRESS.findall(overlap + chunk)
            column_letters = {letters for letters, _ in addresses}
            row_digits = {digits for _, digits in addresses}
            columns = max([columns, *map(_column_number, column_letters)])
            rows = max([rows, *map(int, row_digits)])
            overlap = chunk[-_LONGEST_ADDRESS_BYTES:]
    return rows, columns


def _column_number(letters: bytes) -> int:
    """Return the number of a spreadsheet's column: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + (letter - ord("A") + 1)
    return number
