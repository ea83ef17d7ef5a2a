"""This module turns a model's decisions on windows into Firing Power and alarms."""

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import minutes
from pipeline.settings import Settings
from pipeline.timeline import Timeline


def firing_power(timeline: Timeline, positive: NDArray[np.bool_], sop_minutes: float) -> NDArray[np.float64]:
    """Return the Firing Power at each window: the share of the last SOP that was called preictal.

    The share is of all the windows that fit in (t − SOP, t], so an unrecorded window counts as negative.

    Args:
        timeline: The recorded windows.
        positive: Whether each window was called preictal, of the shape (windows,) or (windows, models).
        sop_minutes: The seizure occurrence period (SOP), which is how far back the share reaches.

    Returns:
        Values from 0 to 1, in the shape of `positive`.
    """
    positives_before = np.insert(np.cumsum(positive, axis=0), 0, 0, axis=0)
    first_row = np.searchsorted(timeline.times, timeline.times - minutes(sop_minutes), "right")
    positives_in_period: NDArray[np.int64] = positives_before[1:] - positives_before[first_row]
    windows_in_period = sop_minutes * 60 / timeline.window_seconds
    return np.minimum(positives_in_period / windows_in_period, 1.0)


def raise_alarms(
    timeline: Timeline, power: NDArray[np.float64], sop_minutes: float, settings: Settings
) -> NDArray[np.bool_]:
    """Return whether each window raises an alarm.

    A window does if its Firing Power, `power`, is above the settings' threshold and the refractory period of the
    last alarm is over. That period is the seizure occurrence period (SOP) plus the prediction horizon (SPH).
    """
    high_rows = np.flatnonzero(power > settings.threshold)
    times = timeline.times[high_rows]
    refractory = minutes(sop_minutes + settings.sph_minutes)
    alarm = np.zeros(len(power), dtype=bool)
    position = 0
    while position < len(high_rows):
        alarm[high_rows[position]] = True
        position = int(np.searchsorted(times, times[position] + refractory, "right"))
    return alarm
