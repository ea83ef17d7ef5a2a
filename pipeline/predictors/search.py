"""The search that predictors share: hold out one training seizure at a time, and keep the best grid point."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from pipeline.errors import InputError
from pipeline.periods import Phase
from pipeline.predictors.feature_model import FeatureModel, TrainingStatistics
from pipeline.predictors.protocol import Fit, Floats, TrainingData, Trial
from pipeline.predictors.selection import Ranker, Ranking
from pipeline.progress import Progress

T = TypeVar("T")
R = TypeVar("R")
Fitter = Callable[[TrainingStatistics, Floats, NDArray[np.bool_], Sequence[int]], Iterator[FeatureModel]]
"""From standardised features, best first, and whether each window is preictal: a model for each k."""


def on_all_cores(work: Callable[[T], R], items: Sequence[T], progress: Progress) -> list[R]:
    """Each item gets one thread, so that results do not depend on how many there are."""
    results: list[R] = []
    with threadpool_limits(1), ThreadPoolExecutor(joblib.cpu_count()) as pool:
        try:
            for result in pool.map(work, items):
                results.append(result)
                progress(len(results) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
    return results


def window_score(positive: NDArray[np.bool_], phase: NDArray[np.int8]) -> Floats:
    """√(sensitivity × specificity) along the last axis. A stretch with one class is judged on that class."""
    rates = [
        np.count_nonzero(right & (phase == wanted), axis=-1) / count
        for wanted, right in ((Phase.PREICTAL, positive), (Phase.INTERICTAL, ~positive))
        if (count := np.count_nonzero(phase == wanted))
    ]
    return np.prod(rates, axis=0) ** (1 / len(rates)) if rates else np.zeros(positive.shape[:-1])


def averaged(trials: Iterable[Trial]) -> tuple[Trial, ...]:
    """One trial a grid point, in the order of the grid."""
    scores = defaultdict(list)
    for trial in trials:
        scores[trial.sop_minutes, trial.k, trial.c].append(trial.score)
    return tuple(Trial(sop, k, float(np.mean(each)), c) for (sop, k, c), each in scores.items())


def best_of(search: Sequence[Trial]) -> Trial:
    return max(search, key=lambda trial: trial.score)  # The first of equals.


def both_classes(phase: NDArray[np.int8], sop: float) -> NDArray[np.bool_]:
    """Which of these labelled windows are preictal."""
    preictal = np.asarray(phase == Phase.PREICTAL)
    if preictal.all() or not preictal.any():
        raise InputError(
            f"With a preictal period of {sop:g} min, too little is recorded before the training seizures to "
            "have both preictal and interictal windows. Import more of the recording, or shorten --sop."
        )
    return preictal


def balanced_sample(phase: NDArray[np.int8], seed: int, member: int) -> NDArray[np.intp]:
    """The rows of all preictal windows, and of one interictal window from each of as many equal stretches."""
    preictal, interictal = (np.flatnonzero(phase == wanted) for wanted in (Phase.PREICTAL, Phase.INTERICTAL))
    count = min(len(preictal), len(interictal))
    edges = np.arange(count + 1) * len(interictal) // count
    drawn = np.random.default_rng([seed, member]).integers(edges[:-1], edges[1:])
    return np.sort(np.r_[preictal, interictal[drawn]])


def labelled(data: TrainingData, sop: float, ranking: Ranking) -> NDArray[np.int8]:
    """Each window's phase, with the held-out ones excluded. Raises if nothing can be fitted on the rest."""
    both_classes(data.phases[sop][ranking.rows], sop)
    if not ranking.best.size:
        raise InputError("Every feature is constant or missing in the training period. Check the recording.")
    return np.where(ranking.rows, data.phases[sop], np.int8(Phase.EXCLUDED))


def filled(data: TrainingData, ranking: Ranking, columns: NDArray[np.intp]) -> tuple[TrainingStatistics, Floats]:
    """These columns of the windows to fit on."""
    values = np.asfortranarray(data.values.T[columns].compress(ranking.rows, axis=1).T, dtype=np.float64)
    np.copyto(values, ranking.median[columns], where=np.isnan(values))
    return TrainingStatistics.of(tuple(data.columns[column] for column in columns), values), values


def fit_on_best_features(data: TrainingData, progress: Progress, fitter: Fitter) -> Fit:
    """Search the preictal period and k, for a model of the k best features by ANOVA F."""
    ranker, k_grid = Ranker(data), data.k_grid

    def models(sop: float, ranking: Ranking, ks: Sequence[int]) -> Iterator[FeatureModel]:
        preictal = labelled(data, sop, ranking)[ranking.rows] == Phase.PREICTAL
        statistics, values = filled(data, ranking, ranking.best[: max(ks)])
        return fitter(
            statistics,
            (values - statistics.mean) / statistics.scale,
            preictal,
            [min(k, len(statistics.features)) for k in ks],
        )

    def try_fold(point: tuple[float, int]) -> list[Trial]:
        sop, fold = point
        ranking, stretch = ranker.rank(sop, fold), data.stretches[fold]
        held_out = data.values[stretch][:, ranking.best[: max(k_grid)]]
        return [
            Trial(sop, k, float(window_score(model.positive(held_out[:, :k]), data.phases[sop][stretch])))
            for k, model in zip(k_grid, models(sop, ranking, k_grid), strict=True)
        ]

    search: tuple[Trial, ...] = ()
    if len(data.phases) * len(k_grid) > 1:
        points = [(sop, fold) for sop in data.phases for fold in range(len(data.stretches))]
        search = averaged(trial for trials in on_all_cores(try_fold, points, progress) for trial in trials)
    chosen = best_of(search) if search else Trial(next(iter(data.phases)), k_grid[0], 0)
    assert chosen.k
    with threadpool_limits(1):
        (model,) = models(chosen.sop_minutes, ranker.rank(chosen.sop_minutes), [chosen.k])
    return Fit(model, chosen, search)


def balanced_weights(preictal: NDArray[np.bool_]) -> Floats:
    return np.asarray(len(preictal) / (2 * np.bincount(preictal)[preictal.astype(int)]))
