"""How large a table may be, found out before it is loaded."""

import re
import zipfile
from pathlib import Path
from typing import Any

from pipeline.errors import InputError

MAX_TEXT_BYTES = 4 * 2**30
MAX_WORKBOOK_BYTES = 2**30
MAX_LINE_BYTES = 2**23
MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_SHEET_CELLS = 20_000_000, 50_000, 10**9, 50_000_000


def measure(path: Path, file: Any) -> tuple[bytes, int]:
    """Refuse what is past a limit without holding it in memory. Returns its end, and its rows."""
    size, rows, line, end = 0, 0, 0, b""
    while piece := file.read(2**22):
        breaks = max(piece.count(b"\n"), piece.count(b"\r"))
        size, rows, line, end = (
            size + len(piece),
            rows + breaks,
            0 if breaks else line + len(piece),
            end[-(2**20) :] + piece,
        )
        if max(size, path.stat().st_size) > MAX_TEXT_BYTES or line > MAX_LINE_BYTES:
            raise InputError(f"{path} holds more than 4 GB of text, or a row of more than 8 MB. Save it as Parquet.")
        check_size(path, rows, 1)
    return end, rows


def check_size(path: Path, rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > most_cells:
        raise InputError(
            f"{path} has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {most_cells:,} cells. Remove "
            "what is not needed, stray cells too."
        )


def extent(archive: zipfile.ZipFile, sheet: str) -> tuple[int, int]:
    """Rows and columns. A sheet is loaded as a full grid, so one far cell can cost more memory than there is."""
    rows, columns, rest = 1, 1, b""
    with archive.open(sheet) as file:
        while piece := file.read(2**22):
            places = re.findall(rb" r=[\"']([A-Z]{1,3})(\d{1,9})[\"']", rest + piece)
            for letters in {letters for letters, _ in places}:
                columns = max(columns, sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters))))
            rows, rest = max([rows, *map(int, {digits for _, digits in places})]), piece[-20:]
    return rows, columns
