"""This module ranks features by ANOVA F for any fold and preictal period, from one pass over the data.

Windows that every fold and every period treat alike form a group. Each group's count, mean and sum of squares are
computed once, and any class of any fold is then a union of groups. The order is that of scikit-learn's `f_classif`,
which the tests hold it to, and which would read all the data again for each fold and period.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.periods import Phase
from pipeline.predictors.protocol import Floats, TrainingData

_COLUMNS_AT_ONCE = 32
_NO_FOLD = -1


@dataclass(frozen=True, eq=False)
class Ranking:
    """A ranking orders the features for one preictal period and one held-out fold."""

    rows: NDArray[np.bool_]
    """Whether each window is fitted on, so neither excluded nor held out."""
    best: NDArray[np.intp]
    """The columns that are not constant on those windows, best first."""
    median: Floats
    """Each column's median on those windows. It is computed only for columns with missing values, and is else 0."""


class Ranker:
    """A ranker summarises the training data once, and then ranks its features for any period and fold."""

    def __init__(self, data: TrainingData) -> None:
        self._data = data
        windows, columns = data.values.shape
        self._fold = np.full(windows, _NO_FOLD)
        for fold, stretch in enumerate(data.stretches):
            self._fold[stretch] = fold
        group_of_row, self._first_rows = _group_rows(np.column_stack([self._fold, *data.phases.values()]))
        self._group_sizes = np.bincount(group_of_row)

        # Each summary has the shape (groups, columns), and is of the values that are not missing.
        shape = len(self._first_rows), columns
        self._count = np.zeros(shape)
        self._mean = np.zeros(shape)
        self._sum_of_squares = np.zeros(shape)
        self._lowest = np.zeros(shape)
        self._highest = np.zeros(shape)
        for group in range(len(self._first_rows)):
            rows = np.flatnonzero(group_of_row == group)
            for first in range(0, columns, _COLUMNS_AT_ONCE):
                self._summarise(group, rows, slice(first, first + _COLUMNS_AT_ONCE))
        self._incomplete_columns = np.flatnonzero(self._count.sum(axis=0) < windows)
        self._medians: dict[bytes, Floats] = {}

    def _summarise(self, group: int, rows: NDArray[np.intp], columns: slice) -> None:
        """Fill in a group's summaries for a few columns."""
        values = self._data.values.T[columns].take(rows, axis=1).T  # The features are stored by column.
        cells = group, columns
        self._lowest[cells] = np.fmin.reduce(values)
        self._highest[cells] = np.fmax.reduce(values)
        missing = np.isnan(values)
        self._count[cells] = len(values) - np.count_nonzero(missing, axis=0)
        centred = values.astype(np.float64)
        centred[missing] = 0
        self._mean[cells] = centred.sum(axis=0) / np.maximum(self._count[cells], 1)
        centred -= self._mean[cells]
        centred[missing] = 0
        self._sum_of_squares[cells] = np.einsum("ij,ij->j", centred, centred)

    def rank(self, sop_minutes: float, held_out: int | None = None) -> Ranking:
        """Rank the features for one preictal period, without the stretch of the training seizure `held_out`."""
        phase = self._data.phases[sop_minutes]
        rows = (phase != Phase.EXCLUDED) & (self._fold != held_out)
        used_groups = rows[self._first_rows]
        preictal_groups = phase[self._first_rows] == Phase.PREICTAL
        median = self._median(rows, cache_key=used_groups.tobytes())
        preictal_mean, preictal_squares = self._moments(used_groups & preictal_groups, median)
        interictal_mean, interictal_squares = self._moments(used_groups & ~preictal_groups, median)
        highest = np.fmax.reduce(self._highest[used_groups])
        lowest = np.fmin.reduce(self._lowest[used_groups])
        varying = np.flatnonzero(highest > lowest)
        between_classes = (preictal_mean - interictal_mean)[varying] ** 2
        within_classes = (preictal_squares + interictal_squares)[varying]
        with np.errstate(divide="ignore"):
            # With two classes, F is this times a factor that all columns share.
            separation = between_classes / within_classes
        return Ranking(rows, varying[np.argsort(-separation, kind="stable")], median)

    def _moments(self, groups: NDArray[np.bool_], median: Floats) -> tuple[Floats, Floats]:
        """Return each column's mean and its sum of squares over some groups, with missing values at the median."""
        counts = self._count[groups]
        group_means = self._mean[groups]
        windows = self._group_sizes[groups].sum()
        missing = windows - counts.sum(axis=0)
        mean = ((counts * group_means).sum(axis=0) + missing * median) / windows
        sum_of_squares = (self._sum_of_squares[groups] + counts * (group_means - mean) ** 2).sum(axis=0)
        return mean, sum_of_squares + missing * (median - mean) ** 2

    def _median(self, rows: NDArray[np.bool_], cache_key: bytes) -> Floats:
        """Return the median over `rows` of each column that has missing values, and 0 for any other column."""
        if cache_key not in self._medians:
            median = np.zeros(self._data.values.shape[1])
            for column in self._incomplete_columns:
                values = self._data.values[:, column][rows]
                values = values[~np.isnan(values)]
                if values.size:
                    median[column] = np.median(values)
            self._medians[cache_key] = median
        return self._medians[cache_key]


def _group_rows(traits: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Put equal rows of `traits` in one group. Return each row's group, and each group's first row.

    Equal rows come in long stretches, so only the first row of each stretch is compared with the others.
    """
    starts = np.flatnonzero(np.r_[True, (traits[1:] != traits[:-1]).any(axis=1)])
    _, first_stretches, group_of_stretch = np.unique(traits[starts], axis=0, return_index=True, return_inverse=True)
    lengths = np.diff(starts, append=len(traits))
    return np.repeat(group_of_stretch.ravel(), lengths), starts[first_stretches]
