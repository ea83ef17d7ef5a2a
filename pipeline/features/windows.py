"""This module computes the features of one channel's windows, by feeding the compiled kernels in batches."""

import math
from functools import cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from pipeline.features import kernels
from pipeline.features.catalogue import BANDS, catalogue
from pipeline.features.kernels import F32, F64

EDGE_BAND = (0.0, 40.0)
"""The spectral edge is found within these frequencies, in Hz."""
_SAMPLES_AT_ONCE = 2**17  # Small enough for a batch and its spectra to stay in the CPU's cache.
# The FFT may round a row differently in a full SIMD group than in a leftover one. It only ever gets
# full groups, so that a window's features do not depend on how many came with it.
_SIMD_ROWS = 16


@cache
def _periodogram_plan(samples: int, rate: float) -> tuple[F32, F32, F32, NDArray[np.int64]]:
    """Return what a periodogram needs: the Hann taper, each bin's scale and frequency, and each band's bins."""
    taper = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(samples) / samples)
    hz = np.round(np.fft.rfftfreq(samples, 1 / rate), 9)
    # Each bin also stands for its negative frequency, except those at 0 Hz and at the Nyquist frequency.
    scale = np.full(len(hz), 2 / (samples * np.sum(taper**2)))
    scale[0] /= 2
    if samples % 2 == 0:
        scale[-1] /= 2
    edges = np.searchsorted(hz, [*BANDS.values(), EDGE_BAND]).astype(np.int64)
    return taper.astype(np.float32), scale.astype(np.float32), hz.astype(np.float32), edges


def window_features(windows: F64, rate: float, wavelet_levels: int = 5) -> F32:
    """Compute the features of one channel's windows.

    Args:
        windows: EEG in µV, of the shape (windows, samples).
        rate: The sampling rate in Hz.
        wavelet_levels: The number of octaves in the wavelet transform.

    Returns:
        An array of the shape (windows, features), in the order of `catalogue(wavelet_levels)`. A feature that is
        undefined, or whose band is above the Nyquist frequency, is NaN.
    """
    windows = np.ascontiguousarray(windows, dtype=np.float64)
    count, samples = windows.shape
    features = catalogue(wavelet_levels)
    taper, scale, hz, edges = _periodogram_plan(samples, rate)
    out = np.empty((count, len(features)), dtype=np.float32)
    batch = max(_SIMD_ROWS, _SAMPLES_AT_ONCE // samples // _SIMD_ROWS * _SIMD_ROWS)
    tapered = np.zeros((batch, samples), dtype=np.float32)
    for first in range(0, count, batch):
        rows = out[first : first + batch]
        kernels.waveform_features(windows[first : first + batch], float(rate), taper, tapered, rows)
        rows_in_full_groups = math.ceil(len(rows) / _SIMD_ROWS) * _SIMD_ROWS
        spectra = scipy.fft.rfft(tapered[:rows_in_full_groups])
        kernels.spectral_features(spectra[: len(rows)].view(np.float32), scale, hz, edges, rows)
    out[np.isinf(out)] = np.nan
    out[:, _unavailable(rate, wavelet_levels)] = np.nan
    return out


@cache
def _unavailable(rate: float, wavelet_levels: int) -> list[int]:
    """Return the positions of the features that a signal sampled at `rate` Hz cannot give."""
    return [column for column, feature in enumerate(catalogue(wavelet_levels)) if not feature.available_at(rate)]
