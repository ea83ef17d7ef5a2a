"""Counterfactuals of a whole moment: for its windows, for its alarm, and the nearest real interictal window."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from explanations.drawing.figures import NONE_FOUND, Section, text_figure
from explanations.methods import flips, moments
from explanations.methods.inputs import amount, judged_rows, label_of, model_and_inputs, rounded_away, sample
from explanations.moments.counterfactual import Change, changes_between
from pipeline.alarms import firing_power
from pipeline.clock import Time, plain
from pipeline.periods import Phase
from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel
from pipeline.run import Run

SHOWN = 3
MAX_WINDOWS = 1500


@dataclass(frozen=True)
class Shift:
    """The same change to one feature in many windows."""

    column: str
    typical: float
    change: float
    standard_deviations: float
    result: float
    """From predicting again: how many windows it reverses, or for an alarm the highest Firing Power left."""

    @property
    def in_words(self) -> str:
        side, column = "higher" if self.change > 0 else "lower", self.column
        return (
            f"{label_of(column)} {side} by {amount(abs(self.change), column, 7)} (from about "
            f"{amount(self.typical, column)}; {abs(self.standard_deviations):.2g} SD)"
        )


@dataclass(frozen=True)
class WhatIf:
    when: str
    called: str
    windows: int
    """How many of the moment's windows had the call that is to be reversed."""
    top: list[Shift]
    alarm: list[Shift] | None
    """None for a moment in which Firing Power stays under the threshold."""
    nearest_time: Time | None
    nearest: list[Change]

    @property
    def sections(self) -> list[Section]:
        heading = f"To reverse at least half of the {self.windows} windows called {self.called}, {self.when}"
        found = [(heading, [f"{s.in_words}: reverses {s.result:.0f}" for s in self.top] or [NONE_FOUND])]
        if self.alarm is not None:
            lines = [f"{s.in_words}: peaks at {s.result:.3f}" for s in self.alarm]
            found.append(("To keep Firing Power under the threshold, with no alarm", lines or [NONE_FOUND]))
        if self.nearest_time is not None:
            heading = f"The most similar real interictal window, at {plain(self.nearest_time)}, differs most in"
            found.append((heading, [f"{c.label}: {c.exactly}" for c in self.nearest]))
        return found

    def draw(self) -> Figure:
        return text_figure(self.sections)


def explain(run: Run, moment: moments.Moment | None = None) -> WhatIf:
    moment = moments.or_first(run, moment)
    model, inputs = model_and_inputs(run)
    rows, high = judged_rows(run, moment.rows(run)), moment.is_high(run)
    rows = sample(rows[model.positive(inputs[rows]) == high], MAX_WINDOWS)
    alarm = list(islice(_under_the_threshold(run, moment), SHOWN)) if high else None
    called = "preictal" if high else "interictal"
    return WhatIf(moment.when, called, len(rows), top_shifts(run, rows), alarm, *_nearest(run, moment))


def _short(model: FeatureModel, position: int, size: float) -> float:
    """A shift in standard deviations, made a short number in the feature's own unit."""
    return float(rounded_away(size * model.statistics.scale[position], 0) / model.statistics.scale[position])


def _shift(run: Run, values: NDArray[np.float32], position: int, size: float, result: float) -> Shift:
    model, _ = model_and_inputs(run)
    typical = float(np.nanmedian(values[:, position]))
    return Shift(model.features[position], typical, size * model.statistics.scale[position], size, result)


def top_shifts(run: Run, rows: NDArray[np.intp]) -> list[Shift]:
    """The features with the smallest median change, among windows that all have the same call."""
    model, inputs = model_and_inputs(run)
    if not rows.size:
        return []
    values, middle = inputs[rows], (len(rows) - 1) // 2
    medians, calls = np.partition(flips.distances(model, values), middle, axis=0)[middle], model.positive(values)
    shifts: list[Shift] = []
    for position in np.argsort(medians.min(axis=1), kind="stable").tolist():
        size = float(medians[position].min() * DIRECTIONS[medians[position].argmin()])
        if len(shifts) == SHOWN or not np.isfinite(size):
            break
        size = _short(model, position, size)
        if (reversed_ := int((flips.shifted(model, values, position, size) != calls).sum())) > middle:
            shifts.append(_shift(run, values, position, size, reversed_))
    return shifts


def _under_the_threshold(run: Run, moment: moments.Moment) -> Iterator[Shift]:
    """Smallest first. A shift covers all the time that Firing Power stayed high, or the alarm would only come later."""
    model, inputs = model_and_inputs(run)
    threshold, times, peak = run.settings.threshold, run.timeline.times, moment.peak(run)
    low = np.flatnonzero(np.r_[True, run.firing_power <= threshold, True]) - 1
    first, stop = low[low < peak][-1] + 1, low[low > peak][0]
    rows = slice(moments.ending_at(run, times[first]).rows(run).start, stop)
    timeline, values = run.timeline.part(rows), inputs[rows]
    calls = model.positive(values)

    def highest(positive: NDArray[np.bool_]) -> float:
        return float(firing_power(timeline, positive, run.sop_minutes).max())

    away = np.zeros((len(values), len(model.features), 2))
    for part in np.array_split(np.flatnonzero(calls), -(-calls.sum() // MAX_WINDOWS) or 1):
        away[part] = flips.distances(model, values[part])
    candidates = []
    for position, side in np.ndindex(away.shape[1:]):
        own = away[:, position, side]
        sizes = np.unique(own[calls & np.isfinite(own)])
        enough = bisect_left(sizes, True, key=lambda size, own=own: highest(own > size) <= threshold)  # type: ignore[misc]
        if enough < len(sizes):
            candidates.append((sizes[enough], position, side))
    done = set()
    for size, position, side in sorted(candidates):
        signed = _short(model, position, size * DIRECTIONS[side])
        if position not in done and (left := highest(flips.shifted(model, values, position, signed))) <= threshold:
            done.add(position)
            yield _shift(run, values, position, signed, left)


def _nearest(run: Run, moment: moments.Moment) -> tuple[Time | None, list[Change]]:
    """To the key window: of those outside the moment that were interictal, complete and called interictal."""
    model, inputs = model_and_inputs(run)
    window = inputs[moment.key_row(run)]
    usable = (run.periods.phase == Phase.INTERICTAL) & ~model.positive(inputs)
    usable &= ~np.isnan(inputs[:, ~np.isnan(window)]).any(axis=1)
    usable[moment.rows(run)] = False
    if not usable.any() or np.isnan(window).all():
        return None, []
    rows = np.flatnonzero(usable)
    row = rows[np.nansum(((inputs[rows] - window) / model.statistics.scale) ** 2, axis=1).argmin()]
    return run.timeline.times[row], changes_between(model, window, inputs[row])[:SHOWN]
