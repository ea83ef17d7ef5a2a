"""One list of blocks, written as a self-contained HTML file or as DOCX."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from analysis.qualitative.transcripts.files import plain_text

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; color: #1b1f24 }
p, blockquote { white-space: pre-line } img { max-width: 100% } table { border-collapse: collapse; margin: 1em 0 }
th, td { text-align: left; vertical-align: top; padding: 3px 12px 3px 0; border-bottom: 1px solid #e4e7eb }
blockquote { margin: 1em 0; padding-left: 1em; border-left: 3px solid #a9d8f3 } small { color: #5b6470 }"""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Quote:
    text: str
    credit: str


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[object]]
    """The header first."""


@dataclass(frozen=True)
class Image:
    png: bytes
    caption: str


Block = str | Heading | Quote | Table | Image


def as_html(title: str, blocks: Sequence[Block]) -> bytes:
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    ]
    for block in (Heading(title, 1), *blocks):
        match block:
            case Heading(text, level):
                parts.append(f"<h{level}>{escape(text)}</h{level}>")
            case Quote(text, credit):
                parts.append(f"<blockquote>“{escape(text)}”<br><small>{escape(credit)}</small></blockquote>")
            case Table(rows):
                tags = ["th", *["td"] * (len(rows) - 1)]
                lines = (
                    "".join(f"<{t}>{escape(str(c))}</{t}>" for c in row) for t, row in zip(tags, rows, strict=True)
                )
                parts.append(f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>")
            case Image(png, caption):
                parts.append(
                    f'<img alt="{escape(caption)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
                )
            case _:
                parts.append(f"<p>{escape(block)}</p>")
    return "\n".join(parts).encode()


def as_docx(title: str, blocks: Sequence[Block]) -> bytes:
    import docx
    from docx.shared import Inches

    document, file = docx.Document(), io.BytesIO()
    # python-docx searches the whole body for its end at each addition, so all goes in before one last paragraph.
    end = document.add_paragraph()
    for block in (Heading(title, 1), *blocks):
        match block:
            case Heading(text, level):
                end.insert_paragraph_before(plain_text(text), f"Heading {level - 1}" if level > 1 else "Title")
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
                end.insert_paragraph_before().add_run().add_picture(io.BytesIO(png), width=Inches(6))
            case _:
                end.insert_paragraph_before(plain_text(block))
    document.save(file)
    return file.getvalue()
