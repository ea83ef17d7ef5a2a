"""Vendors count positions in a text differently: in code points or UTF-16 units, and with CRLF as two or as one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.qualitative.transcripts.files import plain_text

OURS = "Ictalens"
OURS_FOR_NVIVO = "Ictalens (offsets as NVivo counts them)"
"""These are the origins that our own exports name."""

_LAST_SINGLE_UTF16_UNIT = 0xFFFF
_SHORTEST_TELLING_NAME = 6
_COMPARED_NAME_LENGTH = 30
_POINTS_FOR_A_NAME = 5

Range = tuple[int, int]


class Counting(NamedTuple):
    """A way to count positions in a text."""

    utf16: bool
    crlf_as_two: bool


STANDARD = Counting(utf16=False, crlf_as_two=True)
NVIVO = Counting(utf16=True, crlf_as_two=True)
_ALL_COUNTINGS = (STANDARD, Counting(utf16=False, crlf_as_two=False), NVIVO, Counting(utf16=True, crlf_as_two=False))


def positions(raw: str, counting: Counting) -> NDArray[np.int64]:
    """Return, for each position in `raw` as a vendor counts it, the position in `plain_text(raw)`."""
    points = np.frombuffer(raw.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    starts_crlf = (points == ord("\r")) & (np.append(points[1:], 0) == ord("\n"))
    invisible = [point for point in np.unique(points).tolist() if not plain_text(chr(point))]
    dropped = starts_crlf | np.isin(points, invisible)
    # A position in the plain text is the number of characters before it that were kept.
    plain_positions = np.r_[0, np.cumsum(~dropped)]

    vendor_widths = np.ones(len(points), dtype=np.int64)
    if counting.utf16:
        vendor_widths[points > _LAST_SINGLE_UTF16_UNIT] = 2
    if not counting.crlf_as_two:
        vendor_widths[starts_crlf] = 0
    return np.append(np.repeat(plain_positions[:-1], vendor_widths), plain_positions[-1])


def converted(raw: str, origin: str, given: Sequence[tuple[int, int, str]]) -> list[Range | None]:
    """Convert a vendor's selections to ranges of `plain_text(raw)`.

    NVivo's counting and our own are known. For others, the one under which the selections best match their names,
    and fall between words, is taken. The standard's code points win a tie.

    Args:
        raw: The source's text as it is in the file.
        origin: The program that wrote the file.
        given: Each selection's start, end and name.

    Returns:
        Each selection's range, or None where it lies outside the text.
    """
    if origin == OURS:
        return _ranges(raw, STANDARD, given)
    if "nvivo" in origin.lower():
        return _ranges(raw, NVIVO, given)

    text = plain_text(raw)
    names = [name for _, _, name in given]

    def total_fit(ranges: list[Range | None]) -> int:
        return sum(_fit(text, span, name) for span, name in zip(ranges, names, strict=True) if span)

    return max((_ranges(raw, counting, given) for counting in _ALL_COUNTINGS), key=total_fit)


def _ranges(raw: str, counting: Counting, given: Sequence[tuple[int, int, str]]) -> list[Range | None]:
    """Convert the selections under one counting. An end that is just one past the text is taken for its end."""
    plain_positions = positions(raw, counting).tolist()
    text_end = len(plain_positions) - 1
    ranges: list[Range | None] = []
    for start, end, _ in given:
        if end == text_end + 1:
            end = text_end
        if 0 <= start < end <= text_end:
            ranges.append((plain_positions[start], plain_positions[end]))
        else:
            ranges.append(None)
    return ranges


def _fit(text: str, span: Range, name: str) -> int:
    """Score how much a range looks like one that a person selected. Vendors name a selection by its first words."""
    start, end = span
    points = 1
    for edge in span:
        splits_a_word = text[edge - 1 : edge].isalnum() and text[edge : edge + 1].isalnum()
        if not splits_a_word:
            points += 1
    if not text[start : start + 1].isspace():
        points += 1
    first_words = name.rstrip(".…")[:_COMPARED_NAME_LENGTH]
    if len(name) >= _SHORTEST_TELLING_NAME and text[start:end].startswith(first_words):
        points += _POINTS_FOR_A_NAME
    return points
