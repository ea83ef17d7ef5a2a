"""These functions keep a range of a text on its words while the text is edited."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate
from os.path import commonprefix

Edit = tuple[int, int, str]
"""An edit is a range of code points [start, end), and the text that takes its place. A list of them is in order."""

MAX_COMPARED_WORDS = 4000
"""If more words than this lie between the first change and the last, all of that counts as one edit."""
_TOKEN = re.compile(r"\w+|\W")
"""A token is a word, or a single space or mark. So there are about two tokens to a word."""


def edits_between(old: str, new: str) -> list[Edit]:
    """Return the edits that turn `old` into `new`, word by word, so that unchanged words are part of no edit."""
    old_tokens = _TOKEN.findall(old)
    new_tokens = _TOKEN.findall(new)
    same_at_start = _common_length(old_tokens, new_tokens)
    same_at_end = _common_length(old_tokens[same_at_start:][::-1], new_tokens[same_at_start:][::-1])
    old_middle = old_tokens[same_at_start : len(old_tokens) - same_at_end]
    new_middle = new_tokens[same_at_start : len(new_tokens) - same_at_end]
    offsets = list(accumulate(map(len, old_tokens), initial=0))[same_at_start:]
    if max(len(old_middle), len(new_middle)) > 2 * MAX_COMPARED_WORDS:
        return [(offsets[0], offsets[len(old_middle)], "".join(new_middle))]

    edits = []
    matcher = SequenceMatcher(str.isspace, old_middle, new_middle, autojunk=False)
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            edits.append((offsets[old_start], offsets[old_end], "".join(new_middle[new_start:new_end])))
    return edits


def _common_length(first: list[str], second: list[str]) -> int:
    """Count the tokens with which both lists begin."""
    return len(commonprefix([first, second]))  # noqa: RUF071


def applied(text: str, edits: Iterable[Edit]) -> str:
    """Return the text with the edits made."""
    pieces = []
    copied_up_to = 0
    for start, end, replacement in edits:
        pieces += [text[copied_up_to:start], replacement]
        copied_up_to = end
    return "".join(pieces) + text[copied_up_to:]


def moved(position: int, edits: Iterable[Edit], *, is_end: bool) -> int:
    """Return where the start or the end of a range lies after the edits.

    An edge inside an edit moves outwards, so that the range takes in all of the replacement. What is inserted exactly
    at an edge stays outside the range.
    """
    shift = 0
    for start, end, replacement in edits:
        inserts_before_range = start == end and not is_end
        if position < start or (position == start and not inserts_before_range):
            break
        if position < end:
            new_start = start + shift
            return new_start + len(replacement) if is_end else new_start
        shift += len(replacement) - (end - start)
    return position + shift


def find_again(text: str, words: str) -> tuple[int, int] | None:
    """Return the range of `words` in `text`, or None unless they stand there exactly once."""
    start = text.find(words)
    if not words or start < 0 or start != text.rfind(words):
        return None
    return start, start + len(words)
