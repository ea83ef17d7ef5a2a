"""Counterfactuals of a whole moment: for its windows, for its alarm, and the nearest real interictal window.

A moment's key window is the one that stands for it where a single window is needed. `Moment.key_row` chooses it.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from explanations.drawing.figures import NONE_FOUND, Section, text_figure
from explanations.methods import flips, moments
from explanations.methods.inputs import (
    MOST_DIGITS,
    amount,
    call_in_words,
    label_of,
    model_and_inputs,
    rounded_away,
    rows_with_features,
    sample,
)
from explanations.moments.counterfactual import Change, changes_between
from pipeline.alarms import firing_power
from pipeline.clock import Time, plain
from pipeline.periods import Phase
from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel, Values
from pipeline.predictors.protocol import Floats
from pipeline.run import Run
from pipeline.timeline import Timeline

SHOWN = 3
MAX_WINDOWS = 1500
"""No more windows than this are searched at once."""


@dataclass(frozen=True)
class Shift:
    """The same change to one feature in many windows."""

    column: str
    typical: float
    """The feature's median in those windows."""
    change: float
    """The shift in the feature's own unit."""
    standard_deviations: float
    """The same shift in standard deviations of the training windows. Both are negative for a fall."""
    result: float
    """What predicting again with this shift gave.

    In `WhatIf.top` it is the number of windows whose call was reversed. In `WhatIf.alarm` it is the peak of Firing
    Power that was left, from 0 to 1.
    """

    @property
    def in_words(self) -> str:
        """The shift as a phrase, such as "Lowering theta power at T7 by 3 µV² (0.5 SD) from about 20 µV²"."""
        verb = "Raising" if self.change > 0 else "Lowering"
        size = amount(abs(self.change), self.column, MOST_DIGITS)
        return (
            f"{verb} {label_of(self.column)} by {size} ({abs(self.standard_deviations):.2g} SD) "
            f"from about {amount(self.typical, self.column)}"
        )


@dataclass(frozen=True)
class WhatIf:
    """What would have changed a moment, which is shown as up to three short lists."""

    when: str
    """The moment's span in words, such as "2024-01-31 13:25 to 14:05"."""
    called: str
    """The call that is to be reversed, which is "preictal" or "interictal"."""
    windows: int
    """How many of the moment's windows had that call."""
    top: list[Shift]
    """The smallest shifts that reverse at least half of those windows."""
    alarm: list[Shift] | None
    """The smallest shifts that prevent the alarm. It is None if Firing Power stayed under the threshold anyway."""
    nearest_time: Time | None
    """The time of the real interictal window that is most like the key window, or None if there is none."""
    nearest: list[Change]
    """The largest differences between the key window and the real interictal window at `nearest_time`."""

    @property
    def sections(self) -> list[Section]:
        heading = f"To reverse at least half of the {self.windows} windows called {self.called}, {self.when}"
        lines = [f"{shift.in_words} reverses {shift.result:.0f} of them." for shift in self.top]
        sections = [(heading, lines or [NONE_FOUND])]
        if self.alarm is not None:
            lines = [f"{shift.in_words} leaves a peak of {shift.result:.3f}." for shift in self.alarm]
            sections.append(("To keep Firing Power under the threshold, with no alarm", lines or [NONE_FOUND]))
        if self.nearest_time is not None:
            heading = f"How the most similar real interictal window, at {plain(self.nearest_time)}, differs"
            sections.append((heading, [f"Its {change.label} is {change.exactly}." for change in self.nearest]))
        return sections

    def draw(self) -> Figure:
        return text_figure(self.sections)


class _Candidate(NamedTuple):
    """A shift of one feature that should prevent an alarm, before it is rounded and tried on the model."""

    distance: float
    """How far the feature moves, in standard deviations. It comes first, so that candidates sort by it."""
    feature_index: int
    direction: float
    """It is -1 for down and 1 for up."""


@dataclass(frozen=True, eq=False)
class _HighStretch:
    """All the windows whose calls kept Firing Power above the threshold around one peak."""

    run: Run
    timeline: Timeline
    values: Values

    def highest_power(self, calls: NDArray[np.bool_]) -> float:
        """Return the peak that Firing Power would reach if the windows got these calls."""
        return float(firing_power(self.timeline, calls, self.run.sop_minutes).max())

    def smallest_sufficient(self, distances: Floats, calls: NDArray[np.bool_]) -> float | None:
        """Return the smallest shift that keeps Firing Power under the threshold, or None if no shift does.

        Args:
            distances: How far one feature must move, in one direction, for each window to be called interictal.
            calls: Which windows were called preictal. The others have a distance of 0.
        """

        def is_sufficient(shift: float) -> bool:
            still_preictal = distances > shift
            return self.highest_power(still_preictal) <= self.run.settings.threshold

        # A larger shift never reverses fewer windows, so the smallest sufficient one can be found by bisection.
        shifts = np.unique(distances[calls & np.isfinite(distances)])
        first = bisect_left(shifts, True, key=is_sufficient)
        return shifts[first] if first < len(shifts) else None


def explain(run: Run, moment: moments.Moment | None = None) -> WhatIf:
    """Find what would have changed a moment.

    If its Firing Power passed the threshold, its preictal calls are to be reversed. Otherwise its interictal ones are.

    Args:
        run: A run with a model of features.
        moment: By default it is the first that `moments.propose` lists, which is a false alarm if the run has one.
    """
    moment = moments.or_first(run, moment)
    model, inputs = model_and_inputs(run)
    is_high = moment.is_high(run)
    rows = rows_with_features(run, moment.rows(run))
    is_called_preictal = model.calls_preictal(inputs[rows])
    has_call_to_reverse = is_called_preictal if is_high else ~is_called_preictal
    rows_to_reverse = sample(rows[has_call_to_reverse], MAX_WINDOWS)
    nearest_time, nearest_changes = _nearest_interictal(run, moment)
    return WhatIf(
        when=moment.when,
        called=call_in_words(is_high),
        windows=len(rows_to_reverse),
        top=top_shifts(run, rows_to_reverse),
        alarm=_shifts_against_alarm(run, moment) if is_high else None,
        nearest_time=nearest_time,
        nearest=nearest_changes,
    )


def top_shifts(run: Run, rows: NDArray[np.intp]) -> list[Shift]:
    """Return the smallest shifts of single features that reverse at least half of the test windows at `rows`.

    Those windows must all have the same call. Each shift is checked by predicting again.
    """
    model, inputs = model_and_inputs(run)
    if not rows.size:
        return []
    values = inputs[rows]
    calls = model.calls_preictal(values)
    half = math.ceil(len(rows) / 2)
    distances = flips.distances(model, values)
    # A shift reverses every window whose own distance is no larger. So the shift that reverses half of the windows is
    # the distance with the rank `half`, which `partition` finds without sorting. The shape is (features, down and up).
    distances_for_half = np.partition(distances, half - 1, axis=0)[half - 1]
    easiest_first = np.argsort(distances_for_half.min(axis=1), kind="stable").tolist()
    shifts: list[Shift] = []
    for feature_index in easiest_first:
        signed_sds = flips.shorter_way(distances_for_half[feature_index])
        if len(shifts) == SHOWN or not np.isfinite(signed_sds):
            break
        signed_sds = _rounded_shift(model, feature_index, signed_sds)
        new_calls = flips.calls_after_shift(model, values, feature_index, signed_sds)
        reversed_count = int((new_calls != calls).sum())
        if reversed_count >= half:
            shifts.append(_describe_shift(model, values, feature_index, signed_sds, reversed_count))
    return shifts


def _shifts_against_alarm(run: Run, moment: moments.Moment) -> list[Shift]:
    """Return the smallest shifts, each of a different feature, that keep Firing Power under the threshold."""
    model, _ = model_and_inputs(run)
    stretch = _high_stretch(run, moment.peak(run))
    shifts: dict[int, Shift] = {}
    for distance, feature_index, direction in _candidates_against_alarm(model, stretch):
        if len(shifts) == SHOWN:
            break
        if feature_index in shifts:
            continue
        signed_sds = _rounded_shift(model, feature_index, distance * direction)
        new_calls = flips.calls_after_shift(model, stretch.values, feature_index, signed_sds)
        peak = stretch.highest_power(new_calls)
        if peak <= run.settings.threshold:
            shifts[feature_index] = _describe_shift(model, stretch.values, feature_index, signed_sds, peak)
    return list(shifts.values())


def _high_stretch(run: Run, peak: int) -> _HighStretch:
    """Return the windows behind all the time for which Firing Power stayed high around the row `peak`.

    A shift has to cover all of that time, or the alarm would only come later.
    """
    _, inputs = model_and_inputs(run)
    low_rows = np.flatnonzero(run.firing_power <= run.settings.threshold)
    # If Firing Power is high up to an end of the test period, the row just outside it counts as low.
    last_low_before = low_rows[low_rows < peak].max(initial=-1)
    first_low_after = low_rows[low_rows > peak].min(initial=len(run.firing_power))
    # Firing Power counts the calls of one preictal period, so the stretch starts that long before it became high.
    became_high = run.timeline.times[last_low_before + 1]
    lead_up = moments.ending_at(run, became_high)
    rows = slice(lead_up.rows(run).start, first_low_after)
    return _HighStretch(run, run.timeline.part(rows), inputs[rows])


def _candidates_against_alarm(model: FeatureModel, stretch: _HighStretch) -> list[_Candidate]:
    """Return each shift that should prevent the alarm, smallest first."""
    calls = model.calls_preictal(stretch.values)
    preictal_rows = np.flatnonzero(calls)
    distances = np.zeros((len(calls), len(model.features), len(DIRECTIONS)))
    for first in range(0, len(preictal_rows), MAX_WINDOWS):
        batch = preictal_rows[first : first + MAX_WINDOWS]
        distances[batch] = flips.distances(model, stretch.values[batch])
    candidates = []
    for feature_index, side in np.ndindex(distances.shape[1:]):
        distance = stretch.smallest_sufficient(distances[:, feature_index, side], calls)
        if distance is not None:
            candidates.append(_Candidate(distance, feature_index, DIRECTIONS[side]))
    return sorted(candidates)


def _rounded_shift(model: FeatureModel, feature_index: int, standard_deviations: float) -> float:
    """Enlarge a shift, in standard deviations, until it is a round number in the feature's own unit."""
    scale = model.statistics.scale[feature_index]
    return float(rounded_away(standard_deviations * scale, origin=0) / scale)


def _describe_shift(
    model: FeatureModel, values: Values, feature_index: int, standard_deviations: float, result: float
) -> Shift:
    """Return a shift that was tried on the windows `values`, with the feature's name and in its own unit."""
    return Shift(
        column=model.features[feature_index],
        typical=float(np.nanmedian(values[:, feature_index])),
        change=standard_deviations * model.statistics.scale[feature_index],
        standard_deviations=standard_deviations,
        result=result,
    )


def _nearest_interictal(run: Run, moment: moments.Moment) -> tuple[Time | None, list[Change]]:
    """Return the time of the real window that is most like the moment's key window, and its largest differences.

    That window lies outside the moment, was interictal, was called interictal, and has every feature that the key
    window has. If there is none, the time is None.
    """
    model, inputs = model_and_inputs(run)
    window = inputs[moment.key_row(run)]
    is_known = ~np.isnan(window)
    is_candidate = (run.periods.phase == Phase.INTERICTAL) & ~model.calls_preictal(inputs)
    is_candidate &= ~np.isnan(inputs[:, is_known]).any(axis=1)
    is_candidate[moment.rows(run)] = False
    if not is_candidate.any() or not is_known.any():
        return None, []
    rows = np.flatnonzero(is_candidate)
    squared_distances = np.nansum(((inputs[rows] - window) / model.statistics.scale) ** 2, axis=1)
    nearest = rows[squared_distances.argmin()]
    return run.timeline.times[nearest], changes_between(model, window, inputs[nearest])[:SHOWN]
