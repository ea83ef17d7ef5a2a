"""The features that a model selected, and the weight it gave each."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations import palette
from explanations.figures import new_figure, wrapped
from explanations.inputs import model_and_inputs
from pipeline.features.catalogue import Column
from pipeline.run import Run


@dataclass(frozen=True)
class Weight:
    column: str
    label: str
    meaning: str
    coefficient: float
    """In log-odds per standard deviation of the training windows."""


@dataclass(frozen=True)
class Coefficients:
    weights: list[Weight]
    """Largest first, whatever the sign."""

    def draw(self) -> Figure:
        figure = new_figure(10, 1.3 + 0.3 * len(self.weights))
        axes = figure.subplots()
        values = [weight.coefficient for weight in self.weights]
        colours = [palette.PREICTAL if value > 0 else palette.INTERICTAL for value in values]
        bars = axes.barh(range(len(values)), values, color=colours, height=0.65)
        axes.bar_label(bars, fmt="%+.2f", padding=4, fontsize=10)
        axes.set_yticks(range(len(values)), [wrapped(weight.label, 64) for weight in self.weights])
        reach = 1.2 * max(map(abs, values)) or 1
        axes.set(xlim=(-reach, reach), ylim=(len(values) - 0.4, -0.6))
        axes.set_xlabel("Coefficient (log-odds per standard deviation)\n← towards interictal      towards preictal →")
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        axes.grid(axis="x")
        return figure


def explain(run: Run) -> Coefficients:
    model, _ = model_and_inputs(run)
    weights = [
        Weight(column.name, column.label, column.feature.meaning, float(coefficient))
        for column, coefficient in zip(map(Column.parse, model.features), model.coefficients, strict=True)
    ]
    return Coefficients(sorted(weights, key=lambda weight: -abs(weight.coefficient)))
