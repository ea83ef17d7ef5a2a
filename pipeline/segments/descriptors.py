"""This module describes a signal by many quick numbers, for the `best` model. No signal affects another's numbers."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import joblib
import numpy as np
import scipy.fft
from numpy.typing import NDArray
from scipy.signal.windows import dpss

from pipeline.features.kernels import F32, F64, compiled

FILTERS = 60
TAPS = 9
ORDER = 20
"""The order of the autoregressive model."""
SPECTRUM_BINS = 90
LAGS = (1, 2, 4, 8, 16)
QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
_RESIDUAL_ORDERS = (2, 8, ORDER)
_ERROR_ORDERS = np.array([1, 2, 3, 5, 9, ORDER])
_SAMPLES_AT_ONCE = 2**16
_TINY = 1e-6


def describe(signals: F32) -> F32:
    """Describe signals of the shape (segments, channels, samples). Return one row a segment, channel after channel."""
    traces = signals.reshape(-1, signals.shape[2])
    step = max(_SAMPLES_AT_ONCE // traces.shape[1], 1)
    batches = (traces[first : first + step] for first in range(0, len(traces), step))
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        descriptors = np.vstack(list(pool.map(_describe, batches)))
    return np.nan_to_num(descriptors, posinf=0, neginf=0).reshape(len(signals), -1)


def _describe(traces: F32) -> F32:
    """Return the descriptors of each trace, given an array of the shape (traces, samples)."""
    mean = traces.mean(axis=1, keepdims=True)
    centred = np.ascontiguousarray(traces - mean)
    reflections, log_errors, coefficients, residuals = burg(centred.astype(np.float64))
    views = [centred, *residuals.astype(np.float32), *_differences(centred)]
    parts = [
        mean,
        _log_spectrum(centred),
        reflections,
        log_errors[:, _ERROR_ORDERS - 1],
        coefficients,
        _autoregressive_log_spectrum(coefficients, log_errors[:, -1:]),
        *map(distribution, views),
        _filter_responses(centred, *_random_filters(seed=0)),
        _filter_responses(np.diff(centred), *_random_filters(seed=1)),
    ]
    return np.hstack(parts, dtype=np.float32)


def _log_spectrum(centred: F32) -> F32:
    """Return the logarithm of the multitaper spectrum, summed into at most `SPECTRUM_BINS` equal bins."""
    tapered = centred[:, None] * _tapers(centred.shape[1])
    power = (np.abs(scipy.fft.rfft(tapered)) ** 2).mean(axis=1)
    bin_starts = np.unique(np.linspace(0, power.shape[1], SPECTRUM_BINS, endpoint=False).astype(int))
    power_in_bin = np.add.reduceat(power, bin_starts, axis=1)
    return np.log(power_in_bin + _TINY)


@cache
def _tapers(samples: int) -> F32:
    return np.asarray(dpss(samples, NW=3, Kmax=3), dtype=np.float32)


def _autoregressive_log_spectrum(coefficients: F64, log_error: F64) -> F64:
    """Return the smooth log spectrum that the autoregressive model implies, at 33 frequencies."""
    whitening_filter = np.c_[np.ones(len(coefficients)), -coefficients]
    return log_error - np.log(np.abs(scipy.fft.rfft(whitening_filter, 64)) ** 2 + _TINY)


def _differences(centred: F32) -> list[F32]:
    """Return the first and the second difference at each of `LAGS` that is under a quarter of the length."""
    differences = []
    for lag in LAGS:
        if 4 * lag < centred.shape[1]:
            first = centred[:, lag:] - centred[:, :-lag]
            differences += [first, first[:, lag:] - first[:, :-lag]]
    return differences


def distribution(traces: F32) -> F32:
    """Return each trace's log standard deviation, skewness, log kurtosis, mean size, quantiles and zero crossings.

    All but the first are of the standardised trace. The moments are SciPy's, without its cost for each call.
    """
    centred = traces - traces.mean(axis=1, keepdims=True)
    deviation = centred.std(axis=1) + _TINY
    standardised = centred / deviation[:, None]
    squares = standardised * standardised
    skewness = (squares * standardised).mean(axis=1)
    log_kurtosis = np.log((squares * squares).mean(axis=1) + _TINY)
    mean_size = np.abs(standardised).mean(axis=1)
    ranks = (QUANTILES * (traces.shape[1] - 1)).astype(int)
    quantiles = np.sort(standardised)[:, ranks]
    crossing_rate = (standardised[:, 1:] * standardised[:, :-1] < 0).mean(axis=1)
    return np.column_stack([np.log(deviation), skewness, log_kurtosis, mean_size, quantiles, crossing_rate])


@compiled
def burg(traces: F64) -> tuple[F64, F64, F64, F64]:
    """Fit an autoregressive model to each centred trace by Burg's method, as statsmodels' `burg` does for one.

    Returns:
        Three arrays of the shape (traces, ORDER): each order's reflection coefficient under Fisher's transform, each
        order's log mean squared error, and the final model's coefficients. Then the errors of the models of
        `_RESIDUAL_ORDERS`, in the shape (models, traces, samples − ORDER).
    """
    count, samples = traces.shape
    reflections = np.zeros((count, ORDER))
    log_errors = np.zeros((count, ORDER))
    coefficients = np.zeros((count, ORDER))
    residuals = np.zeros((len(_RESIDUAL_ORDERS), count, samples - ORDER))
    for trace in range(count):
        # These hold the errors of predicting each sample from those before it, and from those after it.
        forward = traces[trace].copy()
        backward = traces[trace].copy()
        model = coefficients[trace]
        residuals_kept = 0
        for order in range(ORDER):
            ahead = forward[order + 1 :]
            covariance = 0.0
            energy = _TINY
            for i in range(len(ahead)):
                covariance += ahead[i] * backward[i]
                energy += ahead[i] ** 2 + backward[i] ** 2
            reflection = 2 * covariance / energy

            squared_error = _TINY
            for i in range(len(ahead)):
                ahead[i], backward[i] = ahead[i] - reflection * backward[i], backward[i] - reflection * ahead[i]
                squared_error += ahead[i] ** 2
            # Levinson's recursion updates the coefficients in pairs, from both ends.
            for i in range((order + 1) // 2):
                j = order - 1 - i
                model[i], model[j] = model[i] - reflection * model[j], model[j] - reflection * model[i]
            model[order] = reflection
            reflections[trace, order] = np.arctanh(0.9999 * reflection)
            log_errors[trace, order] = np.log(squared_error / len(ahead))

            if order + 1 in _RESIDUAL_ORDERS:
                for i in range(samples - ORDER):
                    residuals[residuals_kept, trace, i] = forward[ORDER + i]
                residuals_kept += 1
    return reflections, log_errors, coefficients, residuals


@cache
def _random_filters(seed: int) -> tuple[F32, NDArray[np.int64]]:
    """Return random filters without a mean, and the spacing of each one's taps, as in ROCKET (Dempster et al. 2020)."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(FILTERS, TAPS)).astype(np.float32)
    spacings = rng.choice([1, 1, 2, 3, 4, 6, 8, 12], FILTERS)
    return weights - weights.mean(axis=1, keepdims=True), spacings


@compiled
def _filter_responses(traces: F32, weights: F32, spacings: NDArray[np.int64]) -> F32:
    """Return three numbers for each trace and filter: how large, how lopsided and how spiky the filtered trace is."""
    count, samples = traces.shape
    responses = np.empty((count, 3 * len(weights)), np.float32)
    filtered = np.empty(samples, np.float32)
    for trace in range(count):
        for number in range(len(weights)):
            spacing = max(min(spacings[number], samples // (TAPS + 3)), 1)  # A short trace gets closer taps.
            length = samples - (TAPS - 1) * spacing
            filtered[:] = 0
            for tap in range(TAPS):
                weight = weights[number, tap]
                shifted = traces[trace, tap * spacing :]
                for i in range(length):
                    filtered[i] += weight * shifted[i]
            size = energy = signed_energy = np.float32(0)
            for i in range(length):
                size += abs(filtered[i])
                energy += filtered[i] * filtered[i]
                signed_energy += filtered[i] * abs(filtered[i])
            log_size = np.log(size / length + 1e-3)
            responses[trace, 3 * number] = log_size
            responses[trace, 3 * number + 1] = signed_energy / (energy + 1e-3)
            responses[trace, 3 * number + 2] = np.log(energy / length + 1e-6) - 2 * log_size
    return responses
