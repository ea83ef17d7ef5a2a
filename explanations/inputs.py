"""What the explanations of a model's features have in common."""

import numpy as np
from numpy.typing import NDArray

from explanations.kinds import NO_MODEL
from pipeline.errors import InputError
from pipeline.predictors.linear import LinearModel
from pipeline.run import Run

TYPICAL = (0.025, 0.975)
"""The quantiles that axes span, so that a few artefacts do not flatten a plot."""


def model_and_inputs(run: Run) -> tuple[LinearModel, NDArray[np.float32]]:
    if run.model is None or run.inputs is None:
        raise InputError(NO_MODEL)
    return run.model, run.inputs


def judged_rows(run: Run) -> NDArray[np.intp]:
    """The test windows that have at least one of the model's features."""
    rows = np.flatnonzero(~np.isnan(model_and_inputs(run)[1]).all(axis=1))
    if not rows.size:
        raise InputError("The model's features are missing in every test window, so there is nothing to explain.")
    return rows


def sample(rows: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """At most `count` of `rows`, in order, and the same each time."""
    return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))


def by_importance(run: Run) -> NDArray[np.intp]:
    """The model's features, by their mean absolute contribution in the test period."""
    model, inputs = model_and_inputs(run)
    return np.argsort(-np.abs(model.contributions(inputs[judged_rows(run)])).mean(axis=0), kind="stable")


def amount(value: float, unit: str = "") -> str:
    """Three significant digits, with the unit if it is a physical one."""
    rounded = float(f"{value:.3g}")
    text = f"{rounded:,g}"
    for size, word in ((1e6, "million"), (1e9, "billion")):
        if size <= abs(rounded) < 1000 * size:
            text = f"{rounded / size:g} {word}"
    return f"{text} {unit}" if unit in ("µV", "µV²", "Hz", "s") else text
