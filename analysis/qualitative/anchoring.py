"""Keeping a quotation on its words while the text around it is edited."""

from difflib import SequenceMatcher
from os.path import commonprefix

MAX_COMPARED_CHARACTERS = 5000
"""Between the first and last change. Beyond it, words are found again only if they are unique."""


def relocate(old: str, new: str, start: int, end: int) -> tuple[int, int] | None:
    """Where the code points [start, end) of `old` are in `new`, or None if the edit touched them."""
    head = len(commonprefix([old, new]))  # noqa: RUF071
    if end <= head:
        return start, end
    tail = len(commonprefix([old[::-1], new[::-1]]))  # noqa: RUF071
    if start >= len(old) - tail:
        return start + len(new) - len(old), end + len(new) - len(old)

    words = old[start:end]
    if old.find(words) == old.rfind(words):
        found = find_again(new, words)
        if found or words not in new:
            return found
    head = min(head, start)
    tail = min(tail, len(old) - end, len(new) - head)
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(before), len(after)) <= MAX_COMPARED_CHARACTERS:
        for source, target, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
            if source <= start - head and end - head <= source + size:
                return start + target - source, end + target - source
    return None


def find_again(text: str, words: str) -> tuple[int, int] | None:
    """Where `words` stand in `text`, if they do so exactly once."""
    first = text.find(words)
    return (first, first + len(words)) if first >= 0 and first == text.rfind(words) else None
