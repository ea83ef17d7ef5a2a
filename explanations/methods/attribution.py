"""SHAP values of any model of features, and checks on how far an attribution can be trusted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from explanations.methods.inputs import TOWARDS, judged_rows, model_and_inputs, sample, score_unit
from pipeline.clock import Times
from pipeline.features.catalogue import Column
from pipeline.predictors.feature_model import FeatureModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

WINDOWS = 1000
ORDERS = 3
"""Random orders of the features, each also reversed, where SHAP values have no closed form."""
MOST_DELETED = 5


@dataclass(frozen=True)
class Deletion:
    """How far the score moves against the call when the top `count` parts are replaced, and when random ones are."""

    count: int
    top: float
    random: float
    of: str = "score"

    def in_words(self, parts: str) -> str:
        return (
            f"Replacing the top {self.count} of the {parts} moves the {self.of} {self.top:.2f} against the call; "
            f"replacing random ones moves it {self.random:.2f}."
        )


def deletion_check(
    values: Floats, scores: Floats, masked: Callable[[NDArray[np.bool_]], Floats], side: int | None = None
) -> Deletion:
    """`values` has a row of attributions for each of `scores`. `masked` scores those rows with only some parts kept.

    The call is the `side` of 0, or else the one that each score is on.
    """
    count = max(min(MOST_DELETED, values.shape[1] // 3), 1)
    sides = np.full(len(scores), side) if side else np.where(scores > 0, 1, -1)

    def moved(priority: Floats) -> float:
        kept = np.argsort(np.argsort(-priority, axis=1), axis=1) >= count
        return float((sides * (scores - masked(kept))).mean())

    randoms = np.random.default_rng(0).random((max(3, 20 // len(values)), *values.shape))
    if len(values) == 1:  # Then `masked` takes any number of rows, and one call does for all.
        randoms = randoms.transpose(1, 0, 2)
    return Deletion(count, moved(sides[:, None] * values), float(np.mean([moved(each) for each in randoms])))


@dataclass(frozen=True, eq=False)
class Attribution:
    columns: list[str]
    """Most influential first."""
    times: Times
    values: Floats
    """One row a window. With `base_value`, a row adds up to the model's score."""
    feature_values: Floats
    base_value: float
    unit: str
    additivity_error: float
    deletion: Deletion
    towards: str = TOWARDS
    title: str = ""
    method: str = ""

    @property
    def note(self) -> str:
        error = "0.000001" if self.additivity_error < 1e-6 else f"{self.additivity_error:.1g}"
        adds = f"The values add up to the model's score within {error}."
        return f"{self.method} {adds} {self.deletion.in_words('features')}".strip()

    def totals(self, group: Callable[[Column], str]) -> dict[str, Floats]:
        """Each group's sum in each window, the most influential group first."""
        sums: dict[str, Floats] = {}
        for column, values in zip(self.columns, self.values.T, strict=True):
            name = group(Column.parse(column))
            sums[name] = sums.get(name, 0) + values
        return dict(sorted(sums.items(), key=lambda item: -np.abs(item[1]).mean()))


def channel_of(column: Column) -> str:
    return column.channel or "no channel"


def band_of(column: Column) -> str:
    feature = column.feature
    if len(feature.bands) == 1:
        return feature.bands[0].rstrip("1234")
    return {"ratio": "band ratios", "wavelet": "wavelet energies", "own": "your own"}.get(
        feature.family, "whole signal"
    )


def attribute(run: Run, rows: NDArray[np.intp]) -> Attribution:
    """The SHAP values of these test windows, checked against the real model."""
    model, inputs = model_and_inputs(run)
    filled = model.statistics.fill(inputs[rows])
    (values, base), scores = _shap_values(model, filled), model.score(filled)
    order = np.argsort(-np.abs(values).mean(axis=0), kind="stable")
    return Attribution(
        columns=[model.features[position] for position in order],
        times=run.timeline.times[rows],
        values=values[:, order],
        feature_values=filled[:, order],
        base_value=base,
        unit=score_unit(model),
        additivity_error=float(np.abs(values.sum(axis=1) + base - scores).max()),
        deletion=deletion_check(
            values, scores, lambda kept: model.score(np.where(kept, filled, model.statistics.mean))
        ),
    )


@lru_cache(maxsize=4)
def overall(run: Run) -> Attribution:
    """Of a random sample of the test windows."""
    return attribute(run, sample(judged_rows(run), WINDOWS))


def most_influential(run: Run) -> Sequence[int]:
    """The positions of the model's features."""
    features = model_and_inputs(run)[0].features
    return [features.index(column) for column in overall(run).columns]


def _shap_values(model: FeatureModel, filled: Floats) -> tuple[Floats, float]:
    """Trees are compared with their training windows, and other models with the mean of those."""
    if exact := model.exact_shap(filled):
        return exact
    base = float(model.score(model.statistics.mean[None])[0])
    values, rng = np.zeros(filled.shape), np.random.default_rng(0)
    for shuffled in (rng.permutation(filled.shape[1]) for _ in range(ORDERS)):
        for order in (shuffled, shuffled[::-1]):
            values[:, order] += np.diff(model.scores_along(filled, order), axis=1, prepend=base)
    return values / (2 * ORDERS), base
