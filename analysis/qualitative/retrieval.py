"""Finding passages by their words. There is no index, so nothing that was erased can linger in one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

MOST_WORDS = 16
STEM = 6
_COMMON = set(
    "that this with have what like just they them then there their would could about think know yeah okay really from "  # noqa: SIM905
    "were your because which when some kind sort going also very maybe mean guess thing things something more".split()
)


def folded(text: str) -> str:
    """Without letter case, accents or curly apostrophes."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.casefold()


def matching(passages: Sequence[str], query: str) -> list[int]:
    """Among folded passages, those with every word and "quoted phrase", and none that has a minus before it."""
    found = list(range(len(passages)))
    for minus, phrase, word in re.findall(r'(-?)(?:"([^"]+)"|(\S+))', folded(re.sub("[“”]", '"', query)))[:MOST_WORDS]:
        term = phrase or word
        found = [n for n in found if (term in passages[n]) != bool(minus)]
    return found


def similar(passages: Sequence[str], examples: Sequence[str]) -> list[int]:
    """Folded passages that share words with the examples, best first. Rare words count most, as in BM25."""
    stems = Counter(
        s for text in examples for s in {w[:STEM] for w in re.findall(r"\w{4,}", folded(text)) if w not in _COMMON}
    )
    scores = np.zeros(len(passages))
    for stem in sorted(stems, key=lambda stem: (-stems[stem], -len(stem), stem))[:MOST_WORDS]:
        rows = [n for n, passage in enumerate(passages) if stem in passage]
        scores[rows] += stems[stem] ** 0.5 * np.log1p((len(passages) - len(rows) + 0.5) / (len(rows) + 0.5))
    lengths = np.fromiter(map(len, passages), float, len(passages))
    scores /= 1.3 + 0.9 * lengths / max(lengths.sum() / max(len(lengths), 1), 1)
    return list(np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist())
