"""SHAP values. For a linear model they have a closed form, against the mean training window."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import rankdata

from explanations import palette
from explanations.figures import new_figure, wrapped
from explanations.inputs import TYPICAL, by_importance, judged_rows, model_and_inputs, sample
from pipeline.clock import Times
from pipeline.features.catalogue import Column
from pipeline.predictors.linear import Floats
from pipeline.run import Run

WINDOWS = 2000
FEATURES_DRAWN = 12


@dataclass(frozen=True, eq=False)
class Shap:
    columns: list[str]
    """Most influential first."""
    times: Times
    values: Floats
    """One row a window. With `base_value`, a row adds up to the model's log-odds."""
    feature_values: Floats
    base_value: float

    def draw(self) -> Figure:
        shown = self.values[:, :FEATURES_DRAWN]
        count = shown.shape[1]
        figure = new_figure(10, 1.6 + 0.33 * count)
        axes = figure.subplots()
        typical = np.quantile(shown, TYPICAL, axis=0)
        low, high = typical.min(), typical.max()
        margin = 0.15 * (high - low) or 1
        low, high = low - margin, high + margin
        for row, values in enumerate(shown.T):
            x = values.clip(low, high)
            rank = rankdata(self.feature_values[:, row]) / len(x)
            dots = axes.scatter(
                x,
                row + _swarm(x, low, high),
                7,
                rank,
                cmap=palette.FEATURE_VALUE_MAP,
                vmin=0,
                vmax=1,
                linewidths=0,
            )
            dots.set_rasterized(True)
        axes.set_yticks(range(count), [wrapped(Column.parse(name).label, 48) for name in self.columns[:count]])
        axes.set_ylim(count - 0.4, -0.6)
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        axes.set_xlabel(
            "SHAP value (log-odds; extremes are drawn at the edge)\n← towards interictal      towards preictal →"
        )
        if count < len(self.columns):
            axes.set_title(f"The {count} most influential of {len(self.columns)} features", loc="left", fontsize=11)
        scale = figure.colorbar(dots, ax=axes, aspect=30, label="Value of the feature (rank)")
        scale.set_ticks([0, 1], labels=["lowest", "highest"])
        return figure


def _swarm(x: Floats, low: float, high: float) -> Floats:
    """Vertical offsets that make a row thicker where it has more dots."""
    bins = ((x - low) / (high - low) * 99).astype(int)
    thickness = np.sqrt(np.bincount(bins))
    return np.asarray(np.random.default_rng(0).uniform(-0.4, 0.4, len(x)) * thickness[bins] / thickness.max())


def explain(run: Run, windows: int = WINDOWS) -> Shap:
    """The SHAP values of a random sample of the test windows."""
    model, inputs = model_and_inputs(run)
    rows, order = sample(judged_rows(run), windows), by_importance(run)
    return Shap(
        columns=[model.features[position] for position in order],
        times=run.timeline.times[rows],
        values=model.contributions(inputs[rows])[:, order],
        feature_values=model.fill(inputs[rows])[:, order],
        base_value=model.intercept,
    )
