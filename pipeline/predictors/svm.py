"""This predictor is an ensemble of linear SVMs, each with its own balanced sample and a forest to rank its features.

A member's sample and forest do not depend on k or C, so each is made once for all of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier

from pipeline.periods import Phase
from pipeline.predictors.linear import LinearModel
from pipeline.predictors.protocol import Fit, Floats, TrainingData, Trial
from pipeline.predictors.search import (
    averaged,
    balanced_sample,
    best_of,
    on_all_cores,
    training_phases,
    training_values,
    window_score,
)
from pipeline.predictors.selection import Ranker, Ranking
from pipeline.predictors.solver import resized, signed_rows, solve
from pipeline.progress import Progress, between

MEMBERS = 15
TREES = 100
DEPTH = 10
_SEARCH_SHARE = 0.9
"""The share of the progress that the search takes. Fitting the final ensemble takes the rest."""


@dataclass(frozen=True, eq=False)
class _Member:
    """A member has its own best columns, and its own sample of them, which is standardised by its mean and scale."""

    columns: NDArray[np.intp]
    mean: Floats
    scale: Floats
    signed: Floats
    """The sample, as the solver takes it."""

    @classmethod
    def draw(cls, data: TrainingData, sop: float, ranking: Ranking, number: int, k: int) -> Self:
        """Draw the sample of the member `number`, and keep the k columns that a forest finds most important in it."""
        phase = training_phases(data, sop, ranking)
        seed = data.settings.seed
        rows = balanced_sample(phase, seed, number)
        varying = np.sort(ranking.best)
        sample = data.values.T.take(rows, axis=1)[varying].T  # The features are stored by column.
        np.copyto(sample, ranking.median[varying].astype(np.float32), where=np.isnan(sample))
        preictal = phase[rows] == Phase.PREICTAL

        forest = ExtraTreesClassifier(TREES, max_depth=DEPTH, random_state=seed * MEMBERS + number)
        importance = forest.fit(sample, preictal).feature_importances_
        best = np.argsort(-importance, kind="stable")[:k]

        values = sample[:, best].astype(np.float64)
        mean = values.mean(axis=0)
        deviation = values.std(axis=0)
        scale = np.where(deviation > 0, deviation, 1)
        return cls(varying[best], mean, scale, signed_rows((values - mean) / scale, preictal))

    def solutions(self, k_grid: Sequence[int], c_grid: Sequence[float]) -> Iterator[Floats]:
        """Yield the SVM of each k and C, as its intercept and then one weight for each of `columns`.

        Each fit starts from the one for the C before it, and the first for a k from the first for the k before it.
        """
        first_solution = np.zeros(1)
        for wanted_k in k_grid:
            k = min(wanted_k, len(self.columns))
            solution = resized(first_solution, k)
            for position, c in enumerate(c_grid):
                solution = solve(self.signed[:, : k + 1], c, solution, hinge=True)
                if position == 0:
                    first_solution = solution
                yield resized(solution, len(self.columns))


def fit(data: TrainingData, progress: Progress) -> Fit:
    """Search the preictal period, the number of features and C, and fit the best on the whole training period."""
    ranker = Ranker(data)
    c_grid = data.settings.c_grid
    search: tuple[Trial, ...] = ()
    if len(data.phases) * len(data.k_grid) * len(c_grid) > 1:
        search = _search(data, ranker, between(progress, 0, _SEARCH_SHARE))
        chosen = best_of(search)
    else:
        (only_sop,) = data.phases
        chosen = Trial(only_sop, data.k_grid[0], score=0, c=c_grid[0])
    model = _ensemble(data, ranker.rank(chosen.sop_minutes), chosen, between(progress, _SEARCH_SHARE, 1))
    return Fit(model, chosen, search)


def _search(data: TrainingData, ranker: Ranker, progress: Progress) -> tuple[Trial, ...]:
    """Score each point of the grid by its mean over all members and all held-out seizures."""
    folds = range(len(data.stretches))
    rankings = {(sop, fold): ranker.rank(sop, fold) for sop, fold in product(data.phases, folds)}

    def try_member(point: tuple[float, int, int]) -> list[Trial]:
        sop, fold, number = point
        return _member_trials(data, sop, rankings[sop, fold], data.stretches[fold], number)

    points = list(product(data.phases, folds, range(MEMBERS)))
    return averaged(chain.from_iterable(on_all_cores(try_member, points, progress)))


def _member_trials(data: TrainingData, sop: float, ranking: Ranking, stretch: slice, number: int) -> list[Trial]:
    """Fit one member for every k and C, and score each fit on the held-out `stretch`."""
    k_grid = data.k_grid
    c_grid = data.settings.c_grid
    member = _Member.draw(data, sop, ranking, number, max(k_grid))
    solutions = np.array(list(member.solutions(k_grid, c_grid)))
    intercepts, weights = solutions[:, :1], solutions[:, 1:]

    held_out = data.values[stretch].T[member.columns].T
    missing = np.isnan(held_out)
    filled = np.where(missing, ranking.median[member.columns], held_out)
    standardised = (filled - member.mean) / member.scale
    # Both have the shape (fits, windows). A window in which all of a fit's k features are missing is negative.
    above_zero = weights @ standardised.T > -intercepts
    recorded = np.array([~missing[:, :k].all(axis=1) for k in k_grid]).repeat(len(c_grid), axis=0)
    scores = window_score(above_zero & recorded, data.phases[sop][stretch])
    return [Trial(sop, k, float(score), c) for (k, c), score in zip(product(k_grid, c_grid), scores, strict=True)]


def _ensemble(data: TrainingData, ranking: Ranking, chosen: Trial, progress: Progress) -> LinearModel:
    """Fit the members at the chosen point, and rewrite them on one scale, over every feature that any of them chose."""
    k, c = chosen.k, chosen.c
    assert k and c

    def fit_member(number: int) -> tuple[_Member, Floats]:
        member = _Member.draw(data, chosen.sop_minutes, ranking, number, k)
        return member, next(member.solutions([k], [c]))

    members = on_all_cores(fit_member, range(MEMBERS), progress)
    columns, times_chosen = np.unique([member.columns for member, _ in members], return_counts=True)
    columns = columns[np.argsort(-times_chosen, kind="stable")]
    statistics, _ = training_values(data, ranking, columns)

    slopes = np.zeros((MEMBERS, len(columns)))
    intercepts = np.zeros(MEMBERS)
    chose_feature = np.zeros(slopes.shape, dtype=bool)
    for number, (member, solution) in enumerate(members):
        positions = [columns.tolist().index(column) for column in member.columns]
        chose_feature[number, positions] = True
        slopes[number, positions] = solution[1:] / member.scale
        intercepts[number] = solution[0] + slopes[number, positions] @ (statistics.mean[positions] - member.mean)
    return LinearModel(statistics, slopes * statistics.scale, intercepts, chose_feature)
