"""Vendors count positions differently: in code points or UTF-16 units, with CRLF as two or as one."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from analysis.qualitative.transcripts.files import plain_text

OURS, OURS_FOR_NVIVO = "Ictalens", "Ictalens (offsets as NVivo counts them)"


def positions(raw: str, utf16: bool, crlf_as_two: bool) -> NDArray[np.int64]:
    """For each position as such a vendor counts it, the position in `plain_text(raw)`."""
    points = np.frombuffer(raw.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    paired = (points == 13) & (np.append(points[1:], 0) == 10)
    dropped = paired | np.isin(points, [point for point in np.unique(points).tolist() if not plain_text(chr(point))])
    widths = 1 + (points > 0xFFFF) * utf16 - paired * (not crlf_as_two)
    ours = np.r_[0, np.cumsum(~dropped)]
    return np.append(np.repeat(ours[:-1], widths), ours[-1])


def converted(raw: str, origin: str, given: Sequence[tuple[int, int, str]]) -> list[tuple[int, int] | None]:
    """Selections (start, end and name) as ranges of the plain text, or None where they lie outside it.

    NVivo's counting and our own are known. For others, the one under which the selections best match their names,
    and fall between words, is taken. The standard's code points win a tie.
    """
    text, known = plain_text(raw), "nvivo" in origin.lower() or origin == OURS
    countings = [(origin != OURS, True)] if known else list(product((False, True), (True, False)))

    def read(counting: tuple[bool, bool]) -> list[tuple[int, int] | None]:
        ours = positions(raw, *counting).tolist()
        last = len(ours) - 1
        return [(ours[a], ours[min(b, last)]) if 0 <= a < min(b, last) and b <= last + 1 else None for a, b, _ in given]

    def fit(ranges: list[tuple[int, int] | None]) -> int:
        score = 0
        for found, (*_, name) in zip(ranges, given, strict=True):
            if found:
                start, end = found
                score += 1 + sum(not (text[e - 1 : e].isalnum() and text[e : e + 1].isalnum()) for e in found)
                score += not text[start : start + 1].isspace()
                score += 5 * (len(name) > 5 and text[start:end].startswith(name.rstrip(".…")[:30]))
        return score

    return max(map(read, countings), key=fit)
