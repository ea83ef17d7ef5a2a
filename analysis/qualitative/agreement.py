"""Agreement between coders on each code and overall, with bootstrap intervals.

Only what a coder has finished counts for them, so unread never means uncoded.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.qualitative.coefficients import (
    Floats,
    alpha_terms,
    coefficient,
    kappa_terms,
    pair_tables,
    unitizing_terms,
)

Ints = NDArray[np.int64]
MEASURES = {
    "positive": "Positive agreement",
    "cohen": "Cohen's κ",
    "fleiss": "Fleiss' κ",
    "alpha": "Krippendorff's α",
    "unitizing": "Unitizing α",
}
RESAMPLES = 400
BLOCK_UNITS, MOST_BLOCKS = 10, 100
"""Neighbouring passages are not independent, so blocks of them are resampled."""


@dataclass(frozen=True, eq=False)
class Material:
    """Passages laid end to end on one line of characters. Two are equal if their contents are."""

    starts: Ints
    ends: Ints
    finished: NDArray[np.bool_]
    """One row a passage and one column a coder."""
    codings: Ints
    """Each row is a code and a coder, counted from 0, and a start and an end on the line."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Material) and all(map(np.array_equal, vars(self).values(), vars(other).values()))

    def __hash__(self) -> int:
        return hash((self.finished.shape, self.codings.shape))

    def marks(self) -> tuple[Ints, Ints, Ints, Ints]:
        """A code, coder, passage and coding for each passage that a coding touches, where two have finished it."""
        code, coder, start, end = self.codings.T
        low, high = np.searchsorted(self.ends, start, "right"), np.searchsorted(self.starts, end)
        counts = np.maximum(high - low, 0) * (end > start)
        coding = np.repeat(np.arange(len(low)), counts)
        unit = np.arange(len(coding)) - np.repeat(counts.cumsum() - counts - low, counts)
        kept = self.finished[unit, coder[coding]] & (self.finished.sum(axis=1) > 1)[unit]
        return code[coding][kept], coder[coding][kept], unit[kept], coding[kept]

    def cells(self) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """Each code and passage that anyone put together, and which coders did."""
        code, coder, unit, _ = self.marks()
        keys, cell = np.unique(code * len(self.starts) + unit, return_inverse=True)
        said = np.zeros((len(keys), self.finished.shape[1]), dtype=bool)
        said[cell, coder] = True
        return keys // max(len(self.starts), 1), keys % max(len(self.starts), 1), said


@dataclass(frozen=True)
class Estimate:
    """None is undefined."""

    value: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Agreement:
    units: int
    coded: list[int]
    """For each code, the passages in which anyone used it."""
    estimates: dict[str, list[Estimate]]
    """For each of `MEASURES`: the codes that were asked for, and last all codes together."""


def measure(material: Material, codes: int, shown: list[int]) -> Agreement:
    coders, (code, unit, said) = material.finished.sum(axis=1), material.cells()
    used, width = coders > 1, material.finished.shape[1]
    block = np.maximum(used.cumsum() - 1, 0) // max(BLOCK_UNITS, -(-int(used.sum()) // MOST_BLOCKS))
    blocks = int(block.max(initial=0)) + 1
    weights = np.vstack(
        [np.ones(blocks), np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)]
    )

    def resampled(values: Floats, code: Ints = code, unit: Ints = unit) -> Floats:
        return weights @ np.bincount(block[unit] * codes + code, values, blocks * codes).reshape(blocks, codes)

    def table(cells: Floats, unit_weight: NDArray[np.number]) -> Floats:
        """Passages without the code are all the rest."""
        tables = np.empty((2, 2, len(weights), codes))
        tables[0, 1], tables[1, 0], tables[1, 1] = (
            resampled(cells[:, i, j].astype(float)) for i, j in ((0, 1), (1, 0), (1, 1))
        )
        tables[0, 0] = (
            (weights @ np.bincount(block, unit_weight * used, blocks))[:, None]
            - tables[0, 1]
            - tables[1, 0]
            - tables[1, 1]
        )
        return tables.transpose(2, 3, 0, 1)

    yes, all_ = said.sum(axis=1), coders[unit]
    counts = np.column_stack([all_ - yes, yes])
    terms = {
        "positive": (resampled(yes * (all_ - yes) * 1.0), resampled(yes * (all_ - 1.0))),
        "fleiss": kappa_terms(table(pair_tables(counts, per_unit=True), used * 1.0)),
        "alpha": alpha_terms(table(pair_tables(counts, per_unit=False), coders)),
    }
    if width == 2:
        terms["cohen"] = kappa_terms(
            table(np.eye(2)[said[:, 0] * 1][:, :, None] * np.eye(2)[said[:, 1] * 1][:, None, :], used * 1.0)
        )
    if (spans := _on_common_line(material)) is not None:
        joined, observed, expected = unitizing_terms(spans[0], width, int(spans[1][-1]))
        own = np.searchsorted(spans[1], joined[:, 2], "right")
        terms["unitizing"] = resampled(observed, joined[:, 0], own), resampled(expected, joined[:, 0], own)
    undefined = [Estimate(None, None)] * (len(shown) + 1)
    estimates = {
        name: _estimates(*terms[name], shown, blocks >= 5) if name in terms else undefined for name in MEASURES
    }
    return Agreement(int(used.sum()), np.bincount(code, minlength=codes).tolist(), estimates)


def _on_common_line(material: Material) -> tuple[Ints, Ints] | None:
    """The codings, on a line of only the passages that every coder has finished, and where each passage ends on it."""
    sizes = (material.ends - material.starts) * material.finished.all(axis=1)
    if material.finished.shape[1] < 2 or not sizes.any():
        return None
    ends, spans = sizes.cumsum(), material.codings.copy()
    unit = (np.searchsorted(material.starts, spans[:, 2:], "right") - 1).clip(0)
    spans[:, 2:] = (ends - sizes)[unit] + (spans[:, 2:] - material.starts[unit]).clip(0, sizes[unit])
    spans = spans[spans[:, 3] > spans[:, 2]]
    return (spans, ends) if len(spans) else None


def _estimates(observed: Floats, expected: Floats, shown: list[int], with_intervals: bool) -> list[Estimate]:
    values = coefficient(*(np.column_stack([term[:, shown], term.sum(axis=1)]) for term in (observed, expected)))
    ordered, defined = np.sort(values[1:], axis=0), (~np.isnan(values[1:])).sum(axis=0)
    estimates = []
    for column, (value, count) in enumerate(zip(values[0].tolist(), defined.tolist(), strict=True)):
        # A code that many resamples lack is too rare for an interval.
        ends = (
            ordered[[int(0.025 * count), int(0.975 * count)], column].tolist()
            if with_intervals and count >= 0.95 * RESAMPLES
            else None
        )
        estimates.append(Estimate(None, None) if np.isnan(value) else Estimate(value, ends and (ends[0], ends[1])))
    return estimates
