"""Each feature's value against Firing Power."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from explanations.drawing import palette
from explanations.drawing.figures import feature_panels
from explanations.methods.attribution import most_influential
from explanations.methods.inputs import model_and_inputs, rows_with_features, sample
from explanations.methods.moments import Moment
from pipeline.periods import Phase
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

FEATURES = 6
INTERICTAL_DOTS = 4000
PREICTAL_DOTS = 1500
MOMENT_DOTS = 150
_AXIS_QUANTILES = (0.02, 0.95)
_PLAIN_DOTS: dict[str, Any] = {"s": 7, "linewidths": 0, "alpha": 0.6}
_OUTLINED_DOTS: dict[str, Any] = {"s": 16, "linewidths": 0.4, "alpha": 1, "edgecolors": palette.INK}


@dataclass(frozen=True, eq=False)
class Dots:
    """A group of windows that are drawn in one colour."""

    label: str
    colour: str
    firing_power: Floats
    values: NDArray[np.float32]
    """The shape is (windows, features)."""


@dataclass(frozen=True, eq=False)
class Scatter:
    """Samples of windows, which are drawn against Firing Power in one panel a feature."""

    columns: list[str]
    groups: list[Dots]
    threshold: float
    note: str = "The dots are a sample of the windows. Extreme values are drawn at the edge."

    def draw(self) -> Figure:
        figure, panels = feature_panels(self.columns, "Firing Power (0 to 1)")
        for position, axes in enumerate(panels):
            low, high = self._axis_range(position)
            for group in self.groups:
                values = group.values[:, position].clip(low, high)
                style = _OUTLINED_DOTS if group.colour == palette.MOMENT else _PLAIN_DOTS
                axes.scatter(values, group.firing_power, c=group.colour, label=group.label, rasterized=True, **style)
            axes.axhline(self.threshold, color=palette.MUTED, linestyle="--", linewidth=1, label="Threshold")
        handles, labels = panels[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper left", ncols=4, markerscale=2)
        return figure

    def _axis_range(self, position: int) -> tuple[float, float]:
        """Return a range of one feature that holds the usual values of every group."""
        edges: list[float] = []
        for group in self.groups:
            values = group.values[:, position]
            known = values[~np.isnan(values)]
            if known.size:
                edges.extend(np.quantile(known, _AXIS_QUANTILES))
        return min(edges, default=0), max(edges, default=1)


def explain(run: Run, moment: Moment | None = None) -> Scatter:
    """Sample the most influential features in interictal and preictal windows, and in the `moment` if one is given."""
    model, inputs = model_and_inputs(run)
    positions = list(most_influential(run)[:FEATURES])

    def dots(label: str, colour: str, candidates: NDArray[np.intp], most: int) -> Dots:
        chosen = sample(candidates, most)
        return Dots(label, colour, run.firing_power[chosen], inputs[chosen][:, positions])

    rows = rows_with_features(run)
    phases = run.periods.phase[rows]
    groups = [
        dots("Interictal", palette.INTERICTAL, rows[phases == Phase.INTERICTAL], INTERICTAL_DOTS),
        dots("Preictal", palette.PREICTAL, rows[phases == Phase.PREICTAL], PREICTAL_DOTS),
    ]
    if moment:
        groups.append(dots("This moment", palette.MOMENT, rows_with_features(run, moment.rows(run)), MOMENT_DOTS))
    return Scatter([model.features[position] for position in positions], groups, run.settings.threshold)
