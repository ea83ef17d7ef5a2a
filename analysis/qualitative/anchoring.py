"""Keeping ranges on their words while a text is edited."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate
from os.path import commonprefix

Edit = tuple[int, int, str]
"""The code points [start, end), and what takes their place. A list of them is in order."""

MAX_COMPARED_WORDS = 4000
"""Between the first and last change. Anything longer counts as one edit."""


def edits_between(old: str, new: str) -> list[Edit]:
    """Word by word, so that what was not changed is not part of any edit."""
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    head = len(commonprefix([before, after]))  # noqa: RUF071
    tail = len(commonprefix([before[head:][::-1], after[head:][::-1]]))  # noqa: RUF071
    starts = list(accumulate(map(len, before), initial=0))[head:]
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(before), len(after)) > 2 * MAX_COMPARED_WORDS:
        return [(starts[0], starts[len(before)], "".join(after))]
    steps = SequenceMatcher(str.isspace, before, after, autojunk=False).get_opcodes()
    return [(starts[a], starts[b], "".join(after[c:d])) for kind, a, b, c, d in steps if kind != "equal"]


def applied(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def moved(position: int, edits: Iterable[Edit], *, is_end: bool) -> int:
    """Where the edge of a range lies after the edits. One inside an edit takes in all of the replacement.

    What is inserted at an edge stays outside.
    """
    shift = 0
    for start, end, new in edits:
        if position < start or (position == start and (is_end or end > start)):
            break
        if position < end:
            return start + shift + len(new) * is_end
        shift += len(new) - (end - start)
    return position + shift


def find_again(text: str, words: str) -> tuple[int, int] | None:
    """Where `words` stand in `text`, if they do so exactly once."""
    first = text.find(words)
    return (first, first + len(words)) if words and first >= 0 and first == text.rfind(words) else None
