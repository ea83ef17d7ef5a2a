"""The features of labelled segments: those of any window, and the slower ones that EpilepsyNet-XAI adds."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy.signal import periodogram
from scipy.special import entr

from pipeline.features.catalogue import FOR_SEGMENTS, Column, catalogue
from pipeline.features.complexity import TOLERANCE, comparisons
from pipeline.features.kernels import F32, F64
from pipeline.features.windows import window_features

HIGUCHI_STEPS = 10
AMPLITUDE_BINS = 16
SPIKE_DEVIATIONS = 3


def segment_features(signals: F32, channels: Sequence[str], rate: float) -> tuple[list[str], F32]:
    """The columns and their values, from signals in µV of the shape (segments, channels, samples)."""
    features = (*catalogue(), *FOR_SEGMENTS)
    kept = [n for n, f in enumerate(features) if f.available_at(rate) and (len(channels) > 1 or f.name != "synchrony")]
    step = max(2**17 // signals[0].size, 1)

    def of_block(first: int) -> F32:
        block = np.asarray(signals[first : first + step], dtype=np.float64)
        windows = block.reshape(-1, block.shape[2])
        with np.errstate(all="ignore"):
            usual = window_features(windows, rate)
            more = _more(windows, rate, usual[:, -6:]) | {"synchrony": _synchrony(block).ravel()}
        values = np.column_stack([usual, *(more[feature.name] for feature in FOR_SEGMENTS)]).astype(np.float32)
        values[~np.isfinite(values) | (np.ptp(windows, axis=1) == 0)[:, None]] = np.nan
        return values[:, kept].reshape(len(block), -1)

    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        values = np.vstack(list(pool.map(of_block, range(0, len(signals), step))))
    return [Column(channel, features[n]).name for channel in channels for n in kept], values


def _more(x: F64, rate: float, wavelets: F32) -> dict[str, NDArray[np.floating]]:
    n, centred, steps = x.shape[1], x - x.mean(axis=1, keepdims=True), np.abs(np.diff(x))
    low, median, high = np.quantile(x, [0.25, 0.5, 0.75], axis=1)
    deviation, (hz, power) = centred.std(axis=1), periodogram(x, rate, "hann")
    compared = comparisons(centred.astype(np.float32), (TOLERANCE * deviation).astype(np.float32), x > median[:, None])
    a, b, c = x[:, :-2], x[:, 1:-1], x[:, 2:]
    levels = np.nan_to_num((x - x.min(axis=1, keepdims=True)) / np.ptp(x, axis=1, keepdims=True)) * AMPLITUDE_BINS
    large = np.abs(centred) > SPIKE_DEVIATIONS * deviation[:, None]
    furthest = np.abs(x - x[:, :1]).max(axis=1)
    return {
        "mean": x.mean(axis=1),
        "rms": np.sqrt((x * x).mean(axis=1)),
        "peak_to_peak": np.ptp(x, axis=1),
        "interquartile_range": high - low,
        "line_length": steps.mean(axis=1),
        "zero_crossing_rate": np.diff(centred < 0).sum(axis=1) * rate / n,
        "spike_rate": (large[:, 1:] & ~large[:, :-1]).sum(axis=1) * rate / n,
        "autocorrelation": (centred[:, 1:] * centred[:, :-1]).mean(axis=1) * (n - 1) / n / deviation**2,
        "peak_frequency": hz[power.argmax(axis=1)],
        "low_high_ratio": power[:, hz < 8].sum(axis=1) / power[:, hz >= 8].sum(axis=1),
        "spectral_entropy": _bits(power) / np.log2(len(hz)),
        "wavelet_entropy": _bits(wavelets),
        "shannon_entropy": _bits(_counts(np.minimum(levels.astype(int), AMPLITUDE_BINS - 1), AMPLITUDE_BINS)),
        "permutation_entropy": _bits(_counts(4 * (a > b) + 2 * (b > c) + (a > c), 8)) / np.log2(6),
        "sample_entropy": compared[:, 0],
        "approximate_entropy": compared[:, 1],
        "lyapunov": compared[:, 2] * rate,
        "lempel_ziv": compared[:, 3],
        "higuchi": _higuchi(x),
        "katz": np.log(n - 1) / np.log(furthest / steps.mean(axis=1)),
        **_scaling(centred),
    }


def _bits(weights: NDArray[np.floating]) -> F64:
    return np.asarray(entr(weights / weights.sum(axis=1, keepdims=True)).sum(axis=1) / np.log(2))


def _counts(codes: NDArray[np.intp], kinds: int) -> F64:
    flat = (codes + kinds * np.arange(len(codes))[:, None]).ravel()
    return np.bincount(flat, minlength=kinds * len(codes)).reshape(-1, kinds).astype(float)


def _slope(sizes: Sequence[float], values: list[F64]) -> F64:
    """Of each window's line through the logarithms."""
    centred = np.log(sizes) - np.log(sizes).mean()
    return np.asarray(centred @ np.log(values) / (centred @ centred))


def _higuchi(x: F64) -> F64:
    lags, lengths = range(1, HIGUCHI_STEPS + 1), []
    for k in lags:
        steps = np.abs(x[:, k:] - x[:, :-k])
        lengths.append(np.mean([steps[:, first::k].mean(axis=1) for first in range(k)], axis=0) / k**2)
    return -_slope(lags, lengths)


def _scaling(centred: F64) -> dict[str, F64]:
    """The rescaled range and the detrended fluctuation, over boxes from 4 samples to a quarter of the window."""
    n, walk = centred.shape[1], centred.cumsum(axis=1)
    sizes, ranges, fluctuations = np.unique(np.geomspace(4, max(n // 4, 8), 8).astype(int)).tolist(), [], []
    for size in sizes:
        boxes, walks = (each[:, : n - n % size].reshape(len(each), -1, size) for each in (centred, walk))
        boxes, walks = (each - each.mean(axis=2, keepdims=True) for each in (boxes, walks))
        spread = np.sqrt((boxes * boxes).mean(axis=2))
        varied = spread > 1e-9
        ranges.append(
            np.where(varied, np.ptp(boxes.cumsum(axis=2), axis=2) / spread, 0).sum(axis=1) / varied.sum(axis=1)
        )
        time = np.arange(size) - (size - 1) / 2
        fluctuations.append(
            np.sqrt(((walks * walks).sum(axis=2) - (walks @ time) ** 2 / (time @ time)).mean(axis=1) / size)
        )
    return {"hurst": _slope(sizes, ranges), "dfa": _slope(sizes, fluctuations)}


def _synchrony(block: F64) -> F64:
    """Each channel's mean absolute correlation with the others that are not flat."""
    centred = block - block.mean(axis=2, keepdims=True)
    unit = np.nan_to_num(centred / np.linalg.norm(centred, axis=2, keepdims=True))
    return np.asarray(
        (np.abs(unit @ unit.transpose(0, 2, 1)).sum(axis=2) - 1) / (unit.any(axis=2).sum(axis=1)[:, None] - 1)
    )
