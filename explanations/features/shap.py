"""The SHAP values of a sample of test windows, as a beeswarm."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import mark_zero, new_figure, set_title, wrapped
from explanations.methods.attribution import Attribution, overall
from explanations.methods.inputs import MIDDLE_95_PERCENT, label_of
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

FEATURES_DRAWN = 12
_SWARM_BINS = 100
_SWARM_HALF_HEIGHT = 0.4


@dataclass(frozen=True, eq=False)
class Shap(Attribution):
    """An attribution that is drawn as a beeswarm, with one row a feature and one dot a window or segment."""

    def draw(self) -> Figure:
        count = min(len(self.columns), FEATURES_DRAWN)
        figure = new_figure(10, 1.6 + 0.33 * count)
        axes = figure.subplots()
        low, high = _axis_range(self.values[:, :count])
        swarms = [self._draw_swarm(axes, row, low, high) for row in range(count)]
        axes.set_yticks(range(count), [wrapped(label_of(column), 48) for column in self.columns[:count]])
        axes.set_ylim(count - 0.4, -0.6)
        mark_zero(axes)
        axes.set_xlabel(f"SHAP value ({self.unit}; extremes are drawn at the edge)\n{self.towards}")
        if count < len(self.columns):
            set_title(axes, f"The {count} most influential of {len(self.columns)} features")
        colour_bar = figure.colorbar(swarms[-1], ax=axes, aspect=30, label="Value of the feature (rank)")
        colour_bar.set_ticks([0, 1], labels=["lowest", "highest"])
        return figure

    def _draw_swarm(self, axes: Axes, row: int, low: float, high: float) -> PathCollection:
        """Draw one feature's SHAP values between `low` and `high`, coloured by the rank of the feature's own value."""
        shap_values = self.values[:, row].clip(low, high)
        feature_values = self.feature_values[:, row]
        ranks = np.searchsorted(np.sort(feature_values), feature_values) / len(feature_values)
        return axes.scatter(
            shap_values,
            row + _swarm_offsets(shap_values, low, high),
            s=7,
            c=ranks,
            cmap=palette.FEATURE_VALUE_MAP,
            vmin=0,
            vmax=1,
            linewidths=0,
            rasterized=True,
        )


def explain(run: Run) -> Shap:
    """Return the SHAP values of a random sample of the run's test windows."""
    return Shap(**vars(overall(run)))


def _axis_range(values: Floats) -> tuple[float, float]:
    """Return a range that holds the typical SHAP values of every feature, with a margin."""
    typical = np.quantile(values, MIDDLE_95_PERCENT, axis=0)
    margin = 0.15 * np.ptp(typical) or 1
    return typical.min() - margin, typical.max() + margin


def _swarm_offsets(values: Floats, low: float, high: float) -> Floats:
    """Return vertical offsets that make a row of dots thicker where it has more of them."""
    bins = ((values - low) / (high - low) * (_SWARM_BINS - 1)).astype(int)
    thickness = np.sqrt(np.bincount(bins))
    jitter = np.random.default_rng(0).uniform(-_SWARM_HALF_HEIGHT, _SWARM_HALF_HEIGHT, len(values))
    return np.asarray(jitter * thickness[bins] / thickness.max())
