"""This module writes rows of text and numbers as CSV, XLSX or LaTeX. Text stays text in each, and is never run."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

Cell = str | float | None

MAX_CELL_CHARACTERS = 16_000
"""An Excel cell holds 32,767 UTF-16 units, and a character can take two."""
_COLUMN_WIDTH = 18
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": "--",
        # At the start of a row, these two would be read as options of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


def as_csv(rows: Sequence[Sequence[Cell]]) -> bytes:
    """Return the rows as CSV, in UTF-8 with the byte order mark that Excel needs."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(map(_not_a_formula, row))
    return text.getvalue().encode("utf-8-sig")


def _not_a_formula(cell: Cell) -> Cell:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def as_xlsx(sheets: Mapping[str, Sequence[Sequence[Cell]]]) -> bytes:
    """Return an Excel workbook with a sheet for each name. The first row of each is its header."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        header_format = book.add_format({"bold": True, "text_wrap": True})
        for name, (header, *body) in sheets.items():
            sheet = book.add_worksheet(name)
            _write_row(sheet, 0, header, header_format)
            for number, row in enumerate(body, 1):
                _write_row(sheet, number, row)
            sheet.set_column(0, len(header), _COLUMN_WIDTH)
            sheet.freeze_panes(1, 1)
    return file.getvalue()


def _write_row(sheet: Any, number: int, row: Sequence[Cell], text_format: Any = None) -> None:
    """Write one row of a sheet. Text that is too long for its cell goes on in the cells after the row's end."""
    overflow = []
    for column, cell in enumerate(row):
        if isinstance(cell, str):
            sheet.write_string(number, column, cell[:MAX_CELL_CHARACTERS], text_format)
            for start in range(MAX_CELL_CHARACTERS, len(cell), MAX_CELL_CHARACTERS):
                overflow.append(cell[start : start + MAX_CELL_CHARACTERS])
        elif cell is not None:
            sheet.write_number(number, column, cell)
    for column, text in enumerate(overflow, len(row)):
        sheet.write_string(number, column, text, text_format)


def as_latex(
    header: Sequence[Sequence[tuple[str, int]]], rows: Sequence[Sequence[str]], footer: Sequence[Sequence[str]]
) -> bytes:
    """Return a `tabular` for the booktabs package, with the first column to the left and the others to the right.

    Args:
        header: The rows of the header. Each cell is its text and the number of columns that it spans.
        rows: The rows of the body.
        footer: The rows that go under a rule at the end.
    """
    columns = sum(span for _, span in header[0])
    alignments = "l" + "r" * (columns - 1)
    lines = [
        rf"\begin{{tabular}}{{{alignments}}}",
        r"\toprule",
        *map(_latex_header_row, header),
        r"\midrule",
        *map(_latex_row, rows),
        r"\midrule",
        *map(_latex_row, footer),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return ("\n".join(lines) + "\n").encode()


def _latex_header_row(row: Sequence[tuple[str, int]]) -> str:
    cells = [rf"\multicolumn{{{span}}}{{c}}{{{text.translate(_LATEX_ESCAPES)}}}" for text, span in row]
    return " & ".join(cells) + r" \\"


def _latex_row(row: Sequence[str]) -> str:
    return " & ".join(text.translate(_LATEX_ESCAPES) for text in row) + r" \\"
