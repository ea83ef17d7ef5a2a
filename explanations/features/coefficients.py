"""The features that a model selected, the weight that it gave each, and how many of its members chose each."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, push_bars
from explanations.methods.attribution import overall
from explanations.methods.inputs import TOWARDS, is_ensemble, model_and_inputs
from pipeline.features.catalogue import Column
from pipeline.predictors.feature_model import FeatureModel
from pipeline.run import Run

FEATURES_DRAWN = 30
_NEGLIGIBLE_VARIANCE = 1e-12


@dataclass(frozen=True)
class Weight:
    """One feature's part in a model."""

    column: str
    label: str
    meaning: str
    coefficient: float
    """What one standard deviation of the feature adds to the score."""
    chosen_by: int
    """How many members of the model use the feature."""


@dataclass(frozen=True)
class Coefficients:
    """The weights of a model's features, which are drawn as bars."""

    weights: list[Weight]
    """The largest comes first, whatever its sign."""
    members: int
    measure: str
    """The axis label that says what the weights are."""

    @property
    def note(self) -> str:
        if len(self.weights) <= FEATURES_DRAWN:
            return ""
        return f"Of the model's {len(self.weights)} features, these {FEATURES_DRAWN} have the largest weights."

    def draw(self) -> Figure:
        shown = self.weights[:FEATURES_DRAWN]
        figure = new_figure(10, 1.4 + 0.27 * len(shown))
        if self.members == 1:
            self._draw_weights(figure.subplots(), shown)
            return figure
        left, right = figure.subplots(1, 2, width_ratios=[3, 1])
        self._draw_weights(left, shown)
        self._draw_members(right, shown)
        right.set_ylim(left.get_ylim())
        return figure

    def _draw_weights(self, axes: Axes, shown: list[Weight]) -> None:
        labels = [weight.label for weight in shown]
        push_bars(axes, labels, [weight.coefficient for weight in shown], f"{self.measure}\n{TOWARDS}")

    def _draw_members(self, axes: Axes, shown: list[Weight]) -> None:
        bars = axes.barh(range(len(shown)), [weight.chosen_by for weight in shown], color=palette.MUTED, height=0.65)
        axes.bar_label(bars, padding=3, fontsize=10)
        axes.set(yticks=[], xlim=(0, 1.25 * self.members), xticks=[0, self.members])
        axes.set_xlabel(f"Members that\nchose it (of {self.members})")


def explain(run: Run) -> Coefficients:
    """Return the model's coefficients or, if it has none, the slopes of its SHAP values."""
    model, _ = model_and_inputs(run)
    coefficients = model.coefficients()
    if coefficients is None:
        return _slopes_of_shap_values(run, model)
    slopes, counts = coefficients
    weights = list(map(_weight, model.features, slopes, counts))
    if is_ensemble(model):
        measure = "Mean coefficient (margin per standard deviation)"
    else:
        measure = "Coefficient (log-odds per standard deviation)"
    return Coefficients(_largest_first(weights), model.members, measure)


def _slopes_of_shap_values(run: Run, model: FeatureModel) -> Coefficients:
    """Regress each feature's SHAP values on the feature. For a linear model, that would give its coefficient."""
    attribution = overall(run)
    positions = [model.features.index(column) for column in attribution.columns]
    scaled = attribution.feature_values / model.statistics.scale[positions]
    covariances = ((scaled - scaled.mean(axis=0)) * attribution.values).mean(axis=0)
    slopes = covariances / np.maximum(scaled.var(axis=0), _NEGLIGIBLE_VARIANCE)
    weights = list(map(_weight, attribution.columns, slopes))
    return Coefficients(_largest_first(weights), members=1, measure="Average slope (log-odds per standard deviation)")


def _weight(name: str, coefficient: float, chosen_by: int = 1) -> Weight:
    column = Column.parse(name)
    return Weight(column.name, column.label, column.feature.meaning, float(coefficient), int(chosen_by))


def _largest_first(weights: list[Weight]) -> list[Weight]:
    return sorted(weights, key=lambda weight: -abs(weight.coefficient))
