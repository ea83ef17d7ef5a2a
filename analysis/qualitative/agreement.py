"""This module measures agreement between coders on each code and overall, with bootstrap intervals.

Only what a coder has finished counts for them, so unread never means uncoded.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.qualitative.coefficients import (
    Floats,
    Ints,
    alpha_terms,
    coefficient,
    expand_ranges,
    kappa_terms,
    pair_tables,
)
from analysis.qualitative.unitizing import unitizing_terms

MEASURES = {
    "positive": "Positive agreement",
    "cohen": "Cohen's κ",
    "fleiss": "Fleiss' κ",
    "alpha": "Krippendorff's α",
    "unitizing": "Unitizing α",
}
RESAMPLES = 400
SMALLEST_BLOCK = 10
"""Neighbouring passages are not independent, so blocks of at least this many are resampled."""
MOST_BLOCKS = 100
FEWEST_BLOCKS_FOR_AN_INTERVAL = 5
FEWEST_RESAMPLES_FOR_AN_INTERVAL = 0.95 * RESAMPLES
"""A code that more of the resamples lack is too rare for an interval."""

Terms = tuple[Floats, Floats]
"""Observed and expected disagreement, each with shape (samples, codes). The first sample is the data as it is."""


@dataclass(frozen=True, eq=False)
class Material:
    """Coded passages, laid end to end on one line of characters. Two of these are equal if their contents are."""

    starts: Ints
    ends: Ints
    """Where each passage starts and ends on the line."""
    finished: NDArray[np.bool_]
    """Whether each coder has finished each passage, with shape (passages, coders)."""
    codings: Ints
    """One row for each coding: its code and its coder, counted from 0, and its start and end on the line."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Material):
            return False
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))

    def __hash__(self) -> int:
        return hash((self.finished.shape, self.codings.shape))

    @property
    def coders(self) -> int:
        return self.finished.shape[1]

    @property
    def comparable(self) -> NDArray[np.bool_]:
        """Whether each passage has been finished by two or more coders."""
        return self.finished.sum(axis=1) > 1

    def marks(self) -> tuple[Ints, Ints, Ints, Ints]:
        """List each time that a coding touches a comparable passage which its coder has finished.

        Returns:
            The code, the coder, the passage and the row of `codings`, for each such time.
        """
        code, coder, start, end = self.codings.T
        first_touched = np.searchsorted(self.ends, start, "right")
        past_last_touched = np.searchsorted(self.starts, end)
        touched = np.where(end > start, np.maximum(past_last_touched - first_touched, 0), 0)
        coding, passage = expand_ranges(first_touched, touched)
        counted = self.finished[passage, coder[coding]] & self.comparable[passage]
        coding = coding[counted]
        return code[coding], coder[coding], passage[counted], coding

    def cells(self) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """List the cells: the pairs of a code and a comparable passage that at least one coder put together.

        Returns:
            Each cell's code, its passage, and which coders put them together, with shape (cells, coders).
        """
        code, coder, passage, _ = self.marks()
        passages = max(len(self.starts), 1)
        cell_numbers, cell_of_mark = np.unique(code * passages + passage, return_inverse=True)
        applied_by = np.zeros((len(cell_numbers), self.coders), dtype=bool)
        applied_by[cell_of_mark, coder] = True
        cell_code, cell_passage = np.divmod(cell_numbers, passages)
        return cell_code, cell_passage, applied_by


@dataclass(frozen=True)
class Estimate:
    """A coefficient with its 95% bootstrap interval. Either is None where it is undefined."""

    value: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Agreement:
    """How well coders agree."""

    units: int
    """The number of passages that two or more coders have finished."""
    coded: list[int]
    """For each code, the number of those passages in which anyone used it."""
    estimates: dict[str, list[Estimate]]
    """For each of `MEASURES`: the codes that were asked for, and last all codes together."""


class _Bootstrap:
    """Adds up values over the data, and over each resample of its blocks of passages, with one matrix product."""

    def __init__(self, comparable: NDArray[np.bool_], codes: int) -> None:
        block_size = max(SMALLEST_BLOCK, math.ceil(comparable.sum() / MOST_BLOCKS))
        self.comparable = comparable
        self.codes = codes
        self.block_of_passage = np.maximum(comparable.cumsum() - 1, 0) // block_size
        self.blocks = int(self.block_of_passage.max(initial=0)) + 1
        equal_chances = np.full(self.blocks, 1 / self.blocks)
        times_drawn = np.random.default_rng(0).multinomial(self.blocks, equal_chances, RESAMPLES)
        self.weights = np.vstack([np.ones(self.blocks), times_drawn])

    def sum_by_code(self, values: NDArray[np.number], code: Ints, passage: Ints) -> Floats:
        """Add up values that each belong to a code and a passage. The result has shape (samples, codes)."""
        bins = self.block_of_passage[passage] * self.codes + code
        by_block = np.bincount(bins, values, self.blocks * self.codes)
        return self.weights @ by_block.reshape(self.blocks, self.codes)

    def sum_tables(self, cell_tables: Floats, code: Ints, passage: Ints, passage_weights: Floats) -> Floats:
        """Add up the cells' 2 × 2 tables, in which 0 stands for "not applied" and 1 for "applied".

        Passages where nobody applied a code have no cell, so the entry [0, 0] is whatever the other three leave of the
        passages' total weight. The result has shape (samples, codes, 2, 2).
        """
        tables = np.empty((2, 2, len(self.weights), self.codes))
        for row, column in ((0, 1), (1, 0), (1, 1)):
            tables[row, column] = self.sum_by_code(cell_tables[:, row, column], code, passage)
        counted_weights = np.where(self.comparable, passage_weights, 0)
        totals = self.weights @ np.bincount(self.block_of_passage, counted_weights, self.blocks)
        tables[0, 0] = totals[:, None] - tables[0, 1] - tables[1, 0] - tables[1, 1]
        return tables.transpose(2, 3, 0, 1)


def measure(material: Material, codes: int, shown: list[int]) -> Agreement:
    """Compute each of `MEASURES` for some of the codes, and for all codes together.

    Args:
        material: The passages and their codings.
        codes: The number of codes.
        shown: The codes that get estimates of their own.

    Returns:
        The agreement. Cohen's kappa is undefined unless there are exactly two coders.
    """
    bootstrap = _Bootstrap(material.comparable, codes)
    code, passage, applied_by = material.cells()
    terms = _passage_terms(material, bootstrap, code, passage, applied_by)
    unitizing = _unitizing_terms(material, bootstrap)
    if unitizing is not None:
        terms["unitizing"] = unitizing

    with_intervals = bootstrap.blocks >= FEWEST_BLOCKS_FOR_AN_INTERVAL
    undefined = [Estimate(None, None)] * (len(shown) + 1)
    estimates = dict.fromkeys(MEASURES, undefined)
    for name, measure_terms in terms.items():
        estimates[name] = _estimates(measure_terms, shown, with_intervals)
    return Agreement(
        units=int(bootstrap.comparable.sum()),
        coded=np.bincount(code, minlength=codes).tolist(),
        estimates=estimates,
    )


def _passage_terms(
    material: Material, bootstrap: _Bootstrap, code: Ints, passage: Ints, applied_by: NDArray[np.bool_]
) -> dict[str, Terms]:
    """Return the terms of the measures that ask only whether a passage has a code, given the material's cells."""
    coders_of_passage = material.finished.sum(axis=1).astype(float)
    one_per_passage = np.ones(len(material.starts))
    applied = applied_by.sum(axis=1)
    not_applied = material.finished.sum(axis=1)[passage] - applied
    counts = np.column_stack([not_applied, applied])

    # Of the pairs of coders in which the first applied the code, positive agreement is the share where both did.
    disagreeing_pairs = bootstrap.sum_by_code(applied * not_applied, code, passage)
    all_pairs = bootstrap.sum_by_code(applied * (applied + not_applied - 1), code, passage)
    fleiss_tables = pair_tables(counts, per_unit=True)
    alpha_tables = pair_tables(counts, per_unit=False)
    terms = {
        "positive": (disagreeing_pairs, all_pairs),
        "fleiss": kappa_terms(bootstrap.sum_tables(fleiss_tables, code, passage, one_per_passage)),
        "alpha": alpha_terms(bootstrap.sum_tables(alpha_tables, code, passage, coders_of_passage)),
    }
    if material.coders == 2:
        first_coder, second_coder = applied_by.T.astype(int)
        cohen_tables = np.zeros((len(code), 2, 2))
        cohen_tables[np.arange(len(code)), first_coder, second_coder] = 1
        terms["cohen"] = kappa_terms(bootstrap.sum_tables(cohen_tables, code, passage, one_per_passage))
    return terms


def _unitizing_terms(material: Material, bootstrap: _Bootstrap) -> Terms | None:
    """Return the terms of unitizing alpha over the passages that every coder has finished, or None if none is coded."""
    sizes = np.where(material.finished.all(axis=1), material.ends - material.starts, 0)
    if material.coders < 2 or not sizes.any():
        return None
    spans = _on_shortened_line(material, sizes)
    if len(spans) == 0:
        return None
    passage_ends = sizes.cumsum()
    joined, observed, expected = unitizing_terms(spans, material.coders, length=int(passage_ends[-1]))
    code, _, start, _ = joined.T
    passage = np.searchsorted(passage_ends, start, "right")
    return bootstrap.sum_by_code(observed, code, passage), bootstrap.sum_by_code(expected, code, passage)


def _on_shortened_line(material: Material, sizes: Ints) -> Ints:
    """Move the codings onto a line where the passages have these sizes, and drop those that shrink to nothing."""
    new_starts = sizes.cumsum() - sizes
    edges = material.codings[:, 2:]
    passage = (np.searchsorted(material.starts, edges, "right") - 1).clip(0)
    into_passage = (edges - material.starts[passage]).clip(0, sizes[passage])
    spans = material.codings.copy()
    spans[:, 2:] = new_starts[passage] + into_passage
    return spans[spans[:, 3] > spans[:, 2]]


def _estimates(terms: Terms, shown: list[int], with_intervals: bool) -> list[Estimate]:
    """Turn one measure's terms into an estimate for each shown code, and last one for all codes together."""
    observed, expected = (np.column_stack([term[:, shown], term.sum(axis=1)]) for term in terms)
    coefficients = coefficient(observed, expected)
    resampled = np.sort(coefficients[1:], axis=0)  # Undefined ones sort last.
    defined_counts = (~np.isnan(resampled)).sum(axis=0).tolist()

    estimates = []
    for column, value in enumerate(coefficients[0].tolist()):
        defined = defined_counts[column]
        if math.isnan(value):
            estimates.append(Estimate(None, None))
        elif with_intervals and defined >= FEWEST_RESAMPLES_FOR_AN_INTERVAL:
            low = float(resampled[int(0.025 * defined), column])
            high = float(resampled[int(0.975 * defined), column])
            estimates.append(Estimate(value, (low, high)))
        else:
            estimates.append(Estimate(value, None))
    return estimates
