"""This module flags windows whose signal is doubtful. Flags only inform: no window is repaired or dropped.

Each flag looks at its own window alone, with fixed limits, so it is as causal as the features.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.features.catalogue import BANDS, catalogue
from pipeline.features.flags import Flag
from pipeline.features.kernels import F32, F64, compiled

CLIPPED_RANGE_MICROVOLTS = 100
CLIPPED_SECONDS = 0.02
"""A window is clipped if it spans at least that range, and stays at its lowest or highest value for this long."""
MUSCLE_MICROVOLTS_SQUARED_PER_HZ = 0.15
MUSCLE_SLOPE = 0.7
"""Muscle has at least that density in the gamma bands, and falls from beta more slowly than 1 / f to this power."""
MOVEMENT_MICROVOLTS = 400
"""Movement is a slow swing that reaches this amplitude."""

_COLUMN = {feature.name: column for column, feature in enumerate(catalogue())}
_FLAT = int(Flag.FLAT)
_CLIPPED = int(Flag.CLIPPED)


@compiled
def _sortable(bits: int) -> int:
    """Map a float's bits to an integer that sorts as the float does, or back. Integer extremes vectorise."""
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


@compiled
def _extremes(window: F64) -> tuple[np.float64, np.float64]:
    """Return a window's lowest and its highest sample."""
    bits = window.view(np.int64)
    lowest = highest = _sortable(bits[0])
    for i in range(len(bits)):
        lowest = min(lowest, _sortable(bits[i]))
        highest = max(highest, _sortable(bits[i]))
    return np.int64(_sortable(lowest)).view(np.float64), np.int64(_sortable(highest)).view(np.float64)


@compiled
def _has_plateau(window: F64, low: np.float64, high: np.float64, plateau: int) -> bool:
    """Return whether `plateau` samples in a row all equal `low`, or all equal `high`."""
    # Counting vectorises, and rules out nearly every window before the slower search.
    at_extremes = 0
    for i in range(len(window)):
        at_extremes += (window[i] == low) | (window[i] == high)
    if at_extremes < plateau:
        return False
    length = 1
    for i in range(1, len(window)):
        if window[i] == window[i - 1] and (window[i] == low or window[i] == high):
            length += 1
        else:
            length = 1
        if length >= plateau:
            return True
    return False


@compiled
def _flat_or_clipped(raw: F64, plateau: int, flags: NDArray[np.uint8]) -> None:
    """Flag each window that is flat, or that stays at one of its extremes for `plateau` samples in a row."""
    for row in range(len(raw)):
        window = raw[row]
        low, high = _extremes(window)
        if low == high:
            flags[row] = _FLAT
        elif high - low >= CLIPPED_RANGE_MICROVOLTS and _has_plateau(window, low, high, plateau):
            flags[row] = _CLIPPED


def window_flags(raw: F64, features: F32, rate: float) -> NDArray[np.uint8]:
    """Return the `Flag` bits of each of a channel's windows. A flat window has no other flag.

    Args:
        raw: The unfiltered samples in µV, of the shape (windows, samples).
        features: The windows' features, as `window_features` returns them.
        rate: The sampling rate in Hz.
    """
    flags = np.zeros(len(raw), dtype=np.uint8)
    plateau = max(3, round(CLIPPED_SECONDS * rate))
    _flat_or_clipped(np.ascontiguousarray(raw), plateau, flags)
    live = flags != _FLAT
    flags[live & _has_muscle(features, rate)] |= np.uint8(Flag.MUSCLE)
    flags[live & _has_movement(features)] |= np.uint8(Flag.MOVEMENT)
    return flags


def _has_muscle(features: F32, rate: float) -> NDArray[np.bool_]:
    """Return whether each window's spectrum stays level above the beta band, where brain activity fades quickly."""
    gamma_bands = {band: hz for band, hz in BANDS.items() if band.startswith("gamma") and hz[1] <= rate / 2}
    if not gamma_bands:
        return np.zeros(len(features), dtype=bool)
    gamma_width = sum(high - low for low, high in gamma_bands.values())
    gamma_centre = sum(high**2 - low**2 for low, high in gamma_bands.values()) / 2 / gamma_width
    gamma_density = sum(features[:, _COLUMN[f"power_{band}"]] for band in gamma_bands) / gamma_width

    beta_low, beta_high = BANDS["beta"]
    beta_centre = (beta_low + beta_high) / 2
    beta_density = features[:, _COLUMN["power_beta"]] / (beta_high - beta_low)
    most_from_brain = beta_density * (beta_centre / gamma_centre) ** MUSCLE_SLOPE
    return np.asarray(gamma_density > np.maximum(most_from_brain, MUSCLE_MICROVOLTS_SQUARED_PER_HZ))


def _has_movement(features: F32) -> NDArray[np.bool_]:
    """Return whether each window has a large swing, with most of its power under the theta band."""
    # The mean amplitude over the normalised amplitude is the largest amplitude.
    mean_amplitude = features[:, _COLUMN["mean_amplitude"]]
    large = mean_amplitude >= MOVEMENT_MICROVOLTS * features[:, _COLUMN["normalised_amplitude"]]
    faster_than_delta = [_COLUMN[f"relative_{band}"] for band in BANDS if band != "delta"]
    slow = np.nansum(features[:, faster_than_delta], axis=1) < 0.5
    swings = features[:, _COLUMN["activity"]] > (MOVEMENT_MICROVOLTS / 10) ** 2  # An unfiltered offset is no swing.
    return np.asarray(large & slow & swings)
