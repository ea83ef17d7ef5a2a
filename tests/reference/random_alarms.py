"""Patients whose alarms know nothing about their seizures."""

import numpy as np

from pipeline.alarms import raise_alarms
from pipeline.clock import minutes, to_time
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.timeline import History, Seizure, Timeline

SHAPES = {
    "steady": np.ones_like,
    "linear": lambda days: days,
    "quadratic": np.square,
    "exponential": lambda days: np.exp(3 * days),
}


def random_run(rng, per_hour, shape="steady", preictal_per_hour=0):
    """One to five seizures 5 to 24 h apart. The rate follows `shape` of the time since the last one."""
    onsets = np.cumsum(rng.integers(5 * 30, 24 * 30, rng.integers(1, 6))) * 2
    minute = np.arange(2, onsets[-1] - 9, 2)
    following = np.searchsorted(onsets, minute)
    rate = SHAPES[shape]((minute - np.r_[0, onsets][following]) / 1440)
    rate = rate / rate.mean() * per_hour + preictal_per_hour * (onsets[following] - minute <= 50)
    start = to_time("2000-01-01")
    history = History(tuple(Seizure(start + minutes(int(onset))) for onset in onsets))
    timeline = Timeline(start + minute * minutes(1), 120, history)
    power = (rng.random(len(minute)) < rate / 30).astype(float)
    return Run(timeline, Settings(), 40, power, raise_alarms(timeline, power, 40, Settings()))
