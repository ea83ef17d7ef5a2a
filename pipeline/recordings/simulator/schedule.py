"""When a simulated patient sleeps, has seizures and is disconnected, in seconds from the start."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pipeline.recordings.simulator.recipe import Recipe, Truth

EPOCH = 30
MINUTE, HOUR, DAY = 60, 3600, 86400
SLEEP_CYCLE = 90 * MINUTE


class Stage(IntEnum):
    AWAKE = 0
    LIGHT = 1
    DEEP = 2
    REM = 3


@dataclass(frozen=True, eq=False)
class Schedule:
    seconds: int
    stages: NDArray[np.int8]
    """The `Stage` of each 30 s epoch."""
    seizures: list[tuple[int, int]]
    recorded: list[tuple[int, int]]


def make_schedule(recipe: Recipe) -> Schedule:
    sleep_rng, seizure_rng, gap_rng = np.random.default_rng([recipe.seed, 0]).spawn(3)
    apart = recipe.hours_apart * HOUR
    start = datetime.fromisoformat(recipe.start)
    clock = start.hour * HOUR + start.minute * MINUTE + start.second
    sleeps = _sleeps(sleep_rng, clock, days=int(recipe.seizures * (1.5 * apart + 2 * DAY) / DAY) + 2)

    onsets: list[int] = []
    for _ in range(recipe.seizures):
        earliest = (onsets[-1] if onsets else 0) + apart
        if recipe.truth == Truth.WAKING:
            waking = next(end for _, end in sleeps if end >= earliest - 10 * MINUTE)
            onsets.append(waking + int(seizure_rng.integers(10 * MINUTE, 20 * MINUTE)))
        else:
            onsets.append(int(earliest + seizure_rng.uniform(0, apart / 2)))
    seizures = [(onset, onset + int(seizure_rng.integers(40, 120))) for onset in onsets]
    total = (onsets[-1] // HOUR + 2) * HOUR
    return Schedule(total, _stages(sleeps, total), seizures, _recorded(gap_rng, onsets, total))


def _sleeps(rng: np.random.Generator, clock: int, days: int) -> list[tuple[int, int]]:
    """A night's sleep and an afternoon nap for each day."""
    sleeps = []
    for day in range(-1, days):
        for falls, wakes in ((14.25, 15.75), (23.0, 31.0)):
            start, end = np.array([falls, wakes]) * HOUR + rng.uniform(-30, 30, 2) * MINUTE + day * DAY - clock
            if end > 0:
                sleeps.append((max(int(start), 0) // EPOCH * EPOCH, int(end) // EPOCH * EPOCH))
    return sleeps


def _stages(sleeps: list[tuple[int, int]], total: int) -> NDArray[np.int8]:
    """Cycles of light, deep and REM sleep. Deep sleep wanes over the night, and REM grows."""
    stages = np.full(total // EPOCH, Stage.AWAKE, dtype=np.int8)
    for start, end in sleeps:
        asleep = stages[start // EPOCH : end // EPOCH]
        cycle, within = np.divmod(np.arange(len(asleep)) * EPOCH / SLEEP_CYCLE, 1)
        asleep[:] = Stage.LIGHT
        asleep[(within > 0.2) & (within < 0.7 - 0.11 * cycle)] = Stage.DEEP
        asleep[within > 0.9 - 0.05 * cycle] = Stage.REM
    return stages


def _recorded(rng: np.random.Generator, onsets: list[int], total: int) -> list[tuple[int, int]]:
    """One gap of 5 to 40 minutes in each half day, unless it would hide a seizure or its approach."""
    edges = [0]
    for half_day in range(0, total, DAY // 2):
        for _ in range(20):
            start = half_day + int(rng.integers(60, 660)) * MINUTE
            end = start + int(rng.integers(5, 41)) * MINUTE
            if end < total and not any(start - 5 * MINUTE < onset < end + 80 * MINUTE for onset in onsets):
                edges += [start, end]
                break
    return list(zip(edges[::2], [*edges[1::2], total], strict=True))
