"""LIME: a weighted linear fit to a model's scores as parts of one window are replaced at random."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing.figures import new_figure, push_bars
from explanations.methods import moments
from explanations.methods.inputs import TOWARDS, amount, judged_rows, label_of, model_and_inputs, score_unit
from explanations.methods.surrogates import Surrogate, fit_surrogate
from pipeline.clock import Time, plain
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

FEATURES_DRAWN = 10


@dataclass(frozen=True, eq=False)
class Lime:
    time: Time | None
    columns: tuple[str, ...]
    feature_values: Floats
    surrogate: Surrogate
    unit: str
    towards: str = TOWARDS
    title: str = ""

    @property
    def note(self) -> str:
        return self.surrogate.in_words("features")

    def draw(self) -> Figure:
        weights = self.surrogate.weights
        shown = np.argsort(-np.abs(weights))[:FEATURES_DRAWN].tolist()
        labels = [f"{label_of(self.columns[n])}: {amount(self.feature_values[n], self.columns[n])}" for n in shown]
        figure = new_figure(10, 2.1 + 0.3 * len(shown))
        axes = figure.subplots()
        push_bars(axes, labels, weights[shown].tolist(), f"LIME weight ({self.unit})\n{self.towards}")
        axes.set_title(self.title if self.time is None else plain(self.time), loc="left", fontsize=11)
        return figure


def explain(run: Run, moment: moments.Moment | None = None) -> Lime:
    model, inputs = model_and_inputs(run)
    row = moments.or_first(run, moment).key_row(run)
    (window,) = model.statistics.fill(inputs[judged_rows(run, slice(row, row + 1))])
    surrogate = fit_surrogate(
        lambda kept: model.score(np.where(kept, window, model.statistics.mean)), len(window), 3000
    )
    return Lime(run.timeline.times[row], model.features, window, surrogate, score_unit(model))
