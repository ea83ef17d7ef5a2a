"""Rows of text and numbers as CSV, XLSX or LaTeX. Text stays text in each."""

import csv
import io
from collections.abc import Sequence

Cell = str | float | None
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


def as_xlsx(rows: Sequence[Sequence[Cell]]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True, "text_wrap": True})
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell is not None:
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    write(number, column, cell, None if number else bold)
        sheet.set_column(0, len(rows[0]), 16)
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
