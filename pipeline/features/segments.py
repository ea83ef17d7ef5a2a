"""Labelled segments get the features of any window, and the slower ones that EpilepsyNet-XAI adds.

The private functions take windows in µV, of the shape (windows, samples), and return one value a window.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy.signal import periodogram
from scipy.stats import entropy

from pipeline.features.catalogue import FOR_SEGMENTS, Column, catalogue
from pipeline.features.complexity import TOLERANCE, comparisons
from pipeline.features.kernels import F32, F64
from pipeline.features.windows import window_features

HIGUCHI_STEPS = 10
AMPLITUDE_BINS = 16
SPIKE_DEVIATIONS = 3
SLOW_HZ = 8
_SAMPLES_A_JOB = 2**17
_WAVELET_COLUMNS = [column for column, feature in enumerate(catalogue()) if feature.family == "wavelet"]

Measures = dict[str, NDArray[np.floating]]
"""Measures hold one value for each window, under the name of a feature."""


def segment_features(signals: F32, channels: Sequence[str], rate: float) -> tuple[list[str], F32]:
    """Compute the features of segments, on all cores.

    Args:
        signals: EEG in µV, of the shape (segments, channels, samples).
        channels: The names of the channels.
        rate: The sampling rate in Hz.

    Returns:
        The names of the columns, and their values in the shape (segments, columns). A value that is undefined, or of
        a flat channel, is NaN.
    """
    features = [*catalogue(), *FOR_SEGMENTS]
    available = [position for position, feature in enumerate(features) if feature.available_at(rate)]
    if len(channels) < 2:
        available = [position for position in available if features[position].name != "synchrony"]
    columns = []
    for channel in channels:
        columns += [Column(channel, features[position]).name for position in available]
    step = max(_SAMPLES_A_JOB // signals[0].size, 1)

    def features_of_block(first: int) -> F32:
        block = np.asarray(signals[first : first + step], dtype=np.float64)
        return _all_features(block, rate)[:, available].reshape(len(block), -1)

    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        values = np.vstack(list(pool.map(features_of_block, range(0, len(signals), step))))
    return columns, values


def _all_features(block: F64, rate: float) -> F32:
    """Return one row of every feature for each segment and channel of a block of (segments, channels, samples)."""
    windows = block.reshape(-1, block.shape[2])
    with np.errstate(all="ignore"):
        usual = window_features(windows, rate)
        centred = windows - windows.mean(axis=1, keepdims=True)
        deviation = centred.std(axis=1)
        lower_quartile, median, upper_quartile = np.quantile(windows, [0.25, 0.5, 0.75], axis=1)
        measures: Measures = {
            **_waveform_measures(windows, centred, deviation, rate),
            **_spectral_measures(windows, rate),
            **_regularity_measures(centred, deviation, windows > median[:, None], rate),
            **_scaling_exponents(centred),
            "interquartile_range": upper_quartile - lower_quartile,
            "wavelet_entropy": _entropy_in_bits(usual[:, _WAVELET_COLUMNS]),
            "shannon_entropy": _amplitude_entropy(windows),
            "permutation_entropy": _permutation_entropy(windows),
            "higuchi": _higuchi_dimension(windows),
            "synchrony": _synchrony(block).ravel(),
        }
    values = np.column_stack([usual, *(measures[feature.name] for feature in FOR_SEGMENTS)]).astype(np.float32)
    values[~np.isfinite(values)] = np.nan
    values[np.ptp(windows, axis=1) == 0] = np.nan
    return values


def _waveform_measures(windows: F64, centred: F64, deviation: F64, rate: float) -> Measures:
    samples = windows.shape[1]
    line_length = np.abs(np.diff(windows)).mean(axis=1)
    furthest_from_start = np.abs(windows - windows[:, :1]).max(axis=1)
    large = np.abs(centred) > SPIKE_DEVIATIONS * deviation[:, None]
    spike_starts = large[:, 1:] & ~large[:, :-1]
    autocovariance = (centred[:, 1:] * centred[:, :-1]).mean(axis=1) * (samples - 1) / samples
    return {
        "mean": windows.mean(axis=1),
        "rms": np.sqrt((windows * windows).mean(axis=1)),
        "peak_to_peak": np.ptp(windows, axis=1),
        "line_length": line_length,
        "zero_crossing_rate": np.diff(centred < 0).sum(axis=1) * rate / samples,
        "spike_rate": spike_starts.sum(axis=1) * rate / samples,
        "autocorrelation": autocovariance / deviation**2,
        "katz": np.log(samples - 1) / np.log(furthest_from_start / line_length),
    }


def _spectral_measures(windows: F64, rate: float) -> Measures:
    hz, power = periodogram(windows, rate, "hann")
    return {
        "peak_frequency": hz[power.argmax(axis=1)],
        "low_high_ratio": power[:, hz < SLOW_HZ].sum(axis=1) / power[:, hz >= SLOW_HZ].sum(axis=1),
        "spectral_entropy": _entropy_in_bits(power) / np.log2(len(hz)),
    }


def _regularity_measures(centred: F64, deviation: F64, above_median: NDArray[np.bool_], rate: float) -> Measures:
    tolerances = (TOLERANCE * deviation).astype(np.float32)
    sample, approximate, lyapunov, lempel_ziv = comparisons(centred.astype(np.float32), tolerances, above_median).T
    return {
        "sample_entropy": sample,
        "approximate_entropy": approximate,
        "lyapunov": lyapunov * rate,
        "lempel_ziv": lempel_ziv,
    }


def _entropy_in_bits(weights: NDArray[np.floating]) -> F64:
    """Return the Shannon entropy of each row of weights, which need not add up to 1."""
    return np.asarray(entropy(weights, axis=1) / np.log(2))


def _histograms(codes: NDArray[np.intp], kinds: int) -> F64:
    """Count how often each code from 0 to `kinds` − 1 occurs in each row, with one `bincount` for all rows."""
    row_offsets = kinds * np.arange(len(codes))[:, None]
    counts = np.bincount((codes + row_offsets).ravel(), minlength=kinds * len(codes))
    return counts.reshape(-1, kinds).astype(float)


def _amplitude_entropy(windows: F64) -> F64:
    """Return the entropy of a histogram of each window's samples, between its lowest and its highest."""
    heights = (windows - windows.min(axis=1, keepdims=True)) / np.ptp(windows, axis=1, keepdims=True)
    bins = (np.nan_to_num(heights) * AMPLITUDE_BINS).astype(int)
    return _entropy_in_bits(_histograms(np.minimum(bins, AMPLITUDE_BINS - 1), AMPLITUDE_BINS))


def _permutation_entropy(windows: F64) -> F64:
    """Return the entropy, from 0 to 1, of the six orders in which three consecutive samples can come."""
    first, second, third = windows[:, :-2], windows[:, 1:-1], windows[:, 2:]
    orders = 4 * (first > second) + 2 * (second > third) + (first > third)  # Six of these eight codes can occur.
    return _entropy_in_bits(_histograms(orders, 8)) / np.log2(6)


def _log_log_slope(sizes: Sequence[float], values: list[F64]) -> F64:
    """Return each window's least-squares slope of log value against log size. `values` has one array a size."""
    centred = np.log(sizes) - np.log(sizes).mean()
    return np.asarray(centred @ np.log(values) / (centred @ centred))


def _higuchi_dimension(windows: F64) -> F64:
    """Return Higuchi's fractal dimension, which says how fast the trace shortens as more samples are skipped."""
    lags = range(1, HIGUCHI_STEPS + 1)
    lengths = []
    for lag in lags:
        steps = np.abs(windows[:, lag:] - windows[:, :-lag])
        mean_step_by_start = [steps[:, start::lag].mean(axis=1) for start in range(lag)]
        lengths.append(np.mean(mean_step_by_start, axis=0) / lag**2)
    return -_log_log_slope(lags, lengths)


def _scaling_exponents(centred: F64) -> Measures:
    """Return the Hurst and the detrended fluctuation exponent, over boxes from 4 samples to a quarter of the window."""
    largest = max(centred.shape[1] // 4, 8)
    sizes = np.unique(np.geomspace(4, largest, 8).astype(int)).tolist()
    walk = centred.cumsum(axis=1)
    return {
        "hurst": _log_log_slope(sizes, [_rescaled_range(centred, size) for size in sizes]),
        "dfa": _log_log_slope(sizes, [_detrended_fluctuation(walk, size) for size in sizes]),
    }


def _centred_boxes(windows: F64, size: int) -> F64:
    """Cut each window into whole boxes without their means, of the shape (windows, boxes, size)."""
    whole = windows.shape[1] // size * size
    boxes = windows[:, :whole].reshape(len(windows), -1, size)
    return boxes - boxes.mean(axis=2, keepdims=True)


def _rescaled_range(windows: F64, size: int) -> F64:
    """Return the range of a box's running sum over its standard deviation, as a mean over the boxes that vary."""
    boxes = _centred_boxes(windows, size)
    deviation = np.sqrt((boxes * boxes).mean(axis=2))
    varies = deviation > 1e-9
    rescaled = np.where(varies, np.ptp(boxes.cumsum(axis=2), axis=2) / deviation, 0)
    return np.asarray(rescaled.sum(axis=1) / varies.sum(axis=1))


def _detrended_fluctuation(walk: F64, size: int) -> F64:
    """Return the root mean square of what is left of a running sum, once a straight line is taken from each box."""
    boxes = _centred_boxes(walk, size)
    time = np.arange(size) - (size - 1) / 2
    residual_squares = (boxes * boxes).sum(axis=2) - (boxes @ time) ** 2 / (time @ time)
    return np.asarray(np.sqrt(residual_squares.mean(axis=1) / size))


def _synchrony(block: F64) -> F64:
    """Return each channel's mean absolute correlation with the others that are not flat, as (segments, channels)."""
    centred = block - block.mean(axis=2, keepdims=True)
    unit_vectors = np.nan_to_num(centred / np.linalg.norm(centred, axis=2, keepdims=True))
    correlations = np.abs(unit_vectors @ unit_vectors.transpose(0, 2, 1))
    other_live_channels = unit_vectors.any(axis=2).sum(axis=1)[:, None] - 1
    return np.asarray((correlations.sum(axis=2) - 1) / other_live_channels)
