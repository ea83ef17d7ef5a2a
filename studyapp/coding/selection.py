"""This module finds the words that an interviewer points at in the console, to code them or to raise a conjecture."""

import re
from typing import NamedTuple

from django.http import QueryDict

from studyapp.interviews.models import Interview, Source

_FIELD_NAME = re.compile(r"(answers|notes)-(\d{1,12})")
_OFFSET = re.compile(r"[0-9]{1,9}")
_SENTENCE = re.compile(r"[^\s.?!][^.?!\n]*[.?!]*")


class Selection(NamedTuple):
    """A selection is the words at [start, end) of a source."""

    source: Source
    start: int
    end: int
    words: str


def selected_words(posted: QueryDict, interview: Interview) -> Selection | None:
    """Return the words selected in one of the console's fields, or else the sentence at the cursor.

    Args:
        posted: What the console sent: the `field` that has the cursor, and the `start` and `end` of its selection.
        interview: The interview that the console shows.

    Returns:
        The selection, or None if there are no words there.
    """
    posted_start = posted.get("start", "")
    posted_end = posted.get("end", "")
    if not (_OFFSET.fullmatch(posted_start) and _OFFSET.fullmatch(posted_end)):
        return None
    source = _source_of_field(interview, posted.get("field", ""))
    if source is None:
        return None
    start, end = int(posted_start), int(posted_end)
    if start == end:
        start, end = _sentence_at(source.text, start)
    words = source.text[start:end]
    if not words.strip():
        return None
    return Selection(source, start, end, words)


def _source_of_field(interview: Interview, field_name: str) -> Source | None:
    """Return the text of a field named `answers-<question's ID>` or `notes-<step's ID>`, if any has been saved."""
    match = _FIELD_NAME.fullmatch(field_name)
    if match is None:
        return None
    prefix, pk = match.groups()
    if prefix == "answers":
        return interview.sources.filter(kind=Source.Kind.ANSWER, question=int(pk)).first()
    return interview.sources.filter(kind=Source.Kind.NOTES, step=int(pk)).first()


def _sentence_at(text: str, cursor: int) -> tuple[int, int]:
    """Return the range of the last sentence that starts at or before the cursor, or an empty range."""
    sentences = [sentence.span() for sentence in _SENTENCE.finditer(text) if sentence.start() <= cursor]
    return sentences[-1] if sentences else (0, 0)
