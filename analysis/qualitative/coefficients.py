"""Chance-corrected agreement. Each coefficient is 1 − observed / expected disagreement.

The functions return those two terms, so that they can be added up over codes. Tables are in the last two axes.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def coefficient(observed: Floats, expected: Floats) -> Floats:
    """NaN where no disagreement could have been expected."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(expected > 1e-12, 1 - observed / expected, np.nan)


def pair_tables(counts: NDArray[np.integer], *, per_unit: bool) -> Floats:
    """From how many coders gave each unit (in rows) each value: each unit's table of pairs of values.

    Each value weighs 1, for Krippendorff's alpha; with `per_unit` each unit does, for Fleiss' kappa.
    """
    coders = counts.sum(axis=1)
    pairs = counts[:, :, None] * counts[:, None, :] - counts[:, :, None] * np.eye(counts.shape[1])
    return np.asarray(pairs / np.maximum((coders - 1) * (coders if per_unit else 1), 1)[:, None, None])


def kappa_terms(table: Floats) -> tuple[Floats, Floats]:
    """Cohen's from two coders' confusion table, and Fleiss' from the sum of `pair_tables`."""
    total = np.einsum("...ij->...", table)
    alike = np.einsum("...i,...i->...", np.einsum("...ij->...i", table), np.einsum("...ij->...j", table))
    return total - np.einsum("...ii->...", table), total - alike / np.maximum(total, 1e-12)


def alpha_terms(table: Floats, level: str = "nominal") -> tuple[Floats, Floats]:
    """Krippendorff's. Beyond the nominal level, the values are 1, 2, 3, … and there is one table."""
    totals, values = np.einsum("...ij->...i", table), np.arange(1.0, table.shape[-1] + 1)
    places = totals.cumsum() - totals / 2 if level == "ordinal" else values
    distance = 1 - np.eye(len(values)) if level == "nominal" else (places[:, None] - places) ** 2
    distance = distance / (values[:, None] + values) ** 2 if level == "ratio" else distance
    expected = np.einsum("...i,...i->...", totals @ distance, totals) / np.maximum(
        np.einsum("...i->...", totals) - 1, 1e-12
    )
    return np.einsum("...ij,ij->...", table, distance), expected


def unitizing_terms(spans: NDArray[np.int64], coders: int, length: int) -> tuple[NDArray[np.int64], Floats, Floats]:
    """Krippendorff's (2004) alpha for unitizing. Each row is a code, coder, start and end, all counted from 0.

    A coder's overlapping spans of one code are joined. Returns those spans, and what each adds to its code's terms.
    """
    stride = length + 1
    line = (spans[:, 0] * coders + spans[:, 1]) * stride
    order = np.argsort(line + spans[:, 2])
    first, last = (line + spans[:, 2])[order], np.maximum.accumulate((line + spans[:, 3])[order])
    opens = np.flatnonzero(np.r_[True, first[1:] >= last[:-1]])
    row, start = np.divmod(first[opens], stride)
    end, (code, coder) = last[np.r_[opens[1:], len(last)] - 1] - row * stride, np.divmod(row, coders)
    size, observed = (end - start).astype(float), np.zeros(len(start))
    for other in range(coders):
        starts, ends = ((code * stride + edge)[coder == other] for edge in (start, end))
        low, high = np.searchsorted(ends, code * stride + start, "right"), np.searchsorted(starts, code * stride + end)
        own = np.repeat(np.arange(len(low)), high - low)
        theirs = np.arange(len(own)) - np.repeat(np.cumsum(high - low) - (high - low) - low, high - low)
        apart = sum(
            (mine[own] + code[own] * stride - its[theirs]) ** 2.0 for mine, its in ((start, starts), (end, ends))
        )
        observed += np.bincount(own, apart, len(start)) + 2 * size**2 * (high == low)
    # Every gap of every coder, by code and length, to count the places where each span would fit.
    follows = np.r_[False, row[1:] == row[:-1]]
    closes, silent = (
        ~np.r_[follows[1:], False],
        np.setdiff1d(np.unique(code)[:, None] * coders + np.arange(coders), row),
    )
    gaps = np.r_[start - np.where(follows, np.roll(end, 1), 0), length - end[closes], np.full(len(silent), length)]
    keys = np.sort(np.r_[code, code[closes], silent // coders] * stride + gaps)
    low, high = np.searchsorted(keys, code * stride + end - start), np.searchsorted(keys, (code + 1) * stride)
    running = np.r_[0, np.cumsum(keys % stride)]
    places = running[high] - running[low] - (high - low) * (size - 1)
    chance = (np.bincount(code)[code] - 1) / 3 * (2 * size**3 - 3 * size**2 + size) + size**2 * places
    pairs = float(coders * length) * (coders * length - 1) - np.bincount(code, size * (size - 1))[code]
    joined = np.column_stack([code, coder, start, end])
    return joined, observed / (coders * (coders - 1) * float(length) ** 2), 2 / length * chance / pairs
