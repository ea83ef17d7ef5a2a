"""These chances allow for alarms that grow more frequent with the time since the last seizure.

A seizure always ends its stretch, so such alarms would pass the surrogate test with no knowledge
of seizures. The rate exp(a + b·t) is fitted to the false alarms alone, by maximum likelihood over
the windows in which one could have been raised, and carried on into each preictal period.

The slope is fitted as if there had been one more false alarm, at the average time. Otherwise a
single false alarm just before a preictal period would make the slope, and the chances, explode.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from pipeline.clock import minutes
from pipeline.run import Run

_STEEPEST_SLOPE = 50.0
"""The root finder's upper bound for the slope b, with time measured in lengths of the longest stretch."""


def rising_chances(run: Run, steady: Sequence[float]) -> list[float]:
    """Return each test seizure's chance of being predicted under the fitted rise.

    Args:
        run: The run whose false alarms the rise is fitted to.
        steady: Each test seizure's chance at a steady alarm rate. No result is lower than that.
    """
    elapsed = _minutes_into_stretch(run)
    at_risk = run.outcomes.at_risk & ~np.isnan(elapsed)
    false_alarm = at_risk & run.alarm
    if not false_alarm.any():
        return list(steady)

    elapsed /= max(np.nanmax(elapsed), 1)
    slope = _fit_slope(elapsed[at_risk], elapsed[false_alarm])
    if slope is None:
        return list(steady)
    intercept = np.log(false_alarm.sum() / np.exp(slope * elapsed[at_risk]).sum())

    chances = []
    for seizure, steady_chance in zip(run.periods.targets, steady, strict=True):
        preictal_times = elapsed[run.periods.preictal_rows(seizure)]
        expected_alarms = np.nansum(np.exp(intercept + slope * preictal_times))
        at_least_one = float(-np.expm1(-expected_alarms))
        chances.append(max(steady_chance, at_least_one))
    return chances


def _minutes_into_stretch(run: Run) -> NDArray[np.float64]:
    """Return each window's time since the start of its test seizure's stretch, or NaN if it is in none."""
    times = run.timeline.times
    elapsed = np.full(len(times), np.nan)
    for seizure in run.periods.targets:
        rows = run.periods.stretch_rows(seizure)
        elapsed[rows] = (times[rows] - times[rows][:1]) / minutes(1)
    return elapsed


def _fit_slope(risk_times: NDArray[np.float64], alarm_times: NDArray[np.float64]) -> float | None:
    """Return the most likely slope of the rate, or None if the rate does not rise.

    The likelihood is highest where the false alarms' mean time equals the mean time that the rate predicts.
    """
    observed_mean = (alarm_times.sum() + risk_times.mean()) / (len(alarm_times) + 1)

    def observed_less_predicted(slope: float) -> float:
        predicted_mean = np.average(risk_times, weights=np.exp(slope * risk_times))
        return float(observed_mean - predicted_mean)

    if observed_less_predicted(0) <= 0:
        return None
    if observed_less_predicted(_STEEPEST_SLOPE) >= 0:
        return _STEEPEST_SLOPE
    return float(brentq(observed_less_predicted, 0, _STEEPEST_SLOPE, xtol=1e-4))
