"""The smallest change of each single feature that reverses the model's call on one window."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations import moments, palette
from explanations.figures import new_figure, wrapped
from explanations.inputs import amount, model_and_inputs
from pipeline.clock import Time, plain
from pipeline.features.catalogue import Column
from pipeline.run import Run

CHANGES_DRAWN = 8
_PAST_THE_BOUNDARY = 1e-6
"""In log-odds. A window exactly on the boundary would leave the call to rounding."""


@dataclass(frozen=True)
class Change:
    column: str
    actual: float
    needed: float
    standard_deviations: float

    @property
    def label(self) -> str:
        return Column.parse(self.column).label

    @property
    def in_words(self) -> str:
        unit, side = Column.parse(self.column).feature.unit, "above" if self.needed > self.actual else "below"
        return f"{side} {amount(self.needed, unit)} instead of {amount(self.actual, unit)}"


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
        axes.barh(range(len(shown)), [change.standard_deviations for change in shown], color=colour, height=0.6)
        axes.set_yticks(range(len(shown)), [f"{wrapped(c.label, 64)}\n{c.in_words}" for c in shown])
        axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel="Change needed (standard deviations)")
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        axes.grid(axis="x")
        return figure


def explain(run: Run, time: Time | None = None) -> Counterfactual:
    """For the window that holds `time`; by default, the run's first proposed moment."""
    model, inputs = model_and_inputs(run)
    row = moments.row_at(run, moments.propose(run)[0].time if time is None else time)
    window, when, power = inputs[row], run.timeline.times[row], float(run.firing_power[row])
    if np.isnan(window).all():
        return Counterfactual(when, power, "missing", [])
    positive = bool(model.positive(window))
    target = -_PAST_THE_BOUNDARY if positive else _PAST_THE_BOUNDARY
    with np.errstate(divide="ignore", invalid="ignore"):
        needed = window + (target - model.score(window)) / model.slopes
    changes = []
    for position in np.flatnonzero((model.lowest <= needed) & (needed <= model.highest)):
        changed = window.astype(np.float64)
        changed[position] = needed[position]
        if model.positive(changed) != positive:
            actual, value = float(window[position]), float(needed[position])
            changes.append(Change(model.features[position], actual, value, (value - actual) / model.scale[position]))
    changes.sort(key=lambda change: abs(change.standard_deviations))
    return Counterfactual(when, power, "preictal" if positive else "interictal", changes)
