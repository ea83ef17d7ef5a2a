"""The SHAP values of a sample of test windows, as a beeswarm."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, wrapped
from explanations.methods.attribution import Attribution, overall
from explanations.methods.inputs import TYPICAL, label_of
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

FEATURES_DRAWN = 12


@dataclass(frozen=True, eq=False)
class Shap(Attribution):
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
            rank = np.searchsorted(np.sort(own := self.feature_values[:, row]), own) / len(x)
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
        axes.set_yticks(range(count), [wrapped(label_of(name), 48) for name in self.columns[:count]])
        axes.set_ylim(count - 0.4, -0.6)
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        axes.set_xlabel(f"SHAP value ({self.unit}; extremes at the edge)\n{self.towards}")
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


def explain(run: Run) -> Shap:
    return Shap(**vars(overall(run)))
