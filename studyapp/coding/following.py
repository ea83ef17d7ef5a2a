"""These signal receivers keep quotations on their words when a text is edited or aligned again."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from analysis.qualitative.anchoring import Edit, find_again, moved
from studyapp.coding.models import Quotation
from studyapp.interviews.models import Source


def follow_edit(source: Source, edits: Sequence[Edit], anonymising: bool, **_: Any) -> None:
    """Move a source's quotations with their words.

    Args:
        source: The source, whose text has been changed already.
        edits: The replacements that changed it, in the order of the text.
        anonymising: Whether names were replaced. Otherwise, a quotation whose words changed keeps them in `was`.
    """
    if not edits:
        return
    first_edited = edits[0][0]
    quotations = list(source.quotations.filter(end__gte=first_edited))
    for quotation in quotations:
        _move(quotation, source.text, edits, anonymising)
    _save_fields(source, quotations, ["start", "end", "text", "was"])


def _move(quotation: Quotation, text: str, edits: Sequence[Edit], anonymising: bool) -> None:
    """Set the quotation's range and words to those that it has in the edited text."""
    end = moved(quotation.end, edits, is_end=True)
    start = min(moved(quotation.start, edits, is_end=False), end)
    if not anonymising:
        coded_words = quotation.was or quotation.text
        if text[start:end] != coded_words:
            start, end = _find_nearby(quotation, coded_words, text, start, end)
        quotation.was = "" if text[start:end] == coded_words else coded_words
    quotation.start = start
    quotation.end = end
    quotation.text = text[start:end]


def _find_nearby(quotation: Quotation, words: str, text: str, start: int, end: int) -> tuple[int, int]:
    """Look for the words around the quotation's old range and its new one, [start, end), which is the fallback.

    An edit may take in more than it changed, as when typing goes on from the last word.
    """
    window_start = max(min(start, quotation.start) - len(words), 0)
    window_end = max(end, quotation.end) + len(words)
    match = find_again(text[window_start:window_end], words)
    if match is None:
        return start, end
    return window_start + match[0], window_start + match[1]


def follow_alignment(source: Source, **_: Any) -> None:
    """Give each quotation of a transcript the step and the view of the turn in which it starts."""
    turns = list(source.turns.all())
    if not turns:
        return
    quotations = list(source.quotations.all())
    for quotation in quotations:
        turn = turns[bisect_right(turns, quotation.start, key=lambda turn: turn.start) - 1]
        quotation.step_id = turn.step_id
        quotation.view = turn.view
    _save_fields(source, quotations, ["step", "view"])


def _save_fields(source: Source, quotations: Sequence[Quotation], fields: list[str]) -> None:
    """Save these fields of existing quotations in bulk, as an insert that updates on conflict."""
    Quotation.objects.of(source.study).bulk_create(
        quotations, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
