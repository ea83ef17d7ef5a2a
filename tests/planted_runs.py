"""Runs whose Firing Power has a known cause, or none."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from pipeline.alarms import firing_power, raise_alarms
from pipeline.clock import minutes
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.timeline import ASLEEP, AWAKE, History, Span
from tests.builders import at, timeline

DAYS = 6


def run_driven_by(cause, seed, memory_minutes=60):
    """Calls wander with the given memory, so alarms cluster. `cause` is None, or what pushes them up."""
    rng = np.random.default_rng(seed)
    onsets = (np.arange(1, 9) * 17 + rng.uniform(-5, 5, 8)).tolist()
    gaps = [(start, start + rng.uniform(0.05, 0.7)) for start in rng.uniform(0, DAYS * 24, 12)]
    line = timeline(DAYS * 24, onsets, window=60, gaps=gaps)
    edges = [0, *(24 * day + hour + rng.normal(0, 0.7) for day in range(DAYS) for hour in (3, 11)), DAYS * 24]
    vigilance = [Span(at(edges[n]), at(edges[n + 1]), (AWAKE, ASLEEP)[n % 2]) for n in range(len(edges) - 1)]
    events = [Span(at(hour), at(hour + 0.5), "Meal") for hour in np.sort(rng.uniform(0, DAYS * 24 - 1, 14))]
    line = replace(line, history=History(line.history.seizures, tuple(vigilance), tuple(events)))
    hours, keep = (line.times - at(0)) / minutes(60), np.exp(-1 / memory_minutes)

    def during(spans):
        return np.any([(line.times > start) & (line.times <= end) for start, end in spans], axis=0)

    push = {
        None: 0 * hours,
        "sleep": during((span.start, span.end) for span in vigilance if span.label == ASLEEP),
        "events": during((span.start, span.end + minutes(60)) for span in events),
        "circadian": (hours % 24 > 14) & (hours % 24 < 16),
        "drift": hours / hours[-1],
        "seizures": during((at(onset - 1), at(onset)) for onset in onsets),
    }[cause]
    wander = lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=len(hours)))
    drive = (0.4 if cause else 1) * wander + 3 * push + rng.normal(0, 0.5, len(hours))
    power, settings = firing_power(line, drive > (1.5 if cause else 1), 30), Settings()
    training = tuple(at(hour) for hour in (-50, -33, -15))
    return Run(line, settings, 30, power, raise_alarms(line, power, 30, settings), training)
