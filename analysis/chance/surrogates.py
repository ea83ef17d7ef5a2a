"""The exact chance test: keep the alarms where they are, and move the seizure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Times
from pipeline.run import Run

SIGNIFICANCE = 0.05


def seizure_chances(run: Run, states: NDArray[np.int_] | None = None, marks: Times | None = None) -> list[float]:
    """For each test seizure, the share of its possible positions that would count as predicted.

    Given each window's state, a position must begin and end in the same states as the true one. `marks` stand in for
    the alarms.
    """
    periods, times = run.periods, run.timeline.times
    alarms = times[run.alarm] if marks is None else marks
    chances = []
    for seizure in periods.targets:
        stretch, true_start = times[periods.stretch_rows(seizure)], periods.preictal(seizure).start
        earlier = stretch[(stretch >= stretch[:1] + periods.sop) & (stretch < true_start)]
        starts = np.append(earlier, true_start)
        if states is not None:
            ends = states.take(np.searchsorted(times, [starts, starts + periods.sop]), mode="clip")
            starts = starts[(ends == ends[:, -1:]).all(axis=0)]
        hit = np.searchsorted(alarms, starts + periods.sop, "right") > np.searchsorted(alarms, starts)
        chances.append(float(hit.mean()))
    return chances


def tail_probability(chances: Sequence[float], hits: int) -> float:
    """The exact probability of at least `hits` successes in independent tries with these chances."""
    if hits == 0:
        return 1.0
    distribution = np.ones(1)
    for chance in chances:
        distribution = np.convolve(distribution, [1 - chance, chance])
    return min(float(distribution[hits:].sum()), 1.0)


def is_above_chance(p_value: float | None, p_value_rising: float | None) -> bool:
    """Both tests must agree: the one for a steady alarm rate and the one that allows for a rise."""
    return p_value is not None and p_value_rising is not None and max(p_value, p_value_rising) < SIGNIFICANCE
