"""Compiled entropies and other measures that compare a window's samples with each other."""

import numpy as np

from pipeline.features.kernels import F32, F64, compiled

TOLERANCE = 0.2
"""Two stretches match if no sample differs by more than this many standard deviations."""
LYAPUNOV_STEPS = 5
LYAPUNOV_APART = 10
"""In samples. A neighbour must be further off in time than this."""


@compiled
def _regularity(x: F32, tolerance: np.float32, out: F64) -> None:
    """Sample and approximate entropy of stretches of two, and Rosenstein's Lyapunov exponent in three dimensions."""
    n = len(x)
    pairs, triples = np.ones(n - 1, np.int32), np.ones(n - 2, np.int32)
    reach = n - 2 - LYAPUNOV_STEPS
    nearest, partner = np.full(n, np.inf, np.float32), np.zeros(n, np.int32)
    apart, near, distance = np.empty(n, np.float32), np.empty(n, np.int32), np.empty(n, np.float32)
    shorter = longer = 0
    for lag in range(1, n - 1):
        m, later, later_pairs, later_triples = n - lag, x[lag:], pairs[lag:], triples[lag:]
        for i in range(m):
            apart[i] = abs(x[i] - later[i])
        for i in range(m - 1):
            near[i] = max(apart[i], apart[i + 1]) <= tolerance
        for i in range(m - 1):
            pairs[i] += near[i]
        for i in range(m - 1):
            later_pairs[i] += near[i]
        for i in range(m - 2):
            shorter += near[i]
            near[i] &= apart[i + 2] <= tolerance
            longer += near[i]
        for i in range(m - 2):
            triples[i] += near[i]
        for i in range(m - 2):
            later_triples[i] += near[i]
        if lag > LYAPUNOV_APART:
            for i in range(reach - lag):
                distance[i] = apart[i] * apart[i] + apart[i + 1] * apart[i + 1] + apart[i + 2] * apart[i + 2]
            for start, offset in ((0, lag), (lag, -lag)):
                best, own = nearest[start:], partner[start:]
                for i in range(reach - lag):
                    own[i] = offset if distance[i] < best[i] else own[i]
                    best[i] = min(distance[i], best[i])
    out[0] = np.log(shorter / longer)
    total = 0.0
    for i in range(n - 1):
        total += np.log(pairs[i] / (n - 1)) / (n - 1) - (np.log(triples[i] / (n - 2)) / (n - 2) if i < n - 2 else 0)
    out[1] = total
    slope = spread = 0.0
    for step in range(LYAPUNOV_STEPS):
        logs, count = 0.0, 0
        for i in range(step, reach + step):
            j = i + partner[i - step]
            square = (x[i] - x[j]) ** 2 + (x[i + 1] - x[j + 1]) ** 2 + (x[i + 2] - x[j + 2]) ** 2
            if square > 0:
                logs, count = logs + np.log(square) / 2, count + 1
        centred = step - (LYAPUNOV_STEPS - 1) / 2
        slope, spread = slope + centred * logs / count, spread + centred**2
    out[2] = slope / spread


@compiled
def _phrases(bits: np.ndarray) -> int:
    """Lempel and Ziv's (1976) count: a phrase ends where it stops being a copy of something earlier."""
    n, start, count = len(bits), 0, 0
    while start < n:
        longest = 0
        for earlier in range(start):
            length = 0
            while start + length < n and bits[earlier + length] == bits[start + length]:
                length += 1
            longest = max(longest, length)
        start, count = start + longest + 1, count + 1
    return count


@compiled
def comparisons(centred: F32, tolerances: F32, above_median: np.ndarray) -> F64:
    """For each window: sample entropy, approximate entropy, the Lyapunov exponent and Lempel–Ziv complexity."""
    count, n = centred.shape
    out = np.empty((count, 4))
    for w in range(count):
        _regularity(centred[w], tolerances[w], out[w])
        out[w, 3] = _phrases(above_median[w]) * np.log2(n) / n
    return out
