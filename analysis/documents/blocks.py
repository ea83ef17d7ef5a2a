"""A report is a list of blocks, which this module writes as a self-contained HTML file or as DOCX."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from analysis.qualitative.transcripts.files import plain_text

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; color: #1b1f24 }
p, blockquote { white-space: pre-line }
img { max-width: 100% }
table { border-collapse: collapse; margin: 1em 0 }
th, td { text-align: left; vertical-align: top; padding: 3px 12px 3px 0; border-bottom: 1px solid #e4e7eb }
blockquote { margin: 1em 0; padding-left: 1em; border-left: 3px solid #a9d8f3 }
small { color: #5b6470 }"""
_IMAGE_WIDTH_INCHES = 6


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    """Level 1 is the document's title."""


@dataclass(frozen=True)
class Quote:
    text: str
    credit: str
    """Who said it."""


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[object]]
    """The rows, with the header first."""


@dataclass(frozen=True)
class Image:
    png: bytes
    caption: str


Block = str | Heading | Quote | Table | Image
"""A string is a paragraph."""


def as_html(title: str, blocks: Sequence[Block]) -> bytes:
    """Return the blocks as one HTML file, with its style and images inside it."""
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    body = [_block_as_html(block) for block in (Heading(title, 1), *blocks)]
    return "\n".join([head, *body]).encode()


def _block_as_html(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Quote(text, credit):
            return f"<blockquote>“{escape(text)}”<br><small>{escape(credit)}</small></blockquote>"
        case Table(rows):
            header, *body = rows
            lines = [_row_as_html(header, "th"), *(_row_as_html(row, "td") for row in body)]
            return f"<table>{''.join(lines)}</table>"
        case Image(png, caption):
            return f'<img alt="{escape(caption)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        case _:
            return f"<p>{escape(block)}</p>"


def _row_as_html(row: Sequence[object], tag: str) -> str:
    cells = "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in row)
    return f"<tr>{cells}</tr>"


def as_docx(title: str, blocks: Sequence[Block]) -> bytes:
    """Return the blocks as a Word document."""
    import docx
    from docx.shared import Inches

    document = docx.Document()
    # python-docx searches the whole body for its end at each addition, so all goes in before one last paragraph.
    end = document.add_paragraph()
    for block in (Heading(title, 1), *blocks):
        match block:
            case Heading(text, level):
                style = "Title" if level == 1 else f"Heading {level - 1}"
                end.insert_paragraph_before(plain_text(text), style)
            case Quote(text, credit):
                paragraph = end.insert_paragraph_before()
                paragraph.add_run(plain_text(f"“{text}”")).italic = True
                paragraph.add_run(plain_text(f" — {credit}"))
            case Table(rows):
                table = document.add_table(0, len(rows[0]), "Light List")
                for row in rows:
                    for cell, value in zip(table.add_row().cells, row, strict=True):
                        cell.text = plain_text(str(value))
                end = document.add_paragraph()
            case Image(png, _):
                paragraph = end.insert_paragraph_before()
                paragraph.add_run().add_picture(io.BytesIO(png), width=Inches(_IMAGE_WIDTH_INCHES))
            case _:
                end.insert_paragraph_before(plain_text(block))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
