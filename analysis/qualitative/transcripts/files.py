"""From a file's bytes to its turns."""

import io
import json
import math
import re
import zipfile
import zlib
from pathlib import PurePath

from analysis.qualitative.transcripts import cues, prose
from analysis.qualitative.transcripts.turns import Transcript, Turn, tidied
from pipeline.errors import InputError

MAX_BYTES = 50 * 2**20
MAX_CHARACTERS = 3_000_000
MAX_PDF_PAGES = 1000
MAX_TURNS = 100_000
MAX_TAGS = 5_000_000
"""Parsed XML takes far more memory than its text, so tags are counted first."""
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\ufeff\ud800-\udfff\ufffe\uffff]")


def read_transcript(name: str, content: bytes) -> Transcript:
    """The format is told from the content; `name` is for messages."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than 50 MB, which no transcript is. Choose its text, not the recording.")
    is_word = content.startswith(b"PK\3\4")
    text = (
        _word(name, content)
        if is_word
        else _pdf(name, content)
        if content.startswith(b"%PDF-")
        else decoded(name, content)
    )
    if PurePath(name).suffix.lower() == ".json" or re.match(r'\s*(\{\s*"|\[\s*\{)', text):
        turns = _whisper(name, text)
    elif len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} has more than {MAX_CHARACTERS:,} characters. Split it by interview.")
    else:
        text = plain_text(text)
        timed = any(cues.TIMING.fullmatch(line) for line in text.split("\n", 200)[:200])
        turns = cues.read(text, bare_names=is_word) if timed else [] if text.startswith("WEBVTT") else prose.read(text)
    if len(turns) > MAX_TURNS or sum(len(turn.text) for turn in turns) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has more than {MAX_TURNS:,} turns or {MAX_CHARACTERS:,} characters. Split it by interview."
        )
    transcript = tidied(turns)
    if not transcript.turns:
        raise InputError(f"{name} has no text. If it is a scan, run it through text recognition first.")
    return transcript


def check_tags(name: str, *documents: bytes) -> None:
    if sum(document.count(b"<") for document in documents) > MAX_TAGS:
        raise InputError(f"{name} has more than {MAX_TAGS:,} XML tags. Export a part of it.")


def plain_text(text: str) -> str:
    """With LF line ends, and nothing that a page or an XML file cannot hold."""
    return _INVISIBLE.sub("", re.sub("\r\n?|[\v\f\x85\u2028\u2029]", "\n", text))


def decoded(name: str, content: bytes) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
    ).best()
    if text is None or str(text).count("\0") > 20 or content.startswith(b"{\\rtf"):
        raise InputError(f"{name} is not text that can be read. Save it as DOCX, PDF, VTT, SRT or UTF-8 text.")
    return str(text).removeprefix("\ufeff")


def _word(name: str, content: bytes) -> str:
    """Paragraphs in order, tracked insertions included. A table's row is its cells, the first being the speaker."""
    import docx
    from lxml.etree import XMLSyntaxError

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_BYTES:
            raise InputError(f"{name} unpacks to more than 200 MB. Save it as plain text.")
        check_tags(name, *map(archive.read, archive.infolist()))
        body = docx.Document(io.BytesIO(content)).element.body
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, XMLSyntaxError, NotImplementedError):
        raise InputError(f"{name} is not a Word document, or is damaged. Save it again as DOCX.") from None
    rows = []
    for paragraph in body.xpath(".//w:p[not(ancestor::w:p)]"):
        words = "".join(run.text for run in paragraph.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"))
        names = paragraph.xpath("parent::w:tc[following-sibling::w:tc]") and prose.LABELLED.fullmatch(f"{words}:")
        rows.append(f"{words}: " if names else f"{words}\n")
    text = "".join(rows)
    return text if "-->" in text else text.replace("\n", "\n\n")


def _pdf(name: str, content: bytes) -> str:
    import pypdf

    try:
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        texts = [page.extract_text() for page in pages] if len(pages) <= MAX_PDF_PAGES else None
    except (pypdf.errors.PyPdfError, pypdf.errors.DependencyError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{name} is damaged or locked. Save it again without a password.") from None
    if texts is None:
        raise InputError(f"{name} has more than {MAX_PDF_PAGES:,} pages. Split it by interview.")
    ligatures = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄ", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)))
    return "\n".join(text.strip() for text in texts).translate(ligatures)


def _whisper(name: str, text: str) -> list[Turn]:
    """As openai-whisper, WhisperX, Transformers and whisper.cpp write it."""
    try:
        data = json.loads(text)
        rows = (
            data if isinstance(data, list) else data.get("segments") or data.get("chunks") or data.get("transcription")
        )
        turns = []
        for row in rows or [data]:
            start = (
                row["offsets"]["from"] / 1000 if "offsets" in row else row.get("start", row.get("timestamp", [None])[0])
            )
            if start is not None and not math.isfinite(start := float(start)):
                raise ValueError
            turns.append(Turn(plain_text(str(row.get("speaker") or "")), start, plain_text(row["text"]).strip()))
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError, OverflowError):
        raise InputError(f"{name} is not Whisper's JSON, whose segments each have a start and a text.") from None
    return turns
