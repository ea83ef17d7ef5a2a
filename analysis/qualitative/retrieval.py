"""Finding passages by their words. There is no index, so nothing that was erased can linger in one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MOST_WORDS = 16
STEM = 6
_AT_ONCE = 2**20
_COMMON = set(
    "that this with have what like just they them then there their would could about think know yeah okay really from "  # noqa: SIM905
    "were your because which when some kind sort going also very maybe mean guess thing things something more".split()
)


def folded(text: str) -> str:
    """Without letter case, accents or curly apostrophes."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.casefold()


class _Haystack:
    """Passages as one run of bytes, which NumPy searches several times faster than Python does each."""

    def __init__(self, passages: Sequence[str]) -> None:
        self._bytes = np.frombuffer("\0".join([*passages, ""]).encode(errors="replace"), np.uint8)
        self.ends = np.flatnonzero(self._bytes == 0)

    def has(self, term: str) -> NDArray[np.bool_]:
        needle, found = term.replace("\0", " ").encode(errors="replace"), np.zeros(len(self.ends), dtype=bool)
        room = len(self._bytes) - len(needle)
        for first in range(0, room, _AT_ONCE):
            part, size = self._bytes[first:], min(_AT_ONCE, room - first)
            alike = part[:size] == needle[0]
            for shift, byte in enumerate(needle[1:4], 1):
                alike &= part[shift : shift + size] == byte
            places = np.flatnonzero(alike)
            for shift, byte in enumerate(needle[4:], 4):
                places = places[part[places + shift] == byte]
            found[np.searchsorted(self.ends, places + first)] = True
        return found


def matching(passages: Sequence[str], query: str) -> list[int]:
    """Among folded passages, those with every word and "quoted phrase", and none that has a minus before it."""
    haystack, found = _Haystack(passages), np.ones(len(passages), dtype=bool)
    for minus, phrase, word in re.findall(r'(-?)(?:"([^"]+)"|(\S+))', folded(re.sub("[“”]", '"', query)))[:MOST_WORDS]:
        found &= haystack.has(phrase or word) != bool(minus)
    return list(np.flatnonzero(found).tolist())


def similar(passages: Sequence[str], examples: Sequence[str]) -> list[int]:
    """Folded passages that share words with the examples, best first. Rare words count most, as in BM25."""
    stems = Counter(
        s for text in examples for s in {w[:STEM] for w in re.findall(r"\w{4,}", folded(text)) if w not in _COMMON}
    )
    haystack, scores = _Haystack(passages), np.zeros(len(passages))
    for stem in sorted(stems, key=lambda stem: (-stems[stem], -len(stem), stem))[:MOST_WORDS]:
        rows = np.flatnonzero(haystack.has(stem))
        scores[rows] += stems[stem] ** 0.5 * np.log1p((len(passages) - len(rows) + 0.5) / (len(rows) + 0.5))
    lengths = np.fromiter(map(len, passages), float, len(passages))
    scores /= 1.3 + 0.9 * lengths / max(lengths.sum() / max(len(lengths), 1), 1)
    return list(np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist())
