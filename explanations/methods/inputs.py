"""What the explanations of a model's features have in common."""

import decimal

import numpy as np
from numpy.typing import NDArray

from explanations.kinds import NO_FEATURES, NO_MODEL
from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.predictors.feature_model import FeatureModel
from pipeline.run import Run

TOWARDS = "← towards interictal      towards preictal →"
TYPICAL = (0.025, 0.975)
"""The quantiles that axes span, so that a few artefacts do not flatten a plot."""


def model_and_inputs(run: Run) -> tuple[FeatureModel, NDArray[np.float32]]:
    if not isinstance(run.model, FeatureModel) or run.inputs is None:
        raise InputError(NO_FEATURES if run.model else NO_MODEL)
    return run.model, run.inputs


def is_ensemble(model: FeatureModel) -> bool:
    return model.members > 1


def score_unit(model: FeatureModel) -> str:
    return "margin of the middle SVM" if is_ensemble(model) else "log-odds"


def judged_rows(run: Run, within: slice = slice(None)) -> NDArray[np.intp]:
    """The test windows that have at least one of the model's features."""
    inputs = model_and_inputs(run)[1]
    rows = np.arange(len(inputs))[within][~np.isnan(inputs[within]).all(axis=1)]
    if not rows.size:
        raise InputError("The model's features are missing in all these windows, so there is nothing to explain.")
    return rows


def sample(rows: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """At most `count` of `rows`, in order, and the same each time."""
    return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))


def evenly(labels: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """About `count` positions, as many of each label as there are to take."""
    kinds = np.unique(labels)
    return np.concatenate([sample(np.flatnonzero(labels == kind), -(-count // len(kinds))) for kind in kinds])


def label_of(column: str) -> str:
    return Column.parse(column).label


def with_unit(column: str) -> str:
    return f"{label_of(column)} ({Column.parse(column).feature.unit})"


def rounded_away(value: float, origin: float) -> float:
    """With few digits, but no nearer to `origin` and hardly further, so that what is shown is what was tried."""
    rounding = decimal.ROUND_CEILING if value > origin else decimal.ROUND_FLOOR
    for digits in range(3, 8):
        short = float(decimal.Context(digits, rounding).create_decimal(float(value)))
        if abs(short - value) <= 0.005 * abs(value - origin):
            return short
    return value


def amount(value: float, column: str = "", digits: int = 3) -> str:
    """With the column's unit, if that is a physical one."""
    rounded, unit = float(f"{value:.{digits}g}"), Column.parse(column).feature.unit
    text = f"{rounded:,.8g}"
    for size, word in ((1e6, "million"), (1e9, "billion")):
        if size <= abs(rounded) < 1000 * size:
            text = f"{rounded / size:.8g} {word}"
    return f"{text} {unit}" if unit in ("µV", "µV²", "Hz", "s") else text
