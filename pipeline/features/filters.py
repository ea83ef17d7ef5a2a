"""The causal high-pass and mains notch.

It equals SciPy's `butter` and `iirnotch`, whose import alone takes as long as six hours of EEG. It runs
twice as fast as `sosfilt` by keeping six sections in registers, each with a numerator of the form 1, b, 1.
"""

import math
from functools import cache

import numpy as np
from numba import njit

from pipeline.features.kernels import F64
from pipeline.settings import FeatureSettings

HIGH_PASS_ORDER = 4
NOTCH_WIDTH_HZ = 1.0
_SECTIONS_AT_ONCE = 6
_PASS_THROUGH = (0.0, 0.0, 1.0)
_in_order = njit(cache=True, nogil=True, fastmath={"contract"})


@cache
def _design(rate: float, high_pass_hz: float, mains_hz: tuple[float, ...]) -> tuple[float, F64]:
    """The gain, and b, a1 and a2 of each section, in groups."""
    gain, rows = 1.0, []
    warped = math.tan(math.pi * high_pass_hz / rate)
    for pair in range(HIGH_PASS_ORDER // 2):  # Butterworth's poles, through the bilinear transform.
        damping = 2 * warped * math.cos(math.pi * (2 * pair + 1) / (2 * HIGH_PASS_ORDER))
        a0 = 1 + damping + warped**2
        gain /= a0
        rows.append((-2.0, 2 * (warped**2 - 1) / a0, (1 - damping + warped**2) / a0))
    passed = 1 / (1 + math.tan(math.pi * NOTCH_WIDTH_HZ / rate))
    for hz in sorted({float(hz) for mains in mains_hz for hz in np.arange(mains, rate / 2 - 1, mains)}):
        b = -2 * math.cos(2 * math.pi * hz / rate)
        gain *= passed
        rows.append((b, b * passed, 2 * passed - 1))
    rows += [_PASS_THROUGH] * (-len(rows) % _SECTIONS_AT_ONCE)
    return gain, np.reshape(rows, (-1, _SECTIONS_AT_ONCE, 3))


@_in_order
def _section(x: float, k: tuple[float, float, float], z: tuple[float, float]) -> tuple[float, tuple[float, float]]:
    y = x + z[0]
    return y, (k[0] * x + z[1] - k[1] * y, x - k[2] * y)


@_in_order
def _six_sections(x: F64, offset: float, gain: float, k: F64, z: F64, out: F64) -> None:
    k0, k1, k2 = (k[0, 0], k[0, 1], k[0, 2]), (k[1, 0], k[1, 1], k[1, 2]), (k[2, 0], k[2, 1], k[2, 2])
    k3, k4, k5 = (k[3, 0], k[3, 1], k[3, 2]), (k[4, 0], k[4, 1], k[4, 2]), (k[5, 0], k[5, 1], k[5, 2])
    z0, z1, z2 = (z[0, 0], z[0, 1]), (z[1, 0], z[1, 1]), (z[2, 0], z[2, 1])
    z3, z4, z5 = (z[3, 0], z[3, 1]), (z[4, 0], z[4, 1]), (z[5, 0], z[5, 1])
    for i in range(len(x)):
        y, z0 = _section(x[i] - offset, k0, z0)
        y, z1 = _section(y, k1, z1)
        # Behind a dead electrode the notches would decay to subnormal numbers, which are very slow.
        y, z2 = _section(y + 1e-100, k2, z2)
        y, z3 = _section(y, k3, z3)
        y, z4 = _section(y, k4, z4)
        y, z5 = _section(y, k5, z5)
        out[i] = y * gain
    for row, pair in enumerate((z0, z1, z2, z3, z4, z5)):
        z[row, 0], z[row, 1] = pair


class CausalFilter:
    """Filters one channel block after block, with the same result as all at once."""

    def __init__(self, rate: float, settings: FeatureSettings, state: list[float] | None = None) -> None:
        self._gain, self._groups = _design(rate, settings.high_pass_hz, settings.mains_hz)
        self._offset = state[0] if state else None
        self._memory = np.zeros((*self._groups.shape[:2], 2))
        if state:
            self._memory[:] = np.reshape(state[1:], self._memory.shape)

    @property
    def state(self) -> list[float]:
        """What a new filter needs to carry on from here."""
        return [] if self._offset is None else [self._offset, *self._memory.ravel().tolist()]

    def __call__(self, samples: F64) -> F64:
        if self._offset is None:
            # As if the first value had always been there, so that a DC offset causes no transient.
            self._offset = float(samples[0])
        out = np.empty_like(samples)
        _six_sections(samples, self._offset, self._gain, self._groups[0], self._memory[0], out)
        for group, memory in zip(self._groups[1:], self._memory[1:], strict=True):
            _six_sections(out, 0.0, 1.0, group, memory, out)
        return out
