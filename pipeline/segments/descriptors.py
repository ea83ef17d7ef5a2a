"""Many quick numbers that describe a signal, for the `best` model. Each row is described from itself alone."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import joblib
import numpy as np
import scipy.fft
from numpy.typing import NDArray

from pipeline.features.kernels import F32, F64, compiled

FILTERS = 60
TAPS = 9
ORDER = 20
SPECTRUM_BINS = 90
_TINY = 1e-6


def describe(signals: F32) -> F32:
    """From the shape (segments, channels, samples), one row a segment."""
    rows = signals.reshape(-1, signals.shape[2])
    step = max(2**16 // rows.shape[1], 1)
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        parts = list(pool.map(_describe, (rows[n : n + step] for n in range(0, len(rows), step))))
    return np.nan_to_num(np.vstack(parts), posinf=0, neginf=0).reshape(len(signals), -1)


def _describe(rows: F32) -> F32:
    mean = rows.mean(axis=1, keepdims=True)
    centred = np.ascontiguousarray(rows - mean)
    power = (np.abs(scipy.fft.rfft(centred[:, None] * _tapers(rows.shape[1]))) ** 2).mean(axis=1)
    edges = np.unique(np.linspace(0, power.shape[1], SPECTRUM_BINS, endpoint=False).astype(int))
    reflections, errors, coefficients, residuals = _burg(centred.astype(np.float64))
    smooth = errors[:, -1:] - np.log(np.abs(scipy.fft.rfft(np.c_[np.ones(len(rows)), -coefficients], 64)) ** 2 + _TINY)
    views = [centred, *residuals.astype(np.float32)]
    for lag in (lag for lag in (1, 2, 4, 8, 16) if 4 * lag < rows.shape[1]):
        step = centred[:, lag:] - centred[:, :-lag]
        views += [step, step[:, lag:] - step[:, :-lag]]
    parts = [mean, np.log(np.add.reduceat(power, edges, axis=1) + _TINY), reflections, errors[:, [0, 1, 2, 4, 8, -1]]]
    parts += [coefficients, smooth, *map(_shape, views)]
    parts += [_filtered(view, *_filters(seed)) for seed, view in enumerate((centred, np.diff(centred)))]
    return np.hstack(parts, dtype=np.float32)


@cache
def _tapers(samples: int) -> F32:
    from scipy.signal.windows import dpss

    return np.asarray(dpss(samples, 3, 3), dtype=np.float32)


@cache
def _filters(seed: int) -> tuple[F32, NDArray[np.int64]]:
    """Random weights without a mean, and the spacing of their taps, as in ROCKET (Dempster et al. 2020)."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(FILTERS, TAPS)).astype(np.float32)
    return weights - weights.mean(axis=1, keepdims=True), rng.choice([1, 1, 2, 3, 4, 6, 8, 12], FILTERS)


def _shape(view: F32) -> F32:
    """Size, moments, quantiles and zero crossings."""
    centred = view - view.mean(axis=1, keepdims=True)
    size = centred.std(axis=1) + _TINY
    z = centred / size[:, None]
    square, places = z * z, np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1]) * (view.shape[1] - 1)
    moments = (square * z).mean(axis=1), np.log((square * square).mean(axis=1) + _TINY), np.abs(z).mean(axis=1)
    crossings = (z[:, 1:] * z[:, :-1] < 0).mean(axis=1)
    return np.column_stack([np.log(size), *moments, np.sort(z)[:, places.astype(int)], crossings])


@compiled
def _burg(rows: F64) -> tuple[F64, F64, F64, F64]:
    """An autoregressive model's reflections, log errors and coefficients, and what orders 2, 8 and 20 leave over."""
    count, n = rows.shape
    reflections, errors, coefficients = np.zeros((count, ORDER)), np.zeros((count, ORDER)), np.zeros((count, ORDER))
    residuals = np.zeros((3, count, n - ORDER))
    for row in range(count):
        forward, backward, own, kept = rows[row].copy(), rows[row].copy(), coefficients[row], 0
        for order in range(ORDER):
            ahead, shared, total = forward[order + 1 :], 0.0, _TINY
            for i in range(len(ahead)):
                shared += ahead[i] * backward[i]
                total += ahead[i] ** 2 + backward[i] ** 2
            k, left = 2 * shared / total, _TINY
            for i in range(len(ahead)):
                ahead[i], backward[i] = ahead[i] - k * backward[i], backward[i] - k * ahead[i]
                left += ahead[i] ** 2
            for i in range((order + 1) // 2):
                own[i], own[order - 1 - i] = own[i] - k * own[order - 1 - i], own[order - 1 - i] - k * own[i]
            own[order], reflections[row, order], errors[row, order] = (
                k,
                np.arctanh(0.9999 * k),
                np.log(left / len(ahead)),
            )
            if order in (1, 7, ORDER - 1):
                for i in range(n - ORDER):
                    residuals[kept, row, i] = forward[ORDER + i]
                kept += 1
    return reflections, errors, coefficients, residuals


@compiled
def _filtered(rows: F32, weights: F32, spacings: NDArray[np.int64]) -> F32:
    """How large, how lopsided and how spiky each filter's output is."""
    count, n = rows.shape
    out, output = np.empty((count, 3 * len(weights)), np.float32), np.empty(n, np.float32)
    for row in range(count):
        for k in range(len(weights)):
            spacing = max(min(spacings[k], n // (TAPS + 3)), 1)
            length = n - (TAPS - 1) * spacing
            output[:] = 0
            for tap in range(TAPS):
                weight, shifted = weights[k, tap], rows[row, tap * spacing :]
                for i in range(length):
                    output[i] += weight * shifted[i]
            size = energy = signed = np.float32(0)
            for i in range(length):
                size += abs(output[i])
                energy += output[i] * output[i]
                signed += output[i] * abs(output[i])
            level = np.log(size / length + 1e-3)
            out[row, 3 * k] = level
            out[row, 3 * k + 1] = signed / (energy + 1e-3)
            out[row, 3 * k + 2] = np.log(energy / length + 1e-6) - 2 * level
    return out
