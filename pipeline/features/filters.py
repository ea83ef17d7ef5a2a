"""`CausalFilter` is the high-pass and the mains notches, which use no later sample for an earlier one.

Its design equals SciPy's `butter` and `iirnotch`, whose import alone takes as long as six hours of EEG. It is a chain
of second-order sections, each (1 + b z⁻¹ + z⁻²) / (1 + a1 z⁻¹ + a2 z⁻²), with one gain for all. It runs twice as fast
as `sosfilt` by keeping six sections in registers.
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
"""This section changes nothing, and fills up the last group of six."""
_compiled_in_order = njit(cache=True, nogil=True, fastmath={"contract"})
"""Unlike the kernels, the filter is compiled without reordering its sums."""

Section = tuple[float, float, float]
Delays = tuple[float, float]


@cache
def _design(rate: float, high_pass_hz: float, mains_hz: tuple[float, ...]) -> tuple[float, F64]:
    """Return the filter's gain, and its sections' b, a1 and a2 in the shape (groups, 6, 3)."""
    gain = 1.0
    sections = []

    # The high-pass has Butterworth's poles, through the bilinear transform.
    warped = math.tan(math.pi * high_pass_hz / rate)
    for pair in range(HIGH_PASS_ORDER // 2):
        damping = 2 * warped * math.cos(math.pi * (2 * pair + 1) / (2 * HIGH_PASS_ORDER))
        a0 = 1 + damping + warped**2
        gain /= a0
        sections.append((-2.0, 2 * (warped**2 - 1) / a0, (1 - damping + warped**2) / a0))

    # Each mains frequency, and each of its harmonics under the Nyquist frequency, gets a notch.
    harmonics: set[float] = set()
    for mains in mains_hz:
        harmonics.update(map(float, np.arange(mains, rate / 2 - 1, mains)))
    notch_gain = 1 / (1 + math.tan(math.pi * NOTCH_WIDTH_HZ / rate))
    for hz in sorted(harmonics):
        b = -2 * math.cos(2 * math.pi * hz / rate)
        gain *= notch_gain
        sections.append((b, b * notch_gain, 2 * notch_gain - 1))

    sections += [_PASS_THROUGH] * (-len(sections) % _SECTIONS_AT_ONCE)
    return gain, np.reshape(sections, (-1, _SECTIONS_AT_ONCE, 3))


@_compiled_in_order
def _step(sample: float, section: Section, delays: Delays) -> tuple[float, Delays]:
    """Pass one sample through one section, in transposed direct form II. Return the output and the new delays."""
    b, a1, a2 = section
    output = sample + delays[0]
    return output, (b * sample + delays[1] - a1 * output, sample - a2 * output)


@_compiled_in_order
def _section(sections: F64, row: int) -> Section:
    return sections[row, 0], sections[row, 1], sections[row, 2]


@_compiled_in_order
def _delays(memory: F64, row: int) -> Delays:
    return memory[row, 0], memory[row, 1]


@_compiled_in_order
def _six_sections(samples: F64, offset: float, gain: float, sections: F64, memory: F64, out: F64) -> None:
    """Write `samples` less `offset`, filtered by six sections and times `gain`, to `out`. Update `memory`.

    Each section and its delays have variables of their own, rather than a place in an array, to stay in registers.
    """
    section0, delays0 = _section(sections, 0), _delays(memory, 0)
    section1, delays1 = _section(sections, 1), _delays(memory, 1)
    section2, delays2 = _section(sections, 2), _delays(memory, 2)
    section3, delays3 = _section(sections, 3), _delays(memory, 3)
    section4, delays4 = _section(sections, 4), _delays(memory, 4)
    section5, delays5 = _section(sections, 5), _delays(memory, 5)
    for i in range(len(samples)):
        value, delays0 = _step(samples[i] - offset, section0, delays0)
        value, delays1 = _step(value, section1, delays1)
        # Behind a dead electrode the notches would decay to subnormal numbers, which are very slow.
        value, delays2 = _step(value + 1e-100, section2, delays2)
        value, delays3 = _step(value, section3, delays3)
        value, delays4 = _step(value, section4, delays4)
        value, delays5 = _step(value, section5, delays5)
        out[i] = value * gain
    for row, delays in enumerate((delays0, delays1, delays2, delays3, delays4, delays5)):
        memory[row, 0], memory[row, 1] = delays


class CausalFilter:
    """This filter takes one channel block after block, with the same result as if it took all of it at once."""

    def __init__(self, rate: float, settings: FeatureSettings, state: list[float] | None = None) -> None:
        self._gain, self._groups = _design(rate, settings.high_pass_hz, settings.mains_hz)
        self._offset = state[0] if state else None
        self._memory = np.zeros((*self._groups.shape[:2], 2))
        if state:
            self._memory[:] = np.reshape(state[1:], self._memory.shape)

    @property
    def state(self) -> list[float]:
        """The state is what a new filter needs to carry on from here: the first sample, and each section's delays."""
        return [] if self._offset is None else [self._offset, *self._memory.ravel().tolist()]

    def __call__(self, samples: F64) -> F64:
        """Filter the channel's next samples, and return as many."""
        if self._offset is None:
            # As if the first value had always been there, so that a DC offset causes no transient.
            self._offset = float(samples[0])
        out = np.empty_like(samples)
        _six_sections(samples, self._offset, self._gain, self._groups[0], self._memory[0], out)
        for group, memory in zip(self._groups[1:], self._memory[1:], strict=True):
            _six_sections(out, 0.0, 1.0, group, memory, out)
        return out
