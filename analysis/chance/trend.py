"""Chances that allow for alarms growing more frequent with the time since the last seizure.

A seizure always ends its stretch, so such alarms would pass the surrogate test with no knowledge
of seizures. The rate exp(a + b·t) is fitted to the false alarms alone, by maximum likelihood over
the windows in which one could have been raised, and carried on into each preictal period.

The slope is fitted as if there had been one more false alarm, at the average time. Otherwise a
single false alarm just before a preictal period would make the slope, and the chances, explode.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from pipeline.clock import minutes
from pipeline.run import Run

_STEEPEST = 50.0
"""A bound for the root finder, per longest stretch."""


def rising_chances(run: Run, steady: Sequence[float]) -> list[float]:
    """Each test seizure's chance under the fitted rise, and never less than its `steady` chance."""
    periods, times, at_risk = run.periods, run.timeline.times, run.outcomes.at_risk
    elapsed = np.full(len(times), np.nan)
    for seizure in periods.targets:
        rows = periods.stretch_rows(seizure)
        elapsed[rows] = (times[rows] - times[rows][:1]) / minutes(1)
    exposed = at_risk & ~np.isnan(elapsed)
    if not (exposed & run.alarm).any():
        return list(steady)
    elapsed /= max(np.nanmax(elapsed), 1)
    exposure, false = elapsed[exposed], elapsed[exposed & run.alarm]

    mean_time = (false.sum() + exposure.mean()) / (len(false) + 1)

    def excess(slope: float) -> float:
        return float(mean_time - np.average(exposure, weights=np.exp(slope * exposure)))

    if excess(0) <= 0:
        return list(steady)
    slope = _STEEPEST if excess(_STEEPEST) >= 0 else brentq(excess, 0, _STEEPEST, xtol=1e-4)
    level = np.log(len(false) / np.exp(slope * exposure).sum())
    expected = [np.nansum(np.exp(level + slope * elapsed[periods.preictal_rows(s)])) for s in periods.targets]
    return [max(chance, float(-np.expm1(-count))) for chance, count in zip(steady, expected, strict=True)]
