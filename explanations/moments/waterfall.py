"""The SHAP values of a moment's key window, from the average score to its own."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, new_figure, push_colours
from explanations.methods import moments
from explanations.methods.attribution import Attribution, attribute
from explanations.methods.inputs import amount, judged_rows, label_of
from pipeline.clock import plain
from pipeline.run import Run

FEATURES_DRAWN = 9


@dataclass(frozen=True, eq=False)
class Waterfall(Attribution):
    def draw(self) -> Figure:
        (values,), (actual,) = self.values, self.feature_values
        labels = [f"{label_of(c)}: {amount(v, c)}" for c, v in zip(self.columns[:FEATURES_DRAWN], actual, strict=False)]
        steps = values[:FEATURES_DRAWN].tolist()
        if rest := len(values) - len(steps):
            labels, steps = [*labels, f"{rest} more"], [*steps, values[FEATURES_DRAWN:].sum()]
        edges = self.base_value + np.r_[0, np.cumsum(steps)]
        figure = new_figure(10, 2 + 0.33 * len(steps))
        axes = figure.subplots()
        labelled_bars(axes, labels, steps, push_colours(steps), "", left=edges[:-1])
        for row, step in enumerate(steps):
            place = max(edges[row : row + 2]), row
            axes.annotate(f"{step:+.2f}", place, (4, 0), textcoords="offset points", va="center", fontsize=10)
        axes.vlines(edges[1:-1], np.arange(len(steps) - 1), np.arange(1, len(steps)), palette.MUTED, linewidth=0.6)
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        low, high = min(edges.min(), 0), max(edges.max(), 0)
        axes.set(xlim=(low - 0.05 * (high - low) - 0.01, high + 0.15 * (high - low) + 0.01))
        axes.set_xlabel(f"Score ({self.unit})\n{self.towards}")
        axes.set_title(
            f"{self.title or plain(self.times[0])}: from {edges[0]:+.2f} to {edges[-1]:+.2f}", loc="left", fontsize=11
        )
        return figure


def explain(run: Run, moment: moments.Moment | None = None) -> Waterfall:
    row = moments.or_first(run, moment).key_row(run)
    return Waterfall(**vars(attribute(run, judged_rows(run, slice(row, row + 1)))))
