"""The smallest change of each single feature that reverses the model's call on one window."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, new_figure, wrapped
from explanations.methods import flips, moments
from explanations.methods.inputs import amount, label_of, model_and_inputs, rounded_away
from pipeline.clock import Time, plain
from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel, Values
from pipeline.run import Run

CHANGES_DRAWN = 8


@dataclass(frozen=True)
class Change:
    column: str
    actual: float
    needed: float
    standard_deviations: float

    @property
    def label(self) -> str:
        return label_of(self.column)

    @property
    def exactly(self) -> str:
        short = next((n for n in range(3, 8) if float(f"{self.needed:.{n}g}") == self.needed), 3)
        digits = next((n for n in range(short, 8) if f"{self.needed:.{n}g}" != f"{self.actual:.{n}g}"), 8)
        needed, actual = amount(self.needed, self.column, digits), amount(self.actual, self.column, digits)
        return f"{needed} instead of {actual}"

    @property
    def in_words(self) -> str:
        return f"{'above' if self.needed > self.actual else 'below'} {self.exactly}"


def changes_between(model: FeatureModel, window: Values, other: Values) -> list[Change]:
    """Where two windows differ, largest first."""
    sizes = np.nan_to_num((other - window) / model.statistics.scale)
    order = np.argsort(-np.abs(sizes), kind="stable")[: np.count_nonzero(sizes)]
    return [Change(model.features[n], float(window[n]), float(other[n]), float(sizes[n])) for n in order]


@dataclass(frozen=True)
class Counterfactual:
    time: Time
    firing_power: float
    called: str
    """`preictal`, `interictal`, or `missing` for a window without any of the model's features."""
    changes: list[Change]
    """Smallest first. Each stays within what training saw, and was checked by predicting again."""

    @property
    def summary(self) -> str:
        start = f"At {plain(self.time)} the Firing Power was {self.firing_power:.2f}"
        if self.called == "missing":
            return f"{start}. This window has none of the model's features, so it counts as not preictal."
        start += f", and the model called this window {self.called}."
        if not self.changes:
            return f"{start} No single feature reverses that within the range seen in training."
        return f"{start} It would have said {self.opposite} if any one of these had been so:"

    @property
    def opposite(self) -> str:
        return "interictal" if self.called == "preictal" else "preictal"

    def draw(self) -> Figure:
        shown = self.changes[:CHANGES_DRAWN]
        heights = [0.7, 0.6 + 0.5 * len(shown)]
        figure = new_figure(10, 0.3 + sum(heights))
        heading, chart = figure.subfigures(2, 1, squeeze=False, height_ratios=heights).ravel()
        heading.text(0.02, 0.5, wrapped(self.summary, 110), va="center")
        if not shown:
            return figure
        axes = chart.subplots()
        colour = palette.PREICTAL if self.opposite == "preictal" else palette.INTERICTAL
        labelled_bars(axes, [""] * len(shown), [change.standard_deviations for change in shown], colour, "")
        axes.set_yticks(range(len(shown)), [f"{wrapped(c.label, 64)}\n{c.in_words}" for c in shown])
        axes.set_xlabel("Change needed (standard deviations)")
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        return figure


def explain(run: Run, moment: moments.Moment | None = None) -> Counterfactual:
    """For the moment's last window."""
    model, inputs = model_and_inputs(run)
    row = moments.or_first(run, moment).rows(run).stop - 1
    window, when, power = inputs[row : row + 1], run.timeline.times[row], float(run.firing_power[row])
    if np.isnan(window).all():
        return Counterfactual(when, power, "missing", [])
    (positive,), (away,), changes = model.positive(window), flips.distances(model, window), []
    for position in np.flatnonzero(np.isfinite(away).any(axis=1)):
        changed = window.astype(np.float64)
        own, seen = changed[0, position], model.statistics
        step = away[position].min() * DIRECTIONS[away[position].argmin()] * seen.scale[position]
        changed[0, position] = np.clip(rounded_away(own + step, own), seen.lowest[position], seen.highest[position])
        if model.positive(changed)[0] != positive:
            changes += changes_between(model, window[0], changed[0])
    changes.sort(key=lambda change: abs(change.standard_deviations))
    return Counterfactual(when, power, "preictal" if positive else "interictal", changes)
