"""An estimate of sleep and wake from band powers, for patients without a hypnogram.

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
EPOCH_SECONDS = 30
SMOOTHING_MINUTES = 5
WEIGHTS = np.array([0.89, 2.80, 5.35])
"""Of the logarithms of delta, theta and alpha power over beta power."""
INTERCEPT = -8.38
RESTING_ALPHA_SHARE = 0.25


def epoch_cues(epochs: NDArray[np.int64], power: NDArray[np.floating]) -> pd.DataFrame:
    """The three log ratios and the alpha share of each epoch, as medians of the last five minutes.

    `power` has the shape (epochs, channels, bands), and `epochs` counts 30 s from any start.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios, share = np.log(power[..., :3] / power[..., 3:]), power[..., 2] / power.sum(axis=-1)
    cues = pd.DataFrame({band: pd.DataFrame(ratios[..., i]).median(axis=1) for i, band in enumerate(BANDS[:3])})
    cues["alpha_share"] = pd.DataFrame(share).T.quantile(0.9)  # The rhythm is at the back of the head only.
    cues.index = pd.to_timedelta(epochs * EPOCH_SECONDS, unit="s")
    cues = cues.replace([np.inf, -np.inf], np.nan)
    return cues.rolling(pd.Timedelta(minutes(SMOOTHING_MINUTES))).median().where(cues.notna())


def is_asleep(cues: pd.DataFrame) -> NDArray[np.bool_]:
    score = cues[list(BANDS[:3])].to_numpy() @ WEIGHTS + INTERCEPT
    return np.asarray((score > 0) & (cues["alpha_share"].to_numpy() < RESTING_ALPHA_SHARE))


def estimate(timeline: Timeline, power: NDArray[np.floating]) -> tuple[Span, ...]:
    """From band powers of the shape (windows, channels, bands). Gaps and flat EEG get no state."""
    window = seconds(timeline.window_seconds)
    epoch = (timeline.times - window - timeline.start) // seconds(EPOCH_SECONDS)
    firsts = np.flatnonzero(np.r_[True, (np.diff(epoch) > 0) | timeline.gap_follows()[:-1]])
    lasts = np.r_[firsts[1:], len(epoch)] - 1
    # Sums serve as well as means, since only ratios are used. A flat window adds nothing.
    cues = epoch_cues(epoch[firsts], np.add.reduceat(np.nan_to_num(power), firsts))
    state = np.where(cues.isna().any(axis=1), "", np.where(is_asleep(cues), ASLEEP, AWAKE))
    ends = np.flatnonzero(np.r_[(state[1:] != state[:-1]) | timeline.gap_follows()[lasts[:-1]], True])
    return tuple(
        Span(timeline.times[firsts[first]] - window, timeline.times[lasts[last]], str(state[last]))
        for first, last in zip(np.r_[0, ends[:-1] + 1], ends, strict=True)
        if state[last]
    )
