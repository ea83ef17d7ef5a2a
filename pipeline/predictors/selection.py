"""Ranking features by ANOVA F for any fold and preictal period, from one pass over the data.

Windows that every fold and every period treat alike form a group. Each group's count, mean and
sum of squares are computed once, and any class of any fold is then a union of groups.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.periods import Phase
from pipeline.predictors.protocol import Floats, TrainingData

_COLUMNS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Ranking:
    rows: NDArray[np.bool_]
    """The windows to fit on."""
    best: NDArray[np.intp]
    """The columns that are not constant on those windows, best first."""
    median: Floats
    """Known for the columns with missing values; 0 for the rest."""


class Ranker:
    def __init__(self, data: TrainingData) -> None:
        self._data = data
        windows, columns = data.values.shape
        fold = np.full(windows, -1)
        for number, stretch in enumerate(data.stretches):
            fold[stretch] = number
        self._fold = fold
        traits = np.column_stack([fold, *data.phases.values()])
        edges = np.flatnonzero(np.r_[True, (traits[1:] != traits[:-1]).any(axis=1)])
        _, firsts, groups = np.unique(traits[edges], axis=0, return_index=True, return_inverse=True)
        groups = np.repeat(groups.ravel(), np.diff(edges, append=windows))
        self._firsts, self._sizes = edges[firsts], np.bincount(groups)
        self._count, self._mean, self._squares, self._low, self._high = np.zeros((5, len(self._firsts), columns))
        for group in range(len(self._firsts)):
            rows = np.flatnonzero(groups == group)
            for start in range(0, columns, _COLUMNS_AT_ONCE):
                at = group, slice(start, start + _COLUMNS_AT_ONCE)
                self._summarise(data.values.T[at[1]].take(rows, axis=1).T, at)
        self._holed = np.flatnonzero(self._count.sum(axis=0) < windows)
        self._medians: dict[bytes, Floats] = {}

    def _summarise(self, values: NDArray[np.float32], at: tuple[int, slice]) -> None:
        self._low[at], self._high[at] = np.fmin.reduce(values), np.fmax.reduce(values)
        missing = np.isnan(values)
        work = values.astype(np.float64)
        work[missing] = 0
        self._count[at] = len(values) - np.count_nonzero(missing, axis=0)
        self._mean[at] = work.sum(axis=0) / np.maximum(self._count[at], 1)
        work -= self._mean[at]
        work[missing] = 0
        self._squares[at] = np.einsum("ij,ij->j", work, work)

    def rank(self, sop_minutes: float, held_out: int | None = None) -> Ranking:
        phase = self._data.phases[sop_minutes]
        rows = (phase != Phase.EXCLUDED) & (self._fold != held_out)
        used = rows[self._firsts]
        median = self._median(rows, used.tobytes())
        preictal = phase[self._firsts] == Phase.PREICTAL
        (mean_a, squares_a), (mean_b, squares_b) = (
            self._moments(used & side, median) for side in (preictal, ~preictal)
        )
        varies = np.flatnonzero(np.fmax.reduce(self._high[used]) > np.fmin.reduce(self._low[used]))
        with np.errstate(divide="ignore"):
            # With two classes, F is this times a factor that all columns share.
            f = (mean_a - mean_b)[varies] ** 2 / (squares_a + squares_b)[varies]
        return Ranking(rows, varies[np.argsort(-f, kind="stable")], median)

    def _moments(self, groups: NDArray[np.bool_], median: Floats) -> tuple[Floats, Floats]:
        """The mean and the sum of squares of some groups, with missing values at the median."""
        count, means, total = self._count[groups], self._mean[groups], self._sizes[groups].sum()
        missing = total - count.sum(axis=0)
        mean = ((count * means).sum(axis=0) + missing * median) / total
        squares = (self._squares[groups] + count * (means - mean) ** 2).sum(axis=0)
        return mean, squares + missing * (median - mean) ** 2

    def _median(self, rows: NDArray[np.bool_], key: bytes) -> Floats:
        if key not in self._medians:
            median = np.zeros(self._data.values.shape[1])
            for column in self._holed:
                values = self._data.values[:, column][rows]
                values = values[~np.isnan(values)]
                median[column] = np.median(values) if values.size else 0
            self._medians[key] = median
        return self._medians[key]
