"""This module estimates sleep and wake from band powers, for patients without a hypnogram.

A logistic model on three band ratios was fitted to the first half of one Sleep-EDF recording (Kemp
et al. 2000). That subject was up and about when awake, so a second rule covers resting with closed
eyes: a strong alpha rhythm means awake. Ratios do not depend on the gain of the montage.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.clock import minutes, seconds
from pipeline.timeline import ASLEEP, AWAKE, Span, Timeline

BANDS = ("delta", "theta", "alpha", "beta")
_SLOW_BANDS = list(BANDS[:3])
EPOCH_SECONDS = 30
SMOOTHING_MINUTES = 5
WEIGHTS = np.array([0.89, 2.80, 5.35])
"""The logistic model's weights on the logarithms of delta, theta and alpha power over beta power."""
INTERCEPT = -8.38
RESTING_ALPHA_SHARE = 0.25


def epoch_cues(epochs: NDArray[np.int64], power: NDArray[np.floating]) -> pd.DataFrame:
    """Compute the cues to sleep in each epoch, as medians over the last five minutes.

    Args:
        epochs: The number of each epoch, in steps of 30 s from any start.
        power: The power in each of `BANDS`, of the shape (epochs, channels, bands).

    Returns:
        One row an epoch. `delta`, `theta` and `alpha` are the logarithms of that band's power over beta power, and
        `alpha_share` is alpha's share of the power. A cue that cannot be computed is NaN.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        log_ratios = np.log(power[..., :3] / power[..., 3:])
        alpha_share = power[..., BANDS.index("alpha")] / power.sum(axis=-1)
    cues = pd.DataFrame()
    for position, band in enumerate(_SLOW_BANDS):
        cues[band] = pd.DataFrame(log_ratios[..., position]).median(axis=1)
    cues["alpha_share"] = pd.DataFrame(alpha_share).T.quantile(0.9)  # The rhythm is at the back of the head only.
    cues.index = pd.to_timedelta(epochs * EPOCH_SECONDS, unit="s")
    cues = cues.replace([np.inf, -np.inf], np.nan)
    smoothed = cues.rolling(pd.Timedelta(minutes(SMOOTHING_MINUTES))).median()
    return smoothed.where(cues.notna())


def is_asleep(cues: pd.DataFrame) -> NDArray[np.bool_]:
    """Return whether the patient is asleep in each epoch of `epoch_cues`."""
    log_odds = cues[_SLOW_BANDS].to_numpy() @ WEIGHTS + INTERCEPT
    weak_alpha = cues["alpha_share"].to_numpy() < RESTING_ALPHA_SHARE
    return np.asarray((log_odds > 0) & weak_alpha)


def estimate(timeline: Timeline, power: NDArray[np.floating]) -> tuple[Span, ...]:
    """Estimate when the patient was asleep and when awake.

    Args:
        timeline: The recorded windows.
        power: The power in each of `BANDS`, of the shape (windows, channels, bands).

    Returns:
        Spans labelled `ASLEEP` or `AWAKE`, in time order. Gaps and flat EEG are in no span.
    """
    window = seconds(timeline.window_seconds)
    gap_follows = timeline.gap_follows()
    epoch_of_window = (timeline.times - window - timeline.start) // seconds(EPOCH_SECONDS)
    first_rows, last_rows = _stretches((np.diff(epoch_of_window) > 0) | gap_follows[:-1])
    # Sums serve as well as means, since only ratios are used. A flat window adds nothing.
    epoch_power = np.add.reduceat(np.nan_to_num(power), first_rows)
    cues = epoch_cues(epoch_of_window[first_rows], epoch_power)
    states = np.where(is_asleep(cues), ASLEEP, AWAKE)
    states[cues.isna().any(axis=1).to_numpy()] = ""

    first_epochs, last_epochs = _stretches((states[1:] != states[:-1]) | gap_follows[last_rows[:-1]])
    spans = []
    for first, last in zip(first_epochs, last_epochs, strict=True):
        if states[last]:
            start = timeline.times[first_rows[first]] - window
            end = timeline.times[last_rows[last]]
            spans.append(Span(start, end, str(states[last])))
    return tuple(spans)


def _stretches(breaks: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the first and the last position of each stretch, given whether one ends between each two positions."""
    return np.flatnonzero(np.r_[True, breaks]), np.flatnonzero(np.r_[breaks, True])
