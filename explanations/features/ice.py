"""Individual conditional expectation (ICE) curves and their mean, the partial dependence (PDP)."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import feature_panels
from explanations.methods.attribution import most_influential
from explanations.methods.inputs import MIDDLE_95_PERCENT, is_ensemble, model_and_inputs, rows_with_features, sample
from pipeline.clock import Times
from pipeline.predictors.feature_model import FeatureModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

WINDOWS = 1000
CURVES = 60
GRID_POINTS = 50
MOST_FEATURES = 30
FEATURES_DRAWN = 6
PROBABILITY = "Model output (0 interictal, 1 preictal)"
MEAN_MARGIN = "Mean margin of the SVMs (above 0 is preictal)"
_DECILES = np.arange(1, 10) / 10
# The deciles' ticks stand at this share of a panel's height.
_TICK_HEIGHT = 0.03
# These shares of the curves' range are left free. There is more room below, for the ticks.
_PADDING_BELOW = 0.15
_PADDING_ABOVE = 0.1
# This is added on both sides, so that flat curves still have a range.
_LEAST_PADDING = 0.01


@dataclass(frozen=True, eq=False)
class Dependence:
    """How the model's output depends on one feature."""

    column: str
    grid: Floats
    """The values that the feature was set to. They span the middle 95% of the test windows."""
    deciles: Floats
    individual: Floats
    """The ICE curves, with the shape (windows, grid points)."""
    average: Floats
    """The partial dependence at each grid point."""


@dataclass(frozen=True, eq=False)
class Ice:
    """The ICE curves and partial dependence of a model's features, with one panel for each feature."""

    times: Times
    """The windows that the individual curves belong to."""
    features: list[Dependence]
    """The most influential feature comes first."""
    measure: str
    """The axis label that says what the output is."""

    def draw(self) -> Figure:
        shown = self.features[:FEATURES_DRAWN]
        figure, panels = feature_panels([feature.column for feature in shown], self.measure)
        for axes, feature in zip(panels, shown, strict=True):
            axes.plot(feature.grid, feature.individual.T, color=palette.INTERICTAL, linewidth=0.6, alpha=0.45)
            axes.plot(feature.grid, feature.average, color=palette.INK, linewidth=2.5)
            just_above_axis = np.full(len(feature.deciles), _TICK_HEIGHT)
            axes.plot(feature.deciles, just_above_axis, "|", color=palette.INK, transform=axes.get_xaxis_transform())
        if self.measure != PROBABILITY:
            # A margin is not bound to 0 to 1. The panels share their y-axis, so one's limits apply to all.
            low, high = np.quantile([feature.individual for feature in shown], MIDDLE_95_PERCENT)
            extent = high - low
            bottom = low - _PADDING_BELOW * extent - _LEAST_PADDING
            top = high + _PADDING_ABOVE * extent + _LEAST_PADDING
            panels[0].set_ylim(bottom, top)
        return figure


def explain(run: Run, windows: int = WINDOWS, curves: int = CURVES) -> Ice:
    """Vary each of the most influential features in turn, with the others held still.

    Args:
        run: A run with a model of features.
        windows: How many test windows, sampled at random, the average is taken over.
        curves: How many of those windows keep their individual curves.
    """
    model, inputs = model_and_inputs(run)
    rows = sample(rows_with_features(run), windows)
    values = model.statistics.fill_missing(inputs[rows])
    with_curves = sample(np.arange(len(rows)), curves)
    features = []
    for feature_index in most_influential(run)[:MOST_FEATURES]:
        low, high = np.quantile(values[:, feature_index], MIDDLE_95_PERCENT)
        deciles = np.quantile(values[:, feature_index], _DECILES)
        grid = np.linspace(low, high, GRID_POINTS)
        outputs = _outputs_over_grid(model, values, feature_index, grid)
        dependence = Dependence(
            model.features[feature_index], grid, deciles, outputs[with_curves], outputs.mean(axis=0)
        )
        features.append(dependence)
    measure = MEAN_MARGIN if is_ensemble(model) else PROBABILITY
    return Ice(run.timeline.times[rows[with_curves]], features, measure)


def _outputs_over_grid(model: FeatureModel, values: Floats, feature_index: int, grid: Floats) -> Floats:
    """Return the probability, or an ensemble's mean margin, with one feature set to each grid point in each window."""
    scores = model.scores_over_grid(values, feature_index, grid)
    if is_ensemble(model):
        return scores
    # This is the logistic function, and is several times as fast as SciPy's.
    return np.tanh(scores / 2) / 2 + 0.5
