"""These compiled loops compute entropies and other measures that compare a window's samples with each other."""

import numpy as np

from pipeline.features.kernels import F32, F64, compiled

TOLERANCE = 0.2
"""Two stretches match if no sample differs by more than this many standard deviations."""
LYAPUNOV_STEPS = 5
"""The distance between two neighbouring stretches is followed for this many samples."""
LYAPUNOV_APART = 10
"""A stretch's nearest neighbour must lie more than this many samples away in time."""


@compiled
def _regularity(window: F32, tolerance: np.float32, out: F64) -> None:
    """Write a window's sample entropy, approximate entropy and Lyapunov exponent to `out[:3]`.

    All three compare every short stretch with every other, so they share one pass over the lags between two
    stretches. The loops within a lag are kept apart and simple, since only then do they vectorise.
    """
    samples = len(window)
    # How many stretches match the one of two samples, and of three, that starts at each sample. Each matches itself.
    pair_matches = np.ones(samples - 1, np.int32)
    triple_matches = np.ones(samples - 2, np.int32)
    matching_pairs = matching_triples = 0
    # For each triple that can be followed long enough: the squared distance to its nearest neighbour, and the lag.
    followed = samples - 2 - LYAPUNOV_STEPS
    nearest_distance = np.full(samples, np.inf, np.float32)
    nearest_lag = np.zeros(samples, np.int32)

    difference = np.empty(samples, np.float32)
    matches = np.empty(samples, np.int32)
    distance = np.empty(samples, np.float32)
    for lag in range(1, samples - 1):
        overlap = samples - lag
        later = window[lag:]
        later_pair_matches = pair_matches[lag:]
        later_triple_matches = triple_matches[lag:]
        for i in range(overlap):
            difference[i] = abs(window[i] - later[i])
        for i in range(overlap - 1):
            matches[i] = max(difference[i], difference[i + 1]) <= tolerance
        for i in range(overlap - 1):
            pair_matches[i] += matches[i]
        for i in range(overlap - 1):
            later_pair_matches[i] += matches[i]
        for i in range(overlap - 2):
            matching_pairs += matches[i]
            matches[i] &= difference[i + 2] <= tolerance
            matching_triples += matches[i]
        for i in range(overlap - 2):
            triple_matches[i] += matches[i]
        for i in range(overlap - 2):
            later_triple_matches[i] += matches[i]
        if lag > LYAPUNOV_APART:
            for i in range(followed - lag):
                first, second, third = difference[i], difference[i + 1], difference[i + 2]
                distance[i] = first * first + second * second + third * third
            # Each of the two triples may be the other's nearest neighbour so far.
            for start, signed_lag in ((0, lag), (lag, -lag)):
                best_distance = nearest_distance[start:]
                best_lag = nearest_lag[start:]
                for i in range(followed - lag):
                    best_lag[i] = signed_lag if distance[i] < best_distance[i] else best_lag[i]
                    best_distance[i] = min(distance[i], best_distance[i])
    out[0] = np.log(matching_pairs / matching_triples)
    out[1] = _mean_log_share(pair_matches) - _mean_log_share(triple_matches)
    out[2] = _divergence(window, nearest_lag[:followed])


@compiled
def _mean_log_share(matches: np.ndarray) -> float:
    """Return Pincus's Φ: the mean logarithm of the share of all stretches that match each one."""
    total = 0.0
    for i in range(len(matches)):
        total += np.log(matches[i] / len(matches))
    return total / len(matches)


@compiled
def _divergence(window: F32, nearest_lag: np.ndarray) -> float:
    """Return Rosenstein's Lyapunov exponent per sample, given the lag from each triple to its nearest neighbour.

    It is the least-squares slope of the neighbours' mean log distance, as both are followed for a few samples.
    """
    covariance = variance = 0.0
    for step in range(LYAPUNOV_STEPS):
        log_distances = 0.0
        count = 0
        for start in range(len(nearest_lag)):
            i = start + step
            j = i + nearest_lag[start]
            first, second, third = window[i] - window[j], window[i + 1] - window[j + 1], window[i + 2] - window[j + 2]
            squared_distance = first**2 + second**2 + third**2
            if squared_distance > 0:
                log_distances += np.log(squared_distance) / 2
                count += 1
        centred_step = step - (LYAPUNOV_STEPS - 1) / 2
        covariance += centred_step * log_distances / count
        variance += centred_step**2
    return covariance / variance


@compiled
def _phrases(bits: np.ndarray) -> int:
    """Return Lempel and Ziv's (1976) count of phrases. A phrase ends where it stops being a copy of earlier bits."""
    size = len(bits)
    start = count = 0
    while start < size:
        longest_copy = 0
        for earlier in range(start):
            length = 0
            while start + length < size and bits[earlier + length] == bits[start + length]:
                length += 1
            longest_copy = max(longest_copy, length)
        start += longest_copy + 1
        count += 1
    return count


@compiled
def comparisons(centred: F32, tolerances: F32, above_median: np.ndarray) -> F64:
    """Compute the four measures of each window.

    Args:
        centred: The windows without their means, of the shape (windows, samples).
        tolerances: For each window, the largest difference between two samples that match.
        above_median: Whether each sample is above its window's median.

    Returns:
        One row a window, with its sample entropy, approximate entropy, Lyapunov exponent per sample, and normalised
        Lempel–Ziv complexity.
    """
    count, samples = centred.shape
    out = np.empty((count, 4))
    for window in range(count):
        _regularity(centred[window], tolerances[window], out[window])
        out[window, 3] = _phrases(above_median[window]) * np.log2(samples) / samples
    return out
