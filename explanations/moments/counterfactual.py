"""The smallest change of each single feature that reverses the model's call on one window."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, mark_zero, new_figure, wrapped
from explanations.methods import flips, moments
from explanations.methods.inputs import (
    FEWEST_DIGITS,
    MOST_DIGITS,
    amount,
    call_in_words,
    label_of,
    model_and_inputs,
    rounded_away,
)
from pipeline.clock import Time, plain
from pipeline.predictors.feature_model import FeatureModel, Values
from pipeline.run import Run

CHANGES_DRAWN = 8


@dataclass(frozen=True)
class Change:
    """A change of one feature from its `actual` value to the `needed` one, both in the feature's own unit."""

    column: str
    actual: float
    needed: float
    standard_deviations: float
    """The size of the change, which is negative if the feature falls."""

    @property
    def label(self) -> str:
        return label_of(self.column)

    @property
    def exactly(self) -> str:
        """The change as a phrase, such as "12.4 µV instead of 9.1 µV"."""
        digits = self._digits()
        return f"{amount(self.needed, self.column, digits)} instead of {amount(self.actual, self.column, digits)}"

    @property
    def in_words(self) -> str:
        """The change as a limit to be passed, such as "above 12.4 µV instead of 9.1 µV"."""
        side = "above" if self.needed > self.actual else "below"
        return f"{side} {self.exactly}"

    def _digits(self) -> int:
        """Return enough significant digits to show a rounded `needed` in full, and to tell it from `actual`."""
        digits = FEWEST_DIGITS
        for candidate in range(FEWEST_DIGITS, MOST_DIGITS + 1):
            if float(f"{self.needed:.{candidate}g}") == self.needed:
                digits = candidate
                break
        while digits <= MOST_DIGITS and f"{self.needed:.{digits}g}" == f"{self.actual:.{digits}g}":
            digits += 1
        return digits


def changes_between(model: FeatureModel, window: Values, other: Values) -> list[Change]:
    """Return the changes that turn `window` into `other`, largest first. A feature that is missing is left out."""
    sizes = np.nan_to_num((other - window) / model.statistics.scale)
    largest_first = np.argsort(-np.abs(sizes), kind="stable")
    return [
        Change(
            model.features[feature_index],
            float(window[feature_index]),
            float(other[feature_index]),
            float(sizes[feature_index]),
        )
        for feature_index in largest_first[: np.count_nonzero(sizes)]
    ]


@dataclass(frozen=True)
class Counterfactual:
    """The single changes that would each reverse the call on one window."""

    time: Time
    firing_power: float
    called: str
    """This is "preictal", "interictal", or "missing" for a window without any of the model's features."""
    changes: list[Change]
    """The smallest comes first. Each stays within what training saw, and was checked by predicting again."""

    @property
    def summary(self) -> str:
        """The sentences above the list of changes."""
        opening = f"At {plain(self.time)} the Firing Power was {self.firing_power:.2f}"
        if self.called == "missing":
            return f"{opening}. This window has none of the model's features, so it counts as not preictal."
        opening += f", and the model called this window {self.called}."
        if not self.changes:
            return f"{opening} No single feature reverses that within the range seen in training."
        return f"{opening} It would have said {self.opposite} if any one of these had been so:"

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
        # The labels are set afterwards, because wrapping them would remove the line break before each value.
        labelled_bars(axes, [""] * len(shown), [change.standard_deviations for change in shown], colour)
        axes.set_yticks(range(len(shown)), [f"{wrapped(change.label, 64)}\n{change.in_words}" for change in shown])
        axes.set_xlabel("Change needed (standard deviations)")
        mark_zero(axes)
        return figure


def explain(run: Run, moment: moments.Moment | None = None) -> Counterfactual:
    """Find the changes for the last window of `moment`, or of the first moment that is proposed."""
    model, inputs = model_and_inputs(run)
    row = moments.or_first(run, moment).rows(run).stop - 1
    window = inputs[row]
    time = run.timeline.times[row]
    power = float(run.firing_power[row])
    if np.isnan(window).all():
        return Counterfactual(time, power, "missing", [])

    (is_preictal,) = model.calls_preictal(window[None])
    (distances,) = flips.distances(model, window[None])
    changes = []
    for feature_index in np.flatnonzero(np.isfinite(distances).any(axis=1)).tolist():
        changed = _with_feature_moved(model, window, feature_index, flips.shorter_way(distances[feature_index]))
        (becomes_preictal,) = model.calls_preictal(changed[None])
        if becomes_preictal != is_preictal:
            changes += changes_between(model, window, changed)
    changes.sort(key=lambda change: abs(change.standard_deviations))
    return Counterfactual(time, power, call_in_words(is_preictal), changes)


def _with_feature_moved(model: FeatureModel, window: Values, feature_index: int, standard_deviations: float) -> Values:
    """Return a copy of a window in which one feature has moved to a round number within the training range."""
    training = model.statistics
    changed = window.astype(np.float64)
    actual = changed[feature_index]
    needed = rounded_away(actual + standard_deviations * training.scale[feature_index], actual)
    changed[feature_index] = np.clip(needed, training.lowest[feature_index], training.highest[feature_index])
    return changed
