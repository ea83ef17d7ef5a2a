"""Individual conditional expectation (ICE) curves and their mean, the partial dependence (PDP)."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from scipy.special import expit

from explanations import palette
from explanations.figures import new_figure, wrapped
from explanations.inputs import TYPICAL, amount, by_importance, judged_rows, model_and_inputs, sample
from pipeline.clock import Times
from pipeline.features.catalogue import Column
from pipeline.predictors.linear import Floats
from pipeline.run import Run

WINDOWS = 2000
CURVES = 60
GRID_POINTS = 50
FEATURES_DRAWN = 6


@dataclass(frozen=True, eq=False)
class Dependence:
    column: str
    grid: Floats
    """The middle 95% of the test windows."""
    deciles: Floats
    individual: Floats
    """The model's output from 0 to 1, with one row a window and one column a grid point."""
    average: Floats


@dataclass(frozen=True, eq=False)
class Ice:
    times: Times
    """The windows of the individual curves."""
    features: list[Dependence]
    """Most influential first."""

    def draw(self) -> Figure:
        shown = self.features[:FEATURES_DRAWN]
        across = min(3, len(shown))
        down = -(-len(shown) // across)
        figure = new_figure(10, 0.5 + 2.8 * down)
        panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
        for axes, feature in zip(panels, shown, strict=False):
            column = Column.parse(feature.column)
            axes.plot(feature.grid, feature.individual.T, color=palette.INTERICTAL, linewidth=0.6, alpha=0.45)
            axes.plot(feature.grid, feature.average, color=palette.INK, linewidth=2.5)
            axes.plot(feature.deciles, np.full(9, -0.04), "|", color=palette.INK)
            axes.set(ylim=(-0.08, 1.03), xlabel=wrapped(f"{column.label} ({column.feature.unit})", 32))
            axes.xaxis.set_major_locator(MaxNLocator(3))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: amount(value)))
        for axes in panels[len(shown) :]:
            axes.set_visible(False)
        figure.supylabel("Model output (0 interictal, 1 preictal)", fontsize=11)
        return figure


def explain(run: Run, windows: int = WINDOWS, curves: int = CURVES) -> Ice:
    """The average is over a random sample of test windows, and the curves are a sample of those."""
    model, inputs = model_and_inputs(run)
    rows = sample(judged_rows(run), windows)
    values, scores, drawn = (
        model.fill(inputs[rows]),
        model.score(inputs[rows]),
        sample(np.arange(len(rows)), curves),
    )
    features = []
    for position in by_importance(run):
        own = values[:, position]
        low, high = np.quantile(own, TYPICAL)
        grid = np.linspace(low, high, GRID_POINTS)
        output = expit(scores[:, None] + (grid - own[:, None]) * model.slopes[position])
        deciles = np.quantile(own, np.arange(1, 10) / 10)
        features.append(Dependence(model.features[position], grid, deciles, output[drawn], output.mean(axis=0)))
    return Ice(run.timeline.times[rows[drawn]], features)
