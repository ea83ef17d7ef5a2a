"""An ensemble of linear SVMs, each with its own balanced sample and its own forest to rank features.

A member's sample and forest do not depend on k or C, so each is made once for all of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier

from pipeline.periods import Phase
from pipeline.predictors.linear import LinearModel, resized, signed_rows, solve
from pipeline.predictors.protocol import Fit, Floats, TrainingData, Trial
from pipeline.predictors.search import (
    averaged,
    balanced_sample,
    best_of,
    filled,
    labelled,
    on_all_cores,
    window_score,
)
from pipeline.predictors.selection import Ranker, Ranking
from pipeline.progress import Progress, between

MEMBERS = 15
TREES, DEPTH = 100, 10


@dataclass(frozen=True, eq=False)
class _Member:
    """One member's best columns, and its sample of them, standardised by that sample."""

    columns: NDArray[np.intp]
    mean: Floats
    scale: Floats
    signed: Floats

    @classmethod
    def draw(cls, data: TrainingData, sop: float, ranking: Ranking, number: int, k: int) -> "_Member":
        phase, seed = labelled(data, sop, ranking), data.settings.seed
        rows, varying = balanced_sample(phase, seed, number), np.sort(ranking.best)
        sample = data.values.T.take(rows, axis=1)[varying].T
        np.copyto(sample, ranking.median[varying].astype(np.float32), where=np.isnan(sample))
        preictal = phase[rows] == Phase.PREICTAL
        forest = ExtraTreesClassifier(TREES, max_depth=DEPTH, random_state=seed * MEMBERS + number)
        best = np.argsort(-forest.fit(sample, preictal).feature_importances_, kind="stable")[:k]
        values = sample[:, best].astype(np.float64)
        mean, spread = values.mean(axis=0), values.std(axis=0)
        scale = np.where(spread > 0, spread, 1)
        return cls(varying[best], mean, scale, signed_rows((values - mean) / scale, preictal))

    def fits(self, ks: Sequence[int], cs: Sequence[float]) -> Iterator[Floats]:
        """For each k and C, the intercept and one weight for each of `columns`."""
        first = np.zeros(1)
        for k in (min(k, len(self.columns)) for k in ks):
            w = resized(first, k)
            for position, c in enumerate(cs):
                w = solve(self.signed[:, : k + 1], c, w, hinge=True)
                first = first if position else w
                yield resized(w, len(self.columns))


def fit(data: TrainingData, progress: Progress) -> Fit:
    ranker, ks, cs = Ranker(data), data.k_grid, data.settings.c_grid
    search: tuple[Trial, ...] = ()
    if len(data.phases) * len(ks) * len(cs) > 1:
        search = _search(data, ranker, between(progress, 0, 0.9))
    chosen = best_of(search) if search else Trial(next(iter(data.phases)), ks[0], 0, cs[0])
    return Fit(_ensemble(data, ranker.rank(chosen.sop_minutes), chosen, between(progress, 0.9, 1)), chosen, search)


def _search(data: TrainingData, ranker: Ranker, progress: Progress) -> tuple[Trial, ...]:
    ks, cs = data.k_grid, data.settings.c_grid
    rankings = {(sop, fold): ranker.rank(sop, fold) for sop in data.phases for fold in range(len(data.stretches))}

    def try_member(point: tuple[tuple[float, int], int]) -> list[Trial]:
        (sop, fold), number = point
        ranking, stretch = rankings[sop, fold], data.stretches[fold]
        member = _Member.draw(data, sop, ranking, number, max(ks))
        weights = np.array(list(member.fits(ks, cs)))
        held_out = data.values[stretch].T[member.columns].T
        missing = np.isnan(held_out)
        standard = (np.where(missing, ranking.median[member.columns], held_out) - member.mean) / member.scale
        present = np.array([~missing[:, :k].all(axis=1) for k in ks]).repeat(len(cs), axis=0)
        scores = window_score((weights[:, 1:] @ standard.T > -weights[:, :1]) & present, data.phases[sop][stretch])
        return [Trial(sop, k, float(score), c) for (k, c), score in zip(product(ks, cs), scores, strict=True)]

    points = list(product(rankings, range(MEMBERS)))
    return averaged(trial for trials in on_all_cores(try_member, points, progress) for trial in trials)


def _ensemble(data: TrainingData, ranking: Ranking, chosen: Trial, progress: Progress) -> LinearModel:
    """The members, rewritten on one scale and over all the features that any of them chose."""
    k, c = chosen.k, chosen.c
    assert k and c

    def fitted(number: int) -> tuple[_Member, Floats]:
        member = _Member.draw(data, chosen.sop_minutes, ranking, number, k)
        return member, next(member.fits([k], [c]))

    members = on_all_cores(fitted, range(MEMBERS), progress)
    columns, counts = np.unique([member.columns for member, _ in members], return_counts=True)
    columns = columns[np.argsort(-counts, kind="stable")]
    statistics, _ = filled(data, ranking, columns)
    slopes, intercepts = np.zeros((MEMBERS, len(columns))), np.zeros(MEMBERS)
    used = np.zeros(slopes.shape, dtype=bool)
    for number, (member, w) in enumerate(members):
        places = [columns.tolist().index(column) for column in member.columns]
        slopes[number, places], used[number, places] = w[1:] / member.scale, True
        intercepts[number] = w[0] + slopes[number, places] @ (statistics.mean[places] - member.mean)
    return LinearModel(statistics, slopes * statistics.scale, intercepts, used)
