"""Krippendorff's (2004) alpha for unitizing measures whether coders marked the same stretches of a text.

All codes are computed at once. To keep them apart, each code gets its own copy of the text, and the copies are laid
end to end, so that one sort or one binary search serves them all.
"""

from dataclasses import dataclass

import numpy as np

from analysis.qualitative.coefficients import Floats, Ints, expand_ranges


@dataclass(frozen=True)
class _Spans:
    """Marked stretches in order of code, coder and start. One coder's spans of one code do not overlap."""

    code: Ints
    coder: Ints
    start: Ints
    end: Ints

    @property
    def size(self) -> Floats:
        return (self.end - self.start).astype(float)


def unitizing_terms(spans: Ints, coders: int, length: int) -> tuple[Ints, Floats, Floats]:
    """Return what each span adds to its code's observed and expected disagreement.

    Args:
        spans: One row for each marked stretch: its code, coder, start and end, all counted from 0.
        coders: The number of coders, including any who marked nothing.
        length: The length of the text.

    Returns:
        The spans, with a coder's overlapping spans of one code joined, and the two terms for each of those.
    """
    joined = _join_overlapping(spans, coders, length)
    return (
        np.column_stack([joined.code, joined.coder, joined.start, joined.end]),
        _observed_disagreement(joined, coders, length),
        _expected_disagreement(joined, coders, length),
    )


def _join_overlapping(spans: Ints, coders: int, length: int) -> _Spans:
    """Join the spans of one code and coder that overlap. Here each such pair has its own copy of the text."""
    code, coder, start, end = spans.T
    stride = length + 1
    offset = (code * coders + coder) * stride
    order = np.argsort(offset + start)
    starts = (offset + start)[order]
    furthest_end = np.maximum.accumulate((offset + end)[order])

    # A joined span begins with each span that starts after all the earlier ones have ended.
    firsts = np.flatnonzero(np.r_[True, starts[1:] >= furthest_end[:-1]])
    lasts = np.r_[firsts[1:], len(starts)] - 1
    copy, joined_start = np.divmod(starts[firsts], stride)
    joined_code, joined_coder = np.divmod(copy, coders)
    return _Spans(joined_code, joined_coder, joined_start, furthest_end[lasts] - copy * stride)


def _observed_disagreement(spans: _Spans, coders: int, length: int) -> Floats:
    """Compare each span with each coder's spans of the same code.

    Two spans that overlap disagree by the squared distances between their starts and between their ends. A span that
    overlaps none of a coder's disagrees by its squared size, once in each direction.
    """
    offset = spans.code * (length + 1)
    starts = offset + spans.start
    ends = offset + spans.end
    unmatched_disagreement = 2 * spans.size**2
    disagreement = np.zeros(len(starts))
    for other_coder in range(coders):
        other_starts = starts[spans.coder == other_coder]
        other_ends = ends[spans.coder == other_coder]
        first_overlap = np.searchsorted(other_ends, starts, "right")
        overlaps = np.searchsorted(other_starts, ends) - first_overlap
        span, other = expand_ranges(first_overlap, overlaps)
        distances = (starts[span] - other_starts[other]) ** 2.0 + (ends[span] - other_ends[other]) ** 2.0
        disagreement += np.bincount(span, distances, len(starts))
        disagreement += np.where(overlaps == 0, unmatched_disagreement, 0)
    return disagreement / (coders * (coders - 1) * float(length) ** 2)


def _expected_disagreement(spans: _Spans, coders: int, length: int) -> Floats:
    """Return each span's disagreement, on average, with all spans and gaps of its code if they were put anywhere."""
    size = spans.size
    other_spans = np.bincount(spans.code)[spans.code] - 1
    with_spans = other_spans / 3 * (2 * size**3 - 3 * size**2 + size)
    with_gaps = size**2 * _places_in_gaps(spans, coders, length)
    all_pairs = float(coders * length) * (coders * length - 1)
    pairs_within_spans = np.bincount(spans.code, size * (size - 1))[spans.code]
    return 2 / length * (with_spans + with_gaps) / (all_pairs - pairs_within_spans)


def _places_in_gaps(spans: _Spans, coders: int, length: int) -> Floats:
    """Count the places where each span would fit inside a gap of its code. A gap of g has g − size + 1 of them."""
    stride = length + 1
    gap_code, gap_size = _gaps(spans, coders, length)
    gaps_by_code_and_size = np.sort(gap_code * stride + gap_size)
    first_fitting = np.searchsorted(gaps_by_code_and_size, spans.code * stride + spans.end - spans.start)
    past_last_fitting = np.searchsorted(gaps_by_code_and_size, (spans.code + 1) * stride)
    running_size = np.r_[0, np.cumsum(gaps_by_code_and_size % stride)]
    fitting_size = running_size[past_last_fitting] - running_size[first_fitting]
    return fitting_size - (past_last_fitting - first_fitting) * (spans.size - 1)


def _gaps(spans: _Spans, coders: int, length: int) -> tuple[Ints, Ints]:
    """Return the code and the size of every stretch that a coder left without that code."""
    copy = spans.code * coders + spans.coder
    has_previous = np.r_[False, copy[1:] == copy[:-1]]
    is_last = ~np.r_[has_previous[1:], False]
    before_each_span = spans.start - np.where(has_previous, np.roll(spans.end, 1), 0)
    after_last_spans = length - spans.end[is_last]

    # A coder who never used a code has one gap, as long as the text.
    all_copies = np.unique(spans.code)[:, None] * coders + np.arange(coders)
    unused = np.setdiff1d(all_copies, copy)
    codes = np.r_[spans.code, spans.code[is_last], unused // coders]
    sizes = np.r_[before_each_span, after_last_spans, np.full(len(unused), length)]
    return codes, sizes
