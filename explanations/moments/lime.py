"""LIME of one window: a linear fit to the model's scores as features are replaced by their training means."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing.figures import new_figure, push_bars, set_title
from explanations.methods import moments
from explanations.methods.deletion import Masks
from explanations.methods.inputs import TOWARDS, label_with_amount, model_and_inputs, rows_with_features, score_unit
from explanations.methods.surrogates import Surrogate, fit_by_masking
from pipeline.clock import Time, plain
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

SAMPLES = 3000
FEATURES_DRAWN = 10


@dataclass(frozen=True, eq=False)
class Lime:
    """The LIME weights of one window or segment, which are drawn as bars."""

    time: Time | None
    """The end of the window. A segment has no time, and has a `title` instead."""
    columns: tuple[str, ...]
    feature_values: Floats
    surrogate: Surrogate
    unit: str
    towards: str = TOWARDS
    """The axis label that says what the two directions mean."""
    title: str = ""

    @property
    def note(self) -> str:
        return self.surrogate.in_words("features")

    def draw(self) -> Figure:
        weights = self.surrogate.weights
        shown = np.argsort(-np.abs(weights))[:FEATURES_DRAWN].tolist()
        labels = [label_with_amount(self.columns[position], self.feature_values[position]) for position in shown]
        figure = new_figure(10, 2.1 + 0.3 * len(shown))
        axes = figure.subplots()
        push_bars(axes, labels, weights[shown].tolist(), f"LIME weight ({self.unit})\n{self.towards}")
        set_title(axes, self.title if self.time is None else plain(self.time))
        return figure


def explain(run: Run, moment: moments.Moment | None = None) -> Lime:
    """Fit LIME to the key window of `moment`, or of the first moment that is proposed."""
    model, inputs = model_and_inputs(run)
    row = moments.or_first(run, moment).key_row(run)
    (window,) = model.statistics.fill_missing(inputs[rows_with_features(run, slice(row, row + 1))])

    def score_masked(kept: Masks) -> Floats:
        return model.score(np.where(kept, window, model.statistics.mean))

    surrogate = fit_by_masking(score_masked, len(window), SAMPLES)
    return Lime(run.timeline.times[row], model.features, window, surrogate, score_unit(model))
