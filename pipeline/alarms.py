"""From a model's decisions on windows to Firing Power and alarms."""

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import minutes
from pipeline.settings import Settings
from pipeline.timeline import Timeline


def firing_power(timeline: Timeline, positive: NDArray[np.bool_], sop_minutes: float) -> NDArray[np.float64]:
    """The positive share of the windows that fit in (t − SOP, t], for each column. A missing window is negative."""
    running = np.insert(np.cumsum(positive, axis=0), 0, 0, axis=0)
    first = np.searchsorted(timeline.times, timeline.times - minutes(sop_minutes), "right")
    return np.minimum((running[1:] - running[first]) / (sop_minutes * 60 / timeline.window_seconds), 1.0)


def raise_alarms(
    timeline: Timeline, power: NDArray[np.float64], sop_minutes: float, settings: Settings
) -> NDArray[np.bool_]:
    """Mark each window above the threshold that comes more than SOP + SPH after the last alarm."""
    high = np.flatnonzero(power > settings.threshold)
    times = timeline.times[high]
    refractory = minutes(sop_minutes + settings.sph_minutes)
    alarm = np.zeros(len(power), dtype=bool)
    position = 0
    while position < len(high):
        alarm[high[position]] = True
        position = int(np.searchsorted(times, times[position] + refractory, "right"))
    return alarm
