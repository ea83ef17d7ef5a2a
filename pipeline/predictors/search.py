"""All predictors share one search: hold out one training seizure at a time, and keep the best point of the grid."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, product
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

Item = TypeVar("Item")
Result = TypeVar("Result")
Fitter = Callable[[TrainingStatistics, Floats, NDArray[np.bool_], Sequence[int]], Iterator[FeatureModel]]
"""A fitter yields a model of the first k features for each k.

It is given the features' statistics, the standardised features (best first), whether each window is preictal, and the
values of k.
"""


def fit_on_best_features(data: TrainingData, progress: Progress, fitter: Fitter) -> Fit:
    """Search the preictal period and k for a model of the k best features by ANOVA F, and fit the best point.

    Args:
        data: The training period.
        progress: Receives the finished share of the search.
        fitter: The function that fits the models.

    Returns:
        The model of the whole training period, with the trials. A grid of one point is not searched.
    """
    ranker = Ranker(data)
    k_grid = data.k_grid

    def try_fold(point: tuple[float, int]) -> list[Trial]:
        sop, fold = point
        ranking = ranker.rank(sop, fold)
        stretch = data.stretches[fold]
        held_out = data.values[stretch][:, ranking.best[: max(k_grid)]]
        trials = []
        for k, model in zip(k_grid, _fit_models(data, fitter, sop, ranking, k_grid), strict=True):
            score = window_score(model.calls_preictal(held_out[:, :k]), data.phases[sop][stretch])
            trials.append(Trial(sop, k, float(score)))
        return trials

    search: tuple[Trial, ...] = ()
    if len(data.phases) * len(k_grid) > 1:
        points = list(product(data.phases, range(len(data.stretches))))
        search = averaged(chain.from_iterable(on_all_cores(try_fold, points, progress)))
        chosen = best_of(search)
    else:
        (only_sop,) = data.phases
        chosen = Trial(only_sop, k_grid[0], score=0)
    assert chosen.k
    with threadpool_limits(1):
        (model,) = _fit_models(data, fitter, chosen.sop_minutes, ranker.rank(chosen.sop_minutes), [chosen.k])
    return Fit(model, chosen, search)


def _fit_models(
    data: TrainingData, fitter: Fitter, sop: float, ranking: Ranking, k_grid: Sequence[int]
) -> Iterator[FeatureModel]:
    """Fit a model of the ranking's k best features for each k, on the ranking's windows."""
    preictal = training_phases(data, sop, ranking)[ranking.rows] == Phase.PREICTAL
    statistics, values = training_values(data, ranking, ranking.best[: max(k_grid)])
    standardised = (values - statistics.mean) / statistics.scale
    possible_k = [min(k, len(statistics.features)) for k in k_grid]
    return fitter(statistics, standardised, preictal, possible_k)


def training_phases(data: TrainingData, sop: float, ranking: Ranking) -> NDArray[np.int8]:
    """Return each window's `Phase`, with those that the ranking holds out as excluded.

    Raises:
        InputError: If the remaining windows lack a class, or have no feature that varies.
    """
    check_both_classes(data.phases[sop][ranking.rows], sop)
    if not ranking.best.size:
        raise InputError("Every feature is constant or missing in the training period. Check the recording.")
    return np.where(ranking.rows, data.phases[sop], np.int8(Phase.EXCLUDED))


def training_values(
    data: TrainingData, ranking: Ranking, columns: NDArray[np.intp]
) -> tuple[TrainingStatistics, Floats]:
    """Return the statistics and the values of some columns in the ranking's windows, with the median where missing."""
    # The features are stored by column, so they are copied quickest as rows of the transpose.
    by_column = data.values.T[columns].compress(ranking.rows, axis=1)
    values = np.asfortranarray(by_column.T, dtype=np.float64)
    np.copyto(values, ranking.median[columns], where=np.isnan(values))
    names = tuple(data.columns[column] for column in columns)
    return TrainingStatistics.of(names, values), values


def check_both_classes(phase: NDArray[np.int8], sop: float) -> None:
    """Raise an `InputError` unless these windows, of which none is excluded, are of both classes."""
    preictal = phase == Phase.PREICTAL
    if preictal.all() or not preictal.any():
        raise InputError(
            f"With a preictal period of {sop:g} min, too little is recorded before the training seizures to "
            "have both preictal and interictal windows. Import more of the recording, or shorten --sop."
        )


def balanced_sample(phase: NDArray[np.int8], seed: int, member: int) -> NDArray[np.intp]:
    """Return the sorted rows of all preictal windows, and of as many interictal ones if there are that many.

    The interictal time is cut into equal stretches, and one window is drawn from each, so that the sample covers all
    of it. Each `member` of an ensemble gets another draw.
    """
    preictal = np.flatnonzero(phase == Phase.PREICTAL)
    interictal = np.flatnonzero(phase == Phase.INTERICTAL)
    count = min(len(preictal), len(interictal))
    edges = np.arange(count + 1) * len(interictal) // count
    drawn = np.random.default_rng([seed, member]).integers(edges[:-1], edges[1:])
    return np.sort(np.r_[preictal, interictal[drawn]])


def balanced_weights(preictal: NDArray[np.bool_]) -> Floats:
    """Return a weight for each window that makes both classes count equally, as `class_weight="balanced"` does."""
    class_sizes = np.bincount(preictal)
    return np.asarray(len(preictal) / (2 * class_sizes[preictal.astype(int)]))


def window_score(positive: NDArray[np.bool_], phase: NDArray[np.int8]) -> Floats:
    """Return √(sensitivity × specificity) of calls on windows, for many models at once.

    It is the geometric mean of scikit-learn's `recall_score` for each class, which takes one model a call and would
    slow the SVMs' search many times over. Windows of only one class are judged on that class, and no windows score 0.

    Args:
        positive: Whether each window was called preictal, of the shape (windows,) or (models, windows).
        phase: Each window's `Phase`. Excluded windows do not count.
    """
    recalls = []
    for label, correct in ((Phase.PREICTAL, positive), (Phase.INTERICTAL, ~positive)):
        in_class = phase == label
        if in_class.any():
            recalls.append(np.count_nonzero(correct & in_class, axis=-1) / np.count_nonzero(in_class))
    if not recalls:
        return np.zeros(positive.shape[:-1])
    return np.prod(recalls, axis=0) ** (1 / len(recalls))


def averaged(trials: Iterable[Trial]) -> tuple[Trial, ...]:
    """Return one trial for each point of the grid, in the grid's order, with the mean of that point's scores."""
    scores_by_point = defaultdict(list)
    for trial in trials:
        scores_by_point[trial.sop_minutes, trial.k, trial.c].append(trial.score)
    return tuple(Trial(sop, k, float(np.mean(scores)), c) for (sop, k, c), scores in scores_by_point.items())


def best_of(search: Sequence[Trial]) -> Trial:
    """Return the trial with the highest score, and the first of them if several have it."""
    return max(search, key=lambda trial: trial.score)


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item], progress: Progress) -> list[Result]:
    """Return `work` of each item, in order. Each gets one thread, so that no result depends on the number of cores."""
    results: list[Result] = []
    with threadpool_limits(1), ThreadPoolExecutor(joblib.cpu_count()) as pool:
        try:
            for result in pool.map(work, items):
                results.append(result)
                progress(len(results) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
    return results
