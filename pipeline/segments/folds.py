"""This module divides segments into folds, and tells whether a division leaks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.segments.data import Rows, Segments, Values

ALIKE = 0.3
"""Rows count as consecutive samples if, within a class, the typical column correlates this much with its next row."""
_ROWS_TO_CORRELATE = 5000


@dataclass(frozen=True, eq=False)
class Splitter:
    """A splitter divides rows into folds that each have their share of every class.

    It divides a training fold as it divides the whole, so that an inner choice faces the same test.

    Attributes:
        strata: Each row's class.
        groups: Each row's patient or recording, which stays in one fold. Without groups, a fold is one contiguous
            block of each class.
        shuffled: Whether to ignore both groups and order, and deal the rows at random.
        seed: The seed of the random choices.
    """

    strata: Rows
    groups: Rows | None
    shuffled: bool
    seed: int

    def part(self, rows: Rows) -> Self:
        """Return the splitter of some rows."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, strata=self.strata[rows], groups=groups)

    def assign(self, folds: int) -> Rows:
        """Return each row's fold, counted from 0. There are fewer folds if there are too few groups or rows."""
        if self.shuffled or self.groups is None:
            return self._assign_rows(folds)
        return self._assign_groups(self.groups, folds)

    def _assign_rows(self, folds: int) -> Rows:
        """Cut each class into equal blocks, after any shuffling."""
        rng = np.random.default_rng(self.seed)
        fold = np.empty(len(self.strata), dtype=np.intp)
        for stratum in np.unique(self.strata):
            rows = np.flatnonzero(self.strata == stratum)
            if self.shuffled:
                rows = rng.permutation(rows)
            fold[rows] = np.arange(len(rows)) * folds // len(rows)
        _, without_empty_folds = np.unique(fold, return_inverse=True)
        return without_empty_folds

    def _assign_groups(self, groups: Rows, folds: int) -> Rows:
        """Put each group, from the largest to the smallest, in the fold that has least of the group's classes."""
        _, group_of_row = np.unique(groups, return_inverse=True)
        group_sizes = np.bincount(group_of_row)
        class_sizes = np.bincount(self.strata)
        # A share is the part of one class's rows that a group, or a fold, holds.
        group_shares = np.zeros((len(group_sizes), len(class_sizes)))
        np.add.at(group_shares, (group_of_row, self.strata), 1 / class_sizes[self.strata])
        fold_shares = np.zeros((min(folds, len(group_sizes)), len(class_sizes)))

        shuffled_groups = np.random.default_rng(self.seed).permutation(len(group_sizes))
        largest_first = shuffled_groups[np.argsort(-group_sizes[shuffled_groups], kind="stable")]
        fold_of_group = np.empty(len(group_sizes), dtype=np.intp)
        for group in largest_first:
            overlap = fold_shares @ group_shares[group]
            fold = (overlap + 1e-9 * fold_shares.sum(axis=1)).argmin()  # The smallest fold wins a tie.
            fold_of_group[group] = fold
            fold_shares[fold] += group_shares[group]
        return fold_of_group[group_of_row]

    def pairs(self, folds: int) -> list[tuple[Rows, Rows]]:
        """Return the training rows and the test rows of each inner fold.

        If keeping the groups whole would leave some fold's training rows without a class, the groups are ignored.

        Raises:
            InputError: If a class is too small even for that.
        """
        classes = set(self.strata.tolist())
        for splitter in (self, replace(self, groups=None)):
            fold_of_row = splitter.assign(folds)
            pairs = [
                (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
                for fold in range(fold_of_row.max() + 1)
            ]
            if all(set(self.strata[train].tolist()) == classes for train, _ in pairs):
                return pairs
        raise InputError("A class has too few segments for this model's inner folds. Add some, or use another model.")


def autocorrelations(features: Values) -> NDArray[np.float64]:
    """Return how each column that varies correlates with its next row. A missing value counts as the mean.

    It is statsmodels' `acf` at lag 1, for all the columns at once.
    """
    values = features[:, ~np.isnan(features).all(axis=0)].astype(np.float64)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    centred = centred[:, centred.any(axis=0)]
    return np.asarray((centred[1:] * centred[:-1]).sum(axis=0) / (centred * centred).sum(axis=0))


def consecutive(segments: Segments) -> bool:
    """Return whether the rows of some class look like consecutive samples of one recording."""
    for label in range(len(segments.classes)):
        rows = np.flatnonzero(segments.labels == label)[:_ROWS_TO_CORRELATE]
        correlations = autocorrelations(segments.features[rows])
        if not correlations.size:
            continue
        beyond_chance = 3 / len(rows) ** 0.5  # Three standard errors, for rows that are independent.
        if np.median(correlations) > max(ALIKE, beyond_chance):
            return True
    return False


def leakage(segments: Segments, split: str) -> tuple[bool | None, str]:
    """Return whether a `grouped` or `shuffled` split leaks, or None if the data cannot tell, and that in a sentence."""
    if segments.groups is not None:
        if split == "grouped" or len(np.unique(segments.groups)) == len(segments):
            return False, f"Each {segments.unit} lies wholly in one fold."
        return True, f"This split leaks: segments of the same {segments.unit} are trained and tested on."
    if consecutive(segments):
        if split == "grouped":
            return False, "Neighbouring rows are alike, so each fold is one contiguous block of each class."
        return True, "This split leaks: neighbouring rows are alike, and are trained and tested on."
    how = "Each fold is one contiguous block of each class" if split == "grouped" else "The rows were shuffled"
    return None, f"{how}. The table names no patient or recording, so one may lie in several folds."
