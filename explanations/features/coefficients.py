"""The features that a model selected, the weight it gave each, and how many of its members chose it."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, push_bars
from explanations.methods.attribution import overall
from explanations.methods.inputs import TOWARDS, model_and_inputs
from pipeline.features.catalogue import Column
from pipeline.run import Run

FEATURES_DRAWN = 30


@dataclass(frozen=True)
class Weight:
    column: str
    label: str
    meaning: str
    coefficient: float
    chosen_by: int


@dataclass(frozen=True)
class Coefficients:
    weights: list[Weight]
    """Largest first, whatever the sign."""
    members: int
    measure: str

    @property
    def note(self) -> str:
        count = len(self.weights)
        return f"The {FEATURES_DRAWN} largest of {count} features." if count > FEATURES_DRAWN else ""

    def draw(self) -> Figure:
        shown = self.weights[:FEATURES_DRAWN]
        figure = new_figure(10, 1.4 + 0.27 * len(shown))
        panels = figure.subplots(
            1, 1 + (self.members > 1), squeeze=False, width_ratios=[3, 1][: 1 + (self.members > 1)]
        )[0]
        push_bars(panels[0], [w.label for w in shown], [w.coefficient for w in shown], f"{self.measure}\n{TOWARDS}")
        for axes in panels[1:]:
            bars = axes.barh(range(len(shown)), [w.chosen_by for w in shown], color=palette.MUTED, height=0.65)
            axes.bar_label(bars, padding=3, fontsize=10)
            axes.set(ylim=panels[0].get_ylim(), yticks=[], xlim=(0, 1.25 * self.members), xticks=[0, self.members])
            axes.set_xlabel(f"Members that\nchose it (of {self.members})")
        return figure


def explain(run: Run) -> Coefficients:
    """A model without coefficients gets the slope of its SHAP values, which for a linear model is the same."""
    model, _ = model_and_inputs(run)
    if coefficients := model.coefficients():
        columns, members = list(model.features), model.members
        slopes, counts = coefficients
        measure = "Mean coefficient (margin" if members > 1 else "Coefficient (log-odds"
    else:
        found = overall(run)
        columns, members, counts, measure = (
            found.columns,
            1,
            np.ones(len(found.columns), np.intp),
            "Average slope (log-odds",
        )
        x = found.feature_values / model.statistics.scale[[model.features.index(name) for name in columns]]
        slopes = ((x - x.mean(axis=0)) * found.values).mean(axis=0) / np.maximum(x.var(axis=0), 1e-12)
    weights = [
        Weight(column.name, column.label, column.feature.meaning, float(slope), int(count))
        for column, slope, count in zip(map(Column.parse, columns), slopes, counts, strict=True)
    ]
    return Coefficients(
        sorted(weights, key=lambda w: -abs(w.coefficient)), members, f"{measure} per standard deviation)"
    )
