"""The SHAP values of a predictor's test windows, for any model of features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from explanations.methods.deletion import Deletion, Masks, deletion_check
from explanations.methods.inputs import TOWARDS, model_and_inputs, rows_with_features, sample, score_unit
from pipeline.clock import Times
from pipeline.features.catalogue import Column
from pipeline.predictors.feature_model import FeatureModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

WINDOWS = 1000
"""A summary of SHAP values rests on a sample of at most this many windows."""
ORDERS = 3
"""Where SHAP values have no closed form, they average this many random orders of the features, and their reverses."""
_SMALLEST_ERROR_SHOWN = 1e-6
_GROUPS_OF_FAMILIES = {"ratio": "band ratios", "wavelet": "wavelet energies", "own": "your own"}


@dataclass(frozen=True, eq=False)
class Attribution:
    """The SHAP values of some windows or segments, with the checks on them."""

    columns: list[str]
    """The features, with the most influential first."""
    times: Times
    """The end of each window. It is empty for segments."""
    values: Floats
    """The shape is (windows, features). With `base_value`, a row adds up to the model's score."""
    feature_values: Floats
    base_value: float
    unit: str
    additivity_error: float
    """The largest difference between a row's sum and the real model's score."""
    deletion: Deletion
    towards: str = TOWARDS
    """The axis label that says what the two directions mean."""
    title: str = ""
    method: str = ""
    """A sentence that says how the values were computed, where there is more than one way."""

    @property
    def note(self) -> str:
        """The sentences under the figure, which give the method and the checks."""
        if self.additivity_error < _SMALLEST_ERROR_SHOWN:
            error = f"{_SMALLEST_ERROR_SHOWN:f}"
        else:
            error = f"{self.additivity_error:.1g}"
        additivity = f"The values add up to the model's score within {error}."
        return f"{self.method} {additivity} {self.deletion.in_words('features')}".strip()

    def totals(self, group_of: Callable[[Column], str]) -> dict[str, Floats]:
        """Return the sum of each group's SHAP values in each window, with the most influential group first."""
        sums: dict[str, Floats] = {}
        for column, values in zip(self.columns, self.values.T, strict=True):
            group = group_of(Column.parse(column))
            sums[group] = sums.get(group, 0) + values
        ranked = sorted(sums, key=lambda group: -np.abs(sums[group]).mean())
        return {group: sums[group] for group in ranked}


def channel_of(column: Column) -> str:
    return column.channel or "no channel"


def band_of(column: Column) -> str:
    """Return the frequency band of a feature or, if it has no single band, the name of its sort."""
    feature = column.feature
    if len(feature.bands) == 1:
        # The bands gamma1 to gamma4 count as one.
        return feature.bands[0].rstrip("1234")
    return _GROUPS_OF_FAMILIES.get(feature.family, "whole signal")


def by_influence(values: Floats) -> NDArray[np.intp]:
    """Return the positions of the columns of some SHAP values, from the largest mean size to the smallest."""
    return np.argsort(-np.abs(values).mean(axis=0), kind="stable")


def attribute(run: Run, rows: NDArray[np.intp]) -> Attribution:
    """Return the SHAP values of the test windows at `rows`, checked against the real model.

    Raises:
        InputError: The run has no model of features.
    """
    model, inputs = model_and_inputs(run)
    windows = model.statistics.fill_missing(inputs[rows])
    scores = model.score(windows)
    values, base_value = shap_values(model, windows)

    def score_masked(kept: Masks) -> Floats:
        return model.score(np.where(kept, windows, model.statistics.mean))

    order = by_influence(values)
    return Attribution(
        columns=[model.features[position] for position in order],
        times=run.timeline.times[rows],
        values=values[:, order],
        feature_values=windows[:, order],
        base_value=base_value,
        unit=score_unit(model),
        additivity_error=float(np.abs(values.sum(axis=1) + base_value - scores).max()),
        deletion=deletion_check(values, scores, score_masked),
    )


@lru_cache(maxsize=4)
def overall(run: Run) -> Attribution:
    """Return the SHAP values of a random sample of the run's test windows. Several figures share the result."""
    return attribute(run, sample(rows_with_features(run), WINDOWS))


def most_influential(run: Run) -> Sequence[int]:
    """Return the positions of the model's features, with the most influential first."""
    model, _ = model_and_inputs(run)
    return [model.features.index(column) for column in overall(run).columns]


def shap_values(model: FeatureModel, windows: Floats) -> tuple[Floats, float]:
    """Return the SHAP values of windows without missing features, and the base value that they add to.

    The values are exact if the model can compute them itself. Trees are compared with their training windows, and
    other models with the mean of those.
    """
    return model.exact_shap(windows) or _shap_by_permutation(model, windows)


def _shap_by_permutation(model: FeatureModel, windows: Floats) -> tuple[Floats, float]:
    """Estimate SHAP values against the mean training window, and return them with that window's score.

    The features go from their means to their real values one after another, and each is credited with the change in
    the score at its turn. All the windows share each order, so that the model scores them together.
    """
    base_value = float(model.score(model.statistics.mean[None])[0])
    values = np.zeros(windows.shape)
    rng = np.random.default_rng(0)
    for _ in range(ORDERS):
        shuffled = rng.permutation(windows.shape[1])
        for order in (shuffled, shuffled[::-1]):
            values[:, order] += np.diff(model.scores_along(windows, order), axis=1, prepend=base_value)
    return values / (2 * ORDERS), base_value
