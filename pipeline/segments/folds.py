"""Dividing segments into folds, and telling whether a division leaks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.errors import InputError
from pipeline.segments.data import Rows, Segments

ALIKE = 0.3
"""Rows count as consecutive samples if, within a class, the typical column correlates this much with its next row."""


@dataclass(frozen=True, eq=False)
class Splitter:
    """It divides a training fold as it divides the whole, so that an inner choice faces the same test."""

    strata: Rows
    groups: Rows | None
    shuffled: bool
    seed: int

    def part(self, rows: Rows) -> Self:
        groups = None if self.groups is None else self.groups[rows]
        return type(self)(self.strata[rows], groups, self.shuffled, self.seed)

    def assign(self, folds: int) -> Rows:
        """Each row's fold. There are fewer folds if there are fewer groups."""
        rng, fold = np.random.default_rng(self.seed), np.empty(len(self.strata), dtype=np.intp)
        if self.shuffled or self.groups is None:
            for stratum in np.unique(self.strata):
                own = np.flatnonzero(self.strata == stratum)
                fold[rng.permutation(own) if self.shuffled else own] = np.arange(len(own)) * folds // len(own)
            return np.unique(fold, return_inverse=True)[1]
        # Largest first, each group joins the fold that has least of its classes.
        group = np.unique(self.groups, return_inverse=True)[1]
        shares = np.zeros((group.max() + 1, self.strata.max() + 1))
        np.add.at(shares, (group, self.strata), 1 / np.bincount(self.strata)[self.strata])
        order = rng.permutation(len(shares))
        held, chosen = np.zeros((min(folds, len(shares)), shares.shape[1])), np.empty(len(shares), dtype=np.intp)
        for each in order[np.argsort(-np.bincount(group)[order], kind="stable")]:
            chosen[each] = (held @ shares[each] + 1e-9 * held.sum(axis=1)).argmin()
            held[chosen[each]] += shares[each]
        return chosen[group]

    def pairs(self, folds: int) -> list[tuple[Rows, Rows]]:
        """Training and test rows for an inner loop. Blocks stand in where groups would starve one of a class."""
        for splitter in (self, Splitter(self.strata, None, self.shuffled, self.seed)):
            fold = splitter.assign(folds)
            pairs = [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(fold.max() + 1)]
            if all(set(self.strata[train].tolist()) == set(self.strata.tolist()) for train, _ in pairs):
                return pairs
        raise InputError("A class has too few segments for this model's inner folds. Add some, or use another model.")


def consecutive(segments: Segments) -> bool:
    for label in range(len(segments.classes)):
        own = segments.features[np.flatnonzero(segments.labels == label)[:5000]].astype(np.float64)
        own = own[:, ~np.isnan(own).all(axis=0)]
        own = np.nan_to_num(own - np.nanmean(own, axis=0))
        own = own[:, own.any(axis=0)]
        likeness = (own[1:] * own[:-1]).sum(axis=0) / (own * own).sum(axis=0)
        if own.size and np.median(likeness) > max(ALIKE, 3 / len(own) ** 0.5):
            return True
    return False


def leakage(segments: Segments, split: str) -> tuple[bool | None, str]:
    """Whether the split leaks (None if the data cannot tell), and that in a sentence."""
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
