"""The causal high-pass and mains notch."""

from functools import cache

import numpy as np
from scipy import signal

from pipeline.features.kernels import F64
from pipeline.settings import FeatureSettings

HIGH_PASS_ORDER = 4
NOTCH_WIDTH_HZ = 1.0


@cache
def design(rate: float, settings: FeatureSettings) -> F64:
    """Second-order sections: a Butterworth high-pass, then a notch at each mains harmonic."""
    sections = [signal.butter(HIGH_PASS_ORDER, settings.high_pass_hz, "highpass", fs=rate, output="sos")]
    harmonics = {float(hz) for mains in settings.mains_hz for hz in np.arange(mains, rate / 2 - 1, mains)}
    sections += [np.concatenate(signal.iirnotch(hz, hz / NOTCH_WIDTH_HZ, rate)) for hz in sorted(harmonics)]
    return np.vstack(sections)


class CausalFilter:
    """Filters one channel block after block, with the same result as all at once."""

    def __init__(self, rate: float, settings: FeatureSettings) -> None:
        self._sections = design(rate, settings)
        self._state: F64 | None = None

    def __call__(self, samples: F64) -> F64:
        if self._state is None:
            # As if the first value had always been there, so that a DC offset causes no transient.
            self._state = signal.sosfilt_zi(self._sections) * samples[0]
        filtered: F64
        filtered, self._state = signal.sosfilt(self._sections, samples, zi=self._state)
        return filtered
