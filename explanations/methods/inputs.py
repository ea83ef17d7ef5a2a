"""What explanations of features share: a run's model and windows, samples of them, and how values are written."""

import decimal
import math

import numpy as np
from numpy.typing import NDArray

from explanations.protocol import NO_FEATURES, NO_MODEL
from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.predictors.feature_model import FeatureModel
from pipeline.run import Run

TOWARDS = "← towards interictal      towards preictal →"
MIDDLE_95_PERCENT = (0.025, 0.975)
"""Axes span these quantiles, so that a few artefacts do not flatten a plot."""
FEWEST_DIGITS = 3
MOST_DIGITS = 7
"""A change to a feature is written with between these numbers of significant digits."""
_ROUNDING_TOLERANCE = 0.005
"""Rounding may make a change larger by at most this share of it."""
_PHYSICAL_UNITS = ("µV", "µV²", "Hz", "s")
_LARGE_NUMBERS = {"million": 1e6, "billion": 1e9}


def model_and_inputs(run: Run) -> tuple[FeatureModel, NDArray[np.float32]]:
    """Return a run's model of features, and its test windows with the shape (windows, features).

    Raises:
        InputError: The run is of a network, or is imported output.
    """
    if not isinstance(run.model, FeatureModel) or run.inputs is None:
        raise InputError(NO_FEATURES if run.model else NO_MODEL)
    return run.model, run.inputs


def is_ensemble(model: FeatureModel) -> bool:
    return model.members > 1


def score_unit(model: FeatureModel) -> str:
    """Return what the model's score is measured in, for the label of an axis."""
    return "margin of the middle SVM" if is_ensemble(model) else "log-odds"


def rows_with_features(run: Run, within: slice = slice(None)) -> NDArray[np.intp]:
    """Return the rows of the test windows, among those `within`, that have at least one of the model's features.

    Raises:
        InputError: There is no such window.
    """
    _, inputs = model_and_inputs(run)
    has_features = ~np.isnan(inputs[within]).all(axis=1)
    rows = np.arange(len(inputs))[within][has_features]
    if not rows.size:
        raise InputError("The model's features are missing in all these windows, so there is nothing to explain.")
    return rows


def sample(rows: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Return at most `count` of `rows`, in order. They are drawn at random, but are the same each time."""
    chosen = np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False)
    return np.sort(chosen)


def evenly(labels: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Return about `count` positions in `labels`, with as many of each label as far as there are enough."""
    distinct_labels = np.unique(labels)
    per_label = math.ceil(count / len(distinct_labels))
    return np.concatenate([sample(np.flatnonzero(labels == label), per_label) for label in distinct_labels])


def label_of(column: str) -> str:
    """Return what a reader calls a column, such as "theta power at T7"."""
    return Column.parse(column).label


def with_unit(column: str) -> str:
    """Return a column's label with its unit in brackets."""
    return f"{label_of(column)} ({Column.parse(column).feature.unit})"


def label_with_amount(column: str, value: float) -> str:
    """Return a column's label and a value of it, such as "theta power at T7: 12.3 µV²"."""
    return f"{label_of(column)}: {amount(value, column)}"


def call_in_words(is_preictal: bool | np.bool_) -> str:
    return "preictal" if is_preictal else "interictal"


def rounded_away(value: float, origin: float) -> float:
    """Round `value` to a few digits, never towards `origin` and hardly away from it.

    A counterfactual is tried on the model after this rounding, so the number that is shown is the one that was tried.
    """
    rounding = decimal.ROUND_CEILING if value > origin else decimal.ROUND_FLOOR
    for digits in range(FEWEST_DIGITS, MOST_DIGITS + 1):
        rounded = float(decimal.Context(digits, rounding).create_decimal(float(value)))
        if abs(rounded - value) <= _ROUNDING_TOLERANCE * abs(value - origin):
            return rounded
    return value


def amount(value: float, column: str = "", digits: int = FEWEST_DIGITS) -> str:
    """Write a value to so many significant `digits`, with the unit of its `column` if that is a physical one."""
    rounded = float(f"{value:.{digits}g}")
    text = f"{rounded:,.8g}"
    for word, size in _LARGE_NUMBERS.items():
        if size <= abs(rounded) < 1000 * size:
            text = f"{rounded / size:.8g} {word}"
    unit = Column.parse(column).feature.unit
    return f"{text} {unit}" if unit in _PHYSICAL_UNITS else text
