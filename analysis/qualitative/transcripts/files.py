"""This module turns a file's bytes into text, and hands the text to the reader of its format."""

import io
import json
import math
import re
import zipfile
import zlib
from pathlib import PurePath
from typing import Any

from charset_normalizer import from_bytes

from analysis.qualitative.transcripts import cues, prose
from analysis.qualitative.transcripts.turns import Transcript, Turn, tidied
from pipeline.errors import InputError

MAX_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_CHARACTERS = 3_000_000
MAX_PDF_PAGES = 1000
MAX_TURNS = 100_000
MAX_TAGS = 5_000_000
"""Parsed XML takes far more memory than its text, so tags are counted first."""
_MOST_NULS_IN_TEXT = 20
_LINES_SEARCHED_FOR_A_CUE = 200

_ZIP_SIGNATURE = b"PK\3\4"
_PDF_SIGNATURE = b"%PDF-"
_RTF_SIGNATURE = b"{\\rtf"
_START_OF_JSON = re.compile(r'\s*(\{\s*"|\[\s*\{)')
_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\ufeff\ud800-\udfff\ufffe\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_transcript(name: str, content: bytes) -> Transcript:
    """Read a transcript, whose format is told from its content.

    Args:
        name: The file's name, for messages. One that ends in .json must be Whisper's JSON.
        content: The file's bytes.

    Raises:
        InputError: If the file is too large, damaged, or has no text.
    """
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than 50 MB, which no transcript is. Choose its text, not the recording.")
    is_word = content.startswith(_ZIP_SIGNATURE)
    if is_word:
        text = _text_of_word_file(name, content)
    elif content.startswith(_PDF_SIGNATURE):
        text = _text_of_pdf(name, content)
    else:
        text = decoded(name, content)

    turns = _split_into_turns(name, text, is_word)
    if len(turns) > MAX_TURNS or sum(len(turn.text) for turn in turns) > MAX_CHARACTERS:
        raise InputError(
            f"{name} has more than {MAX_TURNS:,} turns or {MAX_CHARACTERS:,} characters. Split it by interview."
        )
    transcript = tidied(turns)
    if not transcript.turns:
        raise InputError(f"{name} has no text. If it is a scan, run it through text recognition first.")
    return transcript


def _split_into_turns(name: str, text: str, is_word: bool) -> list[Turn]:
    """Read the text as Whisper's JSON, as subtitles or as prose, whichever it is."""
    if PurePath(name).suffix.lower() == ".json" or _START_OF_JSON.match(text):
        return _whisper_turns(name, text)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} has more than {MAX_CHARACTERS:,} characters. Split it by interview.")
    text = plain_text(text)
    first_lines = text.split("\n", _LINES_SEARCHED_FOR_A_CUE)[:_LINES_SEARCHED_FOR_A_CUE]
    if any(cues.TIMING.fullmatch(line) for line in first_lines):
        return cues.read(text, bare_names=is_word)
    if text.startswith("WEBVTT"):  # These are subtitles without a single cue.
        return []
    return prose.read(text)


def check_tags(name: str, *documents: bytes) -> None:
    """Raise an `InputError` if these XML documents together have too many tags to be parsed."""
    if sum(document.count(b"<") for document in documents) > MAX_TAGS:
        raise InputError(f"{name} has more than {MAX_TAGS:,} XML tags. Export a part of it.")


def plain_text(text: str) -> str:
    """Return the text with LF line ends, and without characters that a page or an XML file cannot hold."""
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))


def decoded(name: str, content: bytes) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, or raise an `InputError` if the bytes are not plain text."""
    guesses = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False)
    best = guesses.best()
    if best is None or str(best).count("\0") > _MOST_NULS_IN_TEXT or content.startswith(_RTF_SIGNATURE):
        raise InputError(f"{name} is not text that can be read. Save it as DOCX, PDF, VTT, SRT or UTF-8 text.")
    return str(best).removeprefix("\ufeff")


def _text_of_word_file(name: str, content: bytes) -> str:
    """Return the paragraphs in order, with tracked changes accepted. A name in a table's cell labels the next cell."""
    pieces = []
    for paragraph in _body_of_word_file(name, content).xpath(".//w:p[not(ancestor::w:p)]"):
        runs = paragraph.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]")
        words = "".join(run.text for run in runs)
        has_next_cell = paragraph.xpath("parent::w:tc[following-sibling::w:tc]")
        if has_next_cell and prose.LABELLED.fullmatch(f"{words}:"):
            pieces.append(f"{words}: ")
        else:
            pieces.append(f"{words}\n")
    text = "".join(pieces)
    is_subtitles = "-->" in text
    return text if is_subtitles else text.replace("\n", "\n\n")


def _body_of_word_file(name: str, content: bytes) -> Any:
    """Return the XML of a Word document's body, once it is known to be small enough to parse."""
    import docx
    from lxml.etree import XMLSyntaxError

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than 200 MB. Save it as plain text.")
        check_tags(name, *map(archive.read, archive.infolist()))
        return docx.Document(io.BytesIO(content)).element.body
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, XMLSyntaxError, NotImplementedError):
        raise InputError(f"{name} is not a Word document, or is damaged. Save it again as DOCX.") from None


def _text_of_pdf(name: str, content: bytes) -> str:
    import pypdf

    try:
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        if len(pages) > MAX_PDF_PAGES:
            raise InputError(f"{name} has more than {MAX_PDF_PAGES:,} pages. Split it by interview.")
        texts = [page.extract_text().strip() for page in pages]
    except InputError:
        raise
    except (pypdf.errors.PyPdfError, pypdf.errors.DependencyError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{name} is damaged or locked. Save it again without a password.") from None
    return "\n".join(texts).translate(_LIGATURES)


def _whisper_turns(name: str, text: str) -> list[Turn]:
    """Read the JSON that openai-whisper, WhisperX, Transformers and whisper.cpp write."""
    turns = []
    try:
        for segment in _whisper_segments(json.loads(text)):
            speaker = plain_text(str(segment.get("speaker") or ""))
            turns.append(Turn(speaker, _whisper_start(segment), plain_text(segment["text"]).strip()))
    except (ValueError, KeyError, TypeError, AttributeError, IndexError, RecursionError, OverflowError):
        raise InputError(f"{name} is not Whisper's JSON, whose segments each have a start and a text.") from None
    return turns


def _whisper_segments(document: Any) -> Any:
    """Return the segments, under whichever name they have. A document without any is itself the only one."""
    if isinstance(document, list):
        segments = document
    else:
        segments = document.get("segments") or document.get("chunks") or document.get("transcription")
    return segments or [document]


def _whisper_start(segment: Any) -> float | None:
    """Return a segment's start in seconds, or raise a `ValueError` if it is no finite number."""
    if "offsets" in segment:  # whisper.cpp counts milliseconds.
        start = segment["offsets"]["from"] / 1000
    elif "start" in segment:
        start = segment["start"]
    else:
        start = segment.get("timestamp", [None])[0]
    if start is None:
        return None
    seconds = float(start)
    if not math.isfinite(seconds):
        raise ValueError(start)
    return seconds
