"""Finding where one text repeats another: runs of words that both have, whatever their case and punctuation."""

import re
from collections.abc import Iterable, Iterator, Set

from analysis.qualitative.privacy.phrases import MARKS, without_accents

RUN_LENGTH = 6
"""In words. Shorter runs are too often shared by chance."""

Run = tuple[str, ...]

# A Chinese or Japanese character counts as a word, since those scripts have no spaces.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|(?:[^\W_{_IDEOGRAPHS}]+[{MARKS}]*)+")
_BRACKETED = re.compile(r"\[[^\[\]\n]{1,60}\]")
_ASCII_WORD = re.compile(r"[a-z0-9]+")


def words_of(text: str) -> list[str]:
    """The text's words, without case or accents."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [word if word.isascii() else without_accents(word) for word in map(str.casefold, _WORD.findall(text))]


def runs_of(text: str) -> Iterator[Run]:
    words = words_of(text)
    return zip(*(words[offset:] for offset in range(RUN_LENGTH)), strict=False)


def runs_among(wanted: Set[Run], texts: Iterable[str]) -> set[Run]:
    """Those of the wanted runs that stand in any of the texts."""
    found: set[Run] = set()
    for text in texts if wanted else ():
        found.update(filter(wanted.__contains__, runs_of(text)))
    return found


def spans_of(runs: Set[Run], text: str) -> list[tuple[int, int]]:
    """Where the text has any of these runs, as ranges of code points. Runs that overlap make one range."""
    firsts = [number for number, run in enumerate(runs_of(text)) if run in runs] if runs else []
    if not firsts:
        return []
    words = [word.span() for word in _WORD.finditer(text)]
    spans: list[tuple[int, int]] = []
    for first in firsts:
        start = words[first][0]
        end = words[first + RUN_LENGTH - 1][1]
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def is_anonymised_form_of(anonymised: str, original: str) -> bool:
    """Whether putting placeholders in place of a few words of `original` gives `anonymised`."""
    pieces = _BRACKETED.split(anonymised)
    if len(pieces) == 1 or sum(map(len, pieces)) < len(original) / 2:
        return False
    position = 0
    for piece in pieces:
        position = original.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return original.startswith(pieces[0]) and original.endswith(pieces[-1])
