"""Flags for windows whose signal is doubtful. They only inform: no window is repaired or dropped.

Each flag looks at its own window alone, with fixed limits, so it is as causal as the features.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.features.catalogue import BANDS, catalogue
from pipeline.features.flags import Flag
from pipeline.features.kernels import F32, F64, compiled

CLIPPED_RANGE_MICROVOLTS = 100
CLIPPED_SECONDS = 0.02
MUSCLE_MICROVOLTS_SQUARED_PER_HZ = 0.15
MUSCLE_SLOPE = 0.7
MOVEMENT_MICROVOLTS = 400

_COLUMN = {feature.name: column for column, feature in enumerate(catalogue())}
_FLAT, _CLIPPED = int(Flag.FLAT), int(Flag.CLIPPED)


@compiled
def _sortable(bits: int) -> int:
    """Maps a float's bits to an integer in the same order, and back. Integer extremes vectorise."""
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


@compiled
def _flat_or_clipped(raw: F64, plateau: int, flags: NDArray[np.uint8]) -> None:
    for w in range(len(raw)):
        x = raw[w]
        bits = x.view(np.int64)
        lowest = highest = _sortable(bits[0])
        for i in range(len(bits)):
            lowest, highest = min(lowest, _sortable(bits[i])), max(highest, _sortable(bits[i]))
        low, high = np.int64(_sortable(lowest)).view(np.float64), np.int64(_sortable(highest)).view(np.float64)
        if low == high:
            flags[w] = _FLAT
        elif high - low >= CLIPPED_RANGE_MICROVOLTS:
            extremes = 0
            for i in range(len(x)):
                extremes += (x[i] == low) | (x[i] == high)
            run = 0
            for i in range(1, len(x) if extremes >= plateau else 0):
                run = run + 1 if x[i] == x[i - 1] and (x[i] == low or x[i] == high) else 0
                if run + 1 >= plateau:
                    flags[w] = _CLIPPED


def window_flags(raw: F64, features: F32, rate: float) -> NDArray[np.uint8]:
    """The `Flag` bits of each window, from its unfiltered samples and its features."""
    flags = np.zeros(len(raw), dtype=np.uint8)
    _flat_or_clipped(np.ascontiguousarray(raw), max(3, round(CLIPPED_SECONDS * rate)), flags)
    live = flags != _FLAT

    def column(name: str) -> F32:
        return features[:, _COLUMN[name]]

    # Brain activity fades quickly above the beta band. Muscle keeps the spectrum level.
    fast = {band: hz for band, hz in BANDS.items() if band.startswith("gamma") and hz[1] <= rate / 2}
    if fast:
        low, high = BANDS["beta"]
        width = sum(top - bottom for bottom, top in fast.values())
        centre = sum(top**2 - bottom**2 for bottom, top in fast.values()) / 2 / width
        density = sum(column(f"power_{band}") for band in fast) / width
        fading = column("power_beta") / (high - low) * ((low + high) / 2 / centre) ** MUSCLE_SLOPE
        flags[live & (density > np.maximum(fading, MUSCLE_MICROVOLTS_SQUARED_PER_HZ))] |= np.uint8(Flag.MUSCLE)

    large = column("mean_amplitude") >= MOVEMENT_MICROVOLTS * column("normalised_amplitude")
    slow = np.nansum(features[:, [_COLUMN[f"relative_{band}"] for band in list(BANDS)[1:]]], axis=1) < 0.5
    swings = column("activity") > (MOVEMENT_MICROVOLTS / 10) ** 2  # Not a mere offset, when unfiltered.
    flags[live & large & slow & swings] |= np.uint8(Flag.MOVEMENT)
    return flags
