"""Each feature's value against Firing Power."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from explanations.drawing import palette
from explanations.drawing.figures import feature_panels
from explanations.methods.attribution import most_influential
from explanations.methods.inputs import judged_rows, model_and_inputs, sample
from explanations.methods.moments import Moment
from pipeline.periods import Phase
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

FEATURES = 6


@dataclass(frozen=True, eq=False)
class Dots:
    label: str
    colour: str
    firing_power: Floats
    values: NDArray[np.float32]
    """One column a feature."""


@dataclass(frozen=True, eq=False)
class Scatter:
    columns: list[str]
    groups: list[Dots]
    threshold: float
    note: str = "Windows are sampled, and extreme values are drawn at the edge."

    def draw(self) -> Figure:
        figure, panels = feature_panels(self.columns, "Firing Power (0 to 1)")
        for number, axes in enumerate(panels):
            known = [values[~np.isnan(values)] for values in (group.values[:, number] for group in self.groups)]
            edges = np.array([np.quantile(values, [0.02, 0.95]).tolist() for values in known if values.size] or [0, 1])
            for group in self.groups:
                x = group.values[:, number].clip(edges.min(), edges.max())
                style: dict = {"s": 7, "linewidths": 0, "alpha": 0.6, "rasterized": True, "label": group.label}
                if group.colour == palette.MOMENT:
                    style |= {"linewidths": 0.4, "edgecolors": palette.INK, "alpha": 1, "s": 16}
                axes.scatter(x, group.firing_power, c=group.colour, **style)
            axes.axhline(self.threshold, color=palette.MUTED, linestyle="--", linewidth=1, label="Threshold")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=4, markerscale=2)
        return figure


def explain(run: Run, moment: Moment | None = None) -> Scatter:
    """The most influential features. A moment's windows are marked if one is given."""
    model, inputs = model_and_inputs(run)
    positions, rows = list(most_influential(run)[:FEATURES]), judged_rows(run)
    groups = [
        ("Interictal", palette.INTERICTAL, sample(rows[run.periods.phase[rows] == Phase.INTERICTAL], 4000)),
        ("Preictal", palette.PREICTAL, sample(rows[run.periods.phase[rows] == Phase.PREICTAL], 1500)),
    ]
    if moment:
        groups.append(("This moment", palette.MOMENT, sample(judged_rows(run, moment.rows(run)), 150)))
    dots = [Dots(label, colour, run.firing_power[own], inputs[own][:, positions]) for label, colour, own in groups]
    return Scatter([model.features[position] for position in positions], dots, run.settings.threshold)
