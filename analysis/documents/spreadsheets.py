"""Rows of text and numbers as CSV, XLSX or LaTeX. Text stays text in each."""

import csv
import io
from collections.abc import Mapping, Sequence

Cell = str | float | None
CELL = 16_000
"""Characters. Excel holds 32,767 UTF-16 units."""
_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {"[": "{[}", "*": "{*}", "±": r"$\pm$", "–": "--"}
_LATEX |= {
    character: f"\\text{name}{{}}"
    for character, name in zip(
        "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
    )
}


def as_csv(rows: Sequence[Sequence[Cell]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    risky = tuple("=+-@\t\r")
    csv.writer(text).writerows(
        [f"'{c}" if isinstance(c, str) and c.startswith(risky) else c for c in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(sheets: Mapping[str, Sequence[Sequence[Cell]]]) -> bytes:
    """Text that is too long for one cell goes on in the cells after the row's end."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "text_wrap": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                rest = [c[n : n + CELL] for c in row if isinstance(c, str) for n in range(CELL, len(c), CELL)]
                for column, cell in enumerate([*row, *rest]):
                    if isinstance(cell, str):
                        sheet.write_string(number, column, cell[:CELL], None if number else bold)
                    elif cell is not None:
                        sheet.write_number(number, column, cell)
            sheet.set_column(0, len(rows[0]), 18)
            sheet.freeze_panes(1, 1)
    return file.getvalue()


def as_latex(
    header: Sequence[Sequence[tuple[str, int]]], rows: Sequence[Sequence[str]], footer: Sequence[Sequence[str]]
) -> bytes:
    """A `tabular` for the booktabs package. A header cell is its text and how many columns it spans."""

    def escaped(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in text)

    def lines(part: Sequence[Sequence[str]]) -> list[str]:
        return [" & ".join(map(escaped, row)) + r" \\" for row in part]

    top = [" & ".join(rf"\multicolumn{{{span}}}{{c}}{{{escaped(t)}}}" for t, span in row) + r" \\" for row in header]
    columns = "l" + "r" * (sum(span for _, span in header[0]) - 1)
    body = [*top, r"\midrule", *lines(rows), r"\midrule", *lines(footer)]
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", *body, r"\bottomrule", "\\end{tabular}\n"]
    ).encode()
