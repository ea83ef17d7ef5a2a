"""Logistic regression on the k best features, with a search over k and the preictal period."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from pipeline.errors import InputError
from pipeline.periods import Phase
from pipeline.predictors.linear import LinearModel
from pipeline.predictors.protocol import Fit, TrainingData, Trial
from pipeline.predictors.selection import Ranker, Ranking
from pipeline.progress import Progress


def fit_logistic(data: TrainingData, progress: Progress) -> Fit:
    ranker = Ranker(data)
    k_grid = list(dict.fromkeys(min(k, len(data.columns)) for k in data.k_grid))
    search: tuple[Trial, ...] = ()
    sop, k = next(iter(data.phases)), k_grid[0]
    if len(data.phases) * len(k_grid) > 1:
        search = _search(data, ranker, k_grid, progress)
        best = max(search, key=lambda trial: trial.score)  # The first of equals.
        sop, k = best.sop_minutes, best.k
    (model,) = _models(data, sop, ranker.rank(sop), [k])
    return Fit(model, sop, search)


def _search(data: TrainingData, ranker: Ranker, k_grid: list[int], progress: Progress) -> tuple[Trial, ...]:
    scores = defaultdict(list)
    rounds = [(sop, fold) for sop in data.phases for fold in range(len(data.stretches))]
    for done, (sop, fold) in enumerate(rounds):
        progress(done / len(rounds))
        ranking, stretch = ranker.rank(sop, fold), data.stretches[fold]
        held_out = data.values[stretch][:, ranking.best[: max(k_grid)]]
        for k, model in zip(k_grid, _models(data, sop, ranking, k_grid), strict=True):
            scores[sop, k].append(_window_score(model.positive(held_out[:, :k]), data.phases[sop][stretch]))
    return tuple(Trial(sop, k, float(np.mean(folds))) for (sop, k), folds in scores.items())


def _window_score(positive: NDArray[np.bool_], phase: NDArray[np.int8]) -> float:
    """√(sensitivity × specificity). A stretch with only one class is judged on that class."""
    rates = [
        right[phase == wanted].mean()
        for wanted, right in ((Phase.PREICTAL, positive), (Phase.INTERICTAL, ~positive))
        if (phase == wanted).any()
    ]
    return float(np.prod(rates) ** (1 / len(rates))) if rates else 0.0


def _models(data: TrainingData, sop: float, ranking: Ranking, k_grid: Iterable[int]) -> Iterator[LinearModel]:
    """One model for each k, all from the same standardised columns."""
    preictal = data.phases[sop][ranking.rows] == Phase.PREICTAL
    if preictal.all() or not preictal.any():
        raise InputError(
            f"With a preictal period of {sop:g} min, too little is recorded before the training seizures to "
            "have both preictal and interictal windows. Import more of the recording, or shorten --sop."
        )
    if not ranking.best.size:
        raise InputError("Every feature is constant or missing in the training period. Check the recording.")
    columns = ranking.best[: max(k_grid)]
    values = data.values[:, columns][ranking.rows].astype(np.float64)
    values = np.where(np.isnan(values), ranking.median[columns], values)
    mean, scale = values.mean(axis=0), values.std(axis=0)
    summaries = np.median(values, axis=0), mean, scale, values.min(axis=0), values.max(axis=0)
    standard = (values - mean) / scale
    for k in k_grid:
        fitted = LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-6)
        fitted.fit(standard[:, :k], preictal)
        names = tuple(data.columns[column] for column in columns[:k])
        yield LinearModel(names, float(fitted.intercept_[0]), fitted.coef_[0], *(s[:k] for s in summaries))
