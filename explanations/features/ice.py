"""Individual conditional expectation (ICE) curves and their mean, the partial dependence (PDP)."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import feature_panels
from explanations.methods.attribution import most_influential
from explanations.methods.inputs import TYPICAL, is_ensemble, judged_rows, model_and_inputs, sample
from pipeline.clock import Times
from pipeline.predictors.feature_model import FeatureModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

WINDOWS = 1000
MOST_FEATURES = 30
PROBABILITY = "Model output (0 interictal, 1 preictal)"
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
    """With one row a window and one column a grid point."""
    average: Floats


@dataclass(frozen=True, eq=False)
class Ice:
    times: Times
    """The windows of the individual curves."""
    features: list[Dependence]
    """Most influential first."""
    measure: str

    def draw(self) -> Figure:
        shown = self.features[:FEATURES_DRAWN]
        figure, panels = feature_panels([feature.column for feature in shown], self.measure)
        for axes, feature in zip(panels, shown, strict=True):
            axes.plot(feature.grid, feature.individual.T, color=palette.INTERICTAL, linewidth=0.6, alpha=0.45)
            axes.plot(feature.grid, feature.average, color=palette.INK, linewidth=2.5)
            axes.plot(feature.deciles, np.full(9, 0.03), "|", color=palette.INK, transform=axes.get_xaxis_transform())
        if self.measure != PROBABILITY:
            low, high = np.quantile([feature.individual for feature in shown], TYPICAL)
            panels[0].set_ylim(low - 0.15 * (high - low) - 0.01, high + 0.1 * (high - low) + 0.01)
        return figure


def explain(run: Run, windows: int = WINDOWS, curves: int = CURVES) -> Ice:
    """The average is over a random sample of test windows, and the curves are a sample of those."""
    model, inputs = model_and_inputs(run)
    rows = sample(judged_rows(run), windows)
    values, drawn = model.statistics.fill(inputs[rows]), sample(np.arange(len(rows)), curves)
    positions = list(most_influential(run)[:MOST_FEATURES])
    quantiles = np.quantile(values[:, positions], [*TYPICAL, *np.arange(1, 10) / 10], axis=0).T
    features = []
    for position, (low, high, *deciles) in zip(positions, quantiles, strict=True):
        grid = np.linspace(low, high, GRID_POINTS)
        output = curves_of(model, values, position, grid)
        features.append(
            Dependence(model.features[position], grid, np.array(deciles), output[drawn], output.mean(axis=0))
        )
    measure = "Mean margin of the SVMs (above 0 is preictal)" if is_ensemble(model) else PROBABILITY
    return Ice(run.timeline.times[rows[drawn]], features, measure)


def curves_of(model: FeatureModel, values: Floats, position: int, grid: Floats) -> Floats:
    """For each window (in rows) with one feature at each grid point: the probability, or an ensemble's mean margin."""
    scores = model.scores_over_grid(values, position, grid)
    # The logistic function, several times as fast as SciPy's.
    return scores if is_ensemble(model) else np.tanh(scores / 2) / 2 + 0.5
