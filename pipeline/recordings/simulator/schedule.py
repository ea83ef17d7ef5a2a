"""A `Schedule` says when a simulated patient sleeps, has seizures and is recorded, in seconds from the start.

The order of the random draws decides every simulated patient, stored ones included, so it must not change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pipeline.recordings.simulator.recipe import Recipe, Truth

Interval = tuple[int, int]
"""A start and an end, in seconds from the start of the simulation."""

# These durations are in seconds.
EPOCH = 30
MINUTE = 60
HOUR = 3600
DAY = 86400
SLEEP_CYCLE = 90 * MINUTE

# The hours after midnight at which a sleep usually begins and ends. Hour 31 is 07:00 on the next day.
_NAP_HOURS = (14.25, 15.75)
_NIGHT_HOURS = (23.0, 31.0)
_SLEEP_JITTER_MINUTES = 30
_SEIZURE_SECONDS = (40, 120)
_WAKING_TO_ONSET = (10 * MINUTE, 20 * MINUTE)
_GAP_ATTEMPTS = 20
_RECORDED_BEFORE_ONSET = 80 * MINUTE
_RECORDED_AFTER_ONSET = 5 * MINUTE


class Stream(IntEnum):
    """The independent random streams that are drawn from a recipe's seed, one for each part of a simulation."""

    SCHEDULE = 0
    ARTEFACTS = 1
    DRIFT = 2
    BACKGROUND = 3


class Stage(IntEnum):
    """The stage of sleep in one epoch."""

    AWAKE = 0
    LIGHT = 1
    DEEP = 2
    REM = 3


@dataclass(frozen=True, eq=False)
class Schedule:
    """What happens when in a simulation."""

    seconds: int
    """The length of the simulation, gaps included."""
    stages: NDArray[np.int8]
    """The `Stage` of each 30 s epoch."""
    seizures: list[Interval]
    recorded: list[Interval]
    """The stretches between the gaps in the recording."""


def make_schedule(recipe: Recipe) -> Schedule:
    """Draw a recipe's sleep, seizures and gaps. The simulation ends one to two hours after the last onset."""
    sleep_rng, seizure_rng, gap_rng = np.random.default_rng([recipe.seed, Stream.SCHEDULE]).spawn(3)
    sleeps = _draw_sleeps(sleep_rng, recipe)
    onsets = _draw_onsets(seizure_rng, recipe, sleeps)
    seizures = [(onset, onset + int(seizure_rng.integers(*_SEIZURE_SECONDS))) for onset in onsets]
    total_seconds = (onsets[-1] // HOUR + 2) * HOUR
    gaps = _draw_gaps(gap_rng, onsets, total_seconds)
    return Schedule(total_seconds, _sleep_stages(sleeps, total_seconds), seizures, _between(gaps, total_seconds))


def _draw_sleeps(rng: np.random.Generator, recipe: Recipe) -> list[Interval]:
    """Return an afternoon nap and a night's sleep, in whole epochs, for more days than the simulation can last."""
    start = datetime.fromisoformat(recipe.start)
    start_after_midnight = start.hour * HOUR + start.minute * MINUTE + start.second
    longest_between_seizures = 1.5 * (recipe.hours_apart * HOUR) + 2 * DAY
    days = int(recipe.seizures * longest_between_seizures / DAY) + 2

    sleeps = []
    for day in range(-1, days):  # The night before may still be going on at the start.
        for usual_hours in (_NAP_HOURS, _NIGHT_HOURS):
            jitter = rng.uniform(-_SLEEP_JITTER_MINUTES, _SLEEP_JITTER_MINUTES, 2) * MINUTE
            falls_asleep, wakes = np.array(usual_hours) * HOUR + jitter + day * DAY - start_after_midnight
            if wakes > 0:
                sleeps.append((_epoch_start(max(falls_asleep, 0)), _epoch_start(wakes)))
    return sleeps


def _epoch_start(second: float) -> int:
    return int(second) // EPOCH * EPOCH


def _draw_onsets(rng: np.random.Generator, recipe: Recipe, sleeps: Sequence[Interval]) -> list[int]:
    """Return onsets at least `hours_apart` from each other: soon after waking if that is the truth, else at random."""
    least_interval = recipe.hours_apart * HOUR
    shortest_delay, longest_delay = _WAKING_TO_ONSET
    onsets = []
    onset = 0
    for _ in range(recipe.seizures):
        earliest = onset + least_interval
        if recipe.truth == Truth.WAKING:
            waking = next(end for _, end in sleeps if end >= earliest - shortest_delay)
            onset = waking + int(rng.integers(shortest_delay, longest_delay))
        else:
            onset = int(earliest + rng.uniform(0, least_interval / 2))
        onsets.append(onset)
    return onsets


def _sleep_stages(sleeps: Sequence[Interval], total_seconds: int) -> NDArray[np.int8]:
    """Return each epoch's stage, in cycles of light, deep and REM sleep. Deep sleep wanes overnight, and REM grows."""
    stages = np.full(total_seconds // EPOCH, Stage.AWAKE, dtype=np.int8)
    for start, end in sleeps:
        asleep = stages[start // EPOCH : end // EPOCH]  # This is a view, so writing to it fills `stages`.
        cycle_number, share_of_cycle = np.divmod(np.arange(len(asleep)) * EPOCH / SLEEP_CYCLE, 1)
        deep_from = 0.2
        deep_until = 0.7 - 0.11 * cycle_number
        rem_from = 0.9 - 0.05 * cycle_number
        asleep[:] = Stage.LIGHT
        asleep[(share_of_cycle > deep_from) & (share_of_cycle < deep_until)] = Stage.DEEP
        asleep[share_of_cycle > rem_from] = Stage.REM
    return stages


def _draw_gaps(rng: np.random.Generator, onsets: Sequence[int], total_seconds: int) -> list[Interval]:
    """Return one gap of 5 to 40 minutes in each half day, unless every attempt would hide a seizure or its approach."""
    gaps = []
    for half_day in range(0, total_seconds, DAY // 2):
        for _ in range(_GAP_ATTEMPTS):
            start = half_day + int(rng.integers(60, 11 * 60)) * MINUTE
            end = start + int(rng.integers(5, 41)) * MINUTE
            near_onset = any(start - _RECORDED_AFTER_ONSET < onset < end + _RECORDED_BEFORE_ONSET for onset in onsets)
            if end < total_seconds and not near_onset:
                gaps.append((start, end))
                break
    return gaps


def _between(gaps: Sequence[Interval], total_seconds: int) -> list[Interval]:
    """Return the stretches of the simulation that `gaps` leave."""
    starts = [0] + [end for _, end in gaps]
    ends = [start for start, _ in gaps] + [total_seconds]
    return list(zip(starts, ends, strict=True))
