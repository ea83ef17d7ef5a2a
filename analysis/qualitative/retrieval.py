"""This module finds passages by their words. There is no index, so nothing that was erased can linger in one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

MOST_TERMS = 16
"""A search looks for no more than this many words or phrases."""
STEM_LETTERS = 6
_TERM = re.compile(r'(-?)(?:"([^"]+)"|(\S+))')
"""A term is a phrase in quotation marks or a single word, and may have a minus before it."""
_ACCENT = re.compile("[\u0300-\u036f]")
_LONG_WORD = re.compile(r"\w{4,}")
_COMMON_WORDS = set(
    "that this with have what like just they them then there their would could about think know yeah okay really from "  # noqa: SIM905
    "were your because which when some kind sort going also very maybe mean guess thing things something more".split()
)
# These are BM25's usual constants: how soon repeats stop counting, and how much a passage's length counts against it.
_BM25_K1 = 1.2
_BM25_B = 0.75


def folded(text: str) -> str:
    """Return the text without letter case, accents or curly apostrophes, which searches ignore."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.casefold()


def matching(passages: Sequence[str], query: str) -> list[int]:
    """Return the numbers of the passages that match a query.

    Args:
        passages: The passages, already `folded`.
        query: Words and "quoted phrases" that must all be there. One with a minus before it must not be.
    """
    query = folded(re.sub("[“”]", '"', query))
    rows = list(range(len(passages)))
    for minus, phrase, word in _TERM.findall(query)[:MOST_TERMS]:
        term = phrase or word
        if minus:
            rows = [row for row in rows if term not in passages[row]]
        else:
            rows = [row for row in rows if term in passages[row]]
    return rows


def similar(passages: Sequence[str], examples: Sequence[str]) -> list[int]:
    """Return the numbers of the passages that share words with the examples, best first.

    As in BM25, rare words count most and long passages count less.

    Args:
        passages: The passages, already `folded`.
        examples: The texts to find more like.
    """
    examples_with = Counter[str]()
    for example in examples:
        examples_with.update(_stems(example))
    most_shared_first = sorted(examples_with, key=lambda stem: (-examples_with[stem], -len(stem), stem))

    scores = np.zeros(len(passages))
    for stem in most_shared_first[:MOST_TERMS]:
        rows = [row for row, passage in enumerate(passages) if stem in passage]
        rarity = np.log1p((len(passages) - len(rows) + 0.5) / (len(rows) + 0.5))
        scores[rows] += examples_with[stem] ** 0.5 * rarity

    lengths = np.fromiter(map(len, passages), float, len(passages))
    mean_length = lengths.sum() / max(len(lengths), 1)
    scores /= 1 + _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths / max(mean_length, 1))
    best_first = np.argsort(-scores, kind="stable")
    return list(best_first[: np.count_nonzero(scores)].tolist())


def _stems(text: str) -> set[str]:
    """Return the first letters of each word that is long and uncommon enough to say what a text is about."""
    return {word[:STEM_LETTERS] for word in _LONG_WORD.findall(folded(text)) if word not in _COMMON_WORDS}
