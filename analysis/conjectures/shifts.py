"""This module tests whether interictal Firing Power goes with an exposure, such as sleep or a logged event.

Both series change slowly, so neighbouring windows are not independent. The observed effect is therefore judged against
the effects at every circular shift of one series along the other, which keeps the rhythm of each.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.conjectures.finding import Finding
from analysis.conjectures.paired import SMALLEST_ERROR
from analysis.inference import SIGNIFICANCE, StudentEstimate
from pipeline.alarms import firing_power
from pipeline.clock import after
from pipeline.periods import Phase
from pipeline.run import Run
from pipeline.timeline import Span

Floats = NDArray[np.float64]

JACKKNIFE_BLOCKS = 8
FEWEST_HOURS = 6
SMALLEST_EXPOSURE_RANGE = 0.5
"""An exposure runs from 0 to 1. One that varies by less than this gives no effect to speak of."""
LEAST_RECORDED_SHARE = 0.5
"""A window is used only if more than this share of the SOP before it was recorded."""
_TIE = 1e-9


@dataclass(frozen=True)
class Dependence:
    """How Firing Power depends on an exposure."""

    effect: float
    """How much higher Firing Power is where the exposure is 1 than where it is 0."""
    interval: list[float] | None
    """The 95% interval from a jackknife over blocks of time, or None if one block holds all of the exposure."""
    p_value: float | None
    """The p-value from the circular shifts, or None if the effect is under the margin."""
    p_under_margin: float | None
    """The p-value, from the jackknife, of the claim that the effect is under the margin."""
    chance: float
    """The share of the shifts that would pass the test."""

    def as_finding(self, measure: str, *, if_supported: str, if_refuted: str, needs: str) -> Finding:
        return Finding(
            measure,
            self.effect,
            self.interval,
            p_for=self.p_value,
            p_against=self.p_under_margin,
            if_supported=if_supported,
            if_refuted=if_refuted,
            needs=needs,
            chance=self.chance,
        )


def windows_in(run: Run, spans: list[Span]) -> NDArray[np.bool_]:
    """Mark the run's windows that end inside any of the spans."""
    marked = np.zeros(len(run.timeline.times), dtype=bool)
    for span in spans:
        marked[after(run.timeline.times, span.start, span.end)] = True
    return marked


def recent_share(run: Run, marked: NDArray[np.bool_]) -> Floats:
    """Return, at each window, the marked share of the last SOP's recorded windows, which Firing Power averages over."""
    return firing_power(run.timeline, marked, run.sop_minutes) / _recorded_share(run)


def _recorded_share(run: Run) -> Floats:
    """Return, at each window, the share of the last SOP that was recorded.

    A gap pulls Firing Power and every exposure down together, so all of them are divided by this.
    """
    return firing_power(run.timeline, np.ones(len(run.alarm), dtype=bool), run.sop_minutes)


def dependence(
    run: Run, exposure: Floats, margin: float, *, either_way: bool = False, by_steps: bool = False, tries: int = 1
) -> Dependence | None:
    """Regress interictal Firing Power on an exposure, and test the slope against circular shifts.

    Args:
        run: The run to test.
        exposure: A value from 0 to 1 for each window, or NaN where it is unknown.
        margin: The smallest effect that matters.
        either_way: Whether a fall of Firing Power counts as well as a rise.
        by_steps: Whether to rank the shifts by how the two series step from one window to the next. Two daily rhythms
            line up again every 24 h, so their levels cannot tell whether one follows the other.
        tries: The number of such tests that the p-value allows for.

    Returns:
        The dependence, or None if there are too few hours or the exposure hardly varies.
    """
    recorded = _recorded_share(run)
    usable = (run.periods.phase == Phase.INTERICTAL) & ~np.isnan(exposure) & (recorded > LEAST_RECORDED_SHARE)
    power = np.minimum(run.firing_power / recorded, 1)[usable]
    exposure = exposure[usable]
    windows = len(exposure)
    if run.timeline.hours_of(windows) < FEWEST_HOURS or np.ptp(exposure) < SMALLEST_EXPOSURE_RANGE:
        return None

    # These arrays have a value for each shift. The first is the observed one, with no shift.
    slopes = _products_by_shift(power, exposure) / (windows * exposure.var())
    sizes = slopes
    statistics = slopes
    if by_steps:
        statistics = _products_by_shift(_steps(power, usable), _steps(exposure, usable))
    if either_way:
        sizes = np.abs(slopes)
        statistics = statistics * np.sign(slopes)
    p_values = _share_at_least_as_large(statistics) * tries
    passing = (sizes >= margin) & (p_values < SIGNIFICANCE)

    effect = float(slopes[0])
    size = float(sizes[0])
    interval = p_under_margin = None
    error = _jackknife_error(power, exposure)
    if error is not None:
        interval = StudentEstimate(effect, error, JACKKNIFE_BLOCKS - 1).interval()
        p_under_margin = StudentEstimate(size, error, JACKKNIFE_BLOCKS - 1).p_below(margin)
    return Dependence(
        effect=effect,
        interval=interval,
        p_value=min(float(p_values[0]), 1.0) if size >= margin else None,
        p_under_margin=p_under_margin,
        chance=float(passing.mean()),
    )


def _products_by_shift(first: Floats, second: Floats) -> Floats:
    """Return the sum of the products of two centred series at every circular shift, all at once by FFT."""
    first_spectrum = np.fft.rfft(first - first.mean())
    second_spectrum = np.fft.rfft(second - second.mean())
    return np.fft.irfft(first_spectrum * second_spectrum.conj(), len(second))


def _steps(values: Floats, usable: NDArray[np.bool_]) -> Floats:
    """Return the change from each usable window to the next, or 0 where unusable windows lie between them."""
    adjacent = np.diff(np.flatnonzero(usable)) == 1
    return np.append(np.where(adjacent, np.diff(values), 0), 0)


def _share_at_least_as_large(statistics: Floats) -> Floats:
    """Return each statistic's p-value among all of them, counting differences of rounding as ties."""
    smaller = np.searchsorted(np.sort(statistics), statistics - _TIE)
    return 1 - smaller / len(statistics)


def _jackknife_error(power: Floats, exposure: Floats) -> float | None:
    """Return the slope's standard error from leaving out each block of time, or None if the rest cannot give one."""
    block = np.arange(len(exposure)) * JACKKNIFE_BLOCKS // len(exposure)
    slopes = []
    for left_out in range(JACKKNIFE_BLOCKS):
        rest = block != left_out
        if np.ptp(exposure[rest]) < SMALLEST_EXPOSURE_RANGE:
            return None
        covariance = np.mean(power[rest] * (exposure[rest] - exposure[rest].mean()))
        slopes.append(covariance / exposure[rest].var())
    return max(float(np.std(slopes)) * math.sqrt(JACKKNIFE_BLOCKS - 1), SMALLEST_ERROR)
