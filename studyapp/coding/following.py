"""How quotations follow their words when a text changes."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from analysis.qualitative.anchoring import Edit, find_again, moved
from studyapp.coding.models import Quotation
from studyapp.interviews.models import Source


def _store(source: Source, quotations: Sequence[Quotation], *fields: str) -> None:
    Quotation.objects.of(source.study).bulk_create(
        quotations, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def follow_edit(source: Source, edits: Sequence[Edit], anonymising: bool, **_: Any) -> None:
    """Quotations move with their words. One whose words changed is flagged with what they were."""
    quotations = list(source.quotations.filter(end__gte=edits[0][0])) if edits else []
    for quotation in quotations:
        end = moved(quotation.end, edits, is_end=True)
        start, coded = min(moved(quotation.start, edits, is_end=False), end), quotation.was or quotation.text
        if source.text[start:end] != coded and not anonymising:
            # An edit may take in more than it changed, as when typing goes on from the last word.
            low = max(min(start, quotation.start) - len(coded), 0)
            again = find_again(source.text[low : max(end, quotation.end) + len(coded)], coded)
            start, end = (low + again[0], low + again[1]) if again else (start, end)
        quotation.start, quotation.end, quotation.text = start, end, source.text[start:end]
        if not anonymising:
            quotation.was = "" if quotation.text == coded else coded
    _store(source, quotations, "start", "end", "text", "was")


def follow_alignment(source: Source, **_: Any) -> None:
    turns, quotations = list(source.turns.all()), list(source.quotations.all())
    for quotation in quotations if turns else ():
        turn = turns[bisect_right(turns, quotation.start, key=lambda turn: turn.start) - 1]
        quotation.step_id, quotation.view = turn.step_id, turn.view
    _store(source, quotations, "step", "view")
