"""Compiled loops that compute the features of many windows of one channel.

They release the GIL, so threads share the channels. Each window's mean is removed in float64
before anything is rounded to float32, which keeps a large DC offset from costing precision.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

F32 = NDArray[np.float32]
F64 = NDArray[np.float64]

# Sums may be reordered so that they vectorise. NaN and infinity keep their meaning.
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})

SPECTRAL_COUNT = 44
"""The catalogue starts with this many features of the spectrum. The rest are of the waveform."""

# Daubechies' scaling filter with four vanishing moments, and its mirror.
_LOW = np.array(
    [
        *(0.2303778133088965, 0.7148465705529157, 0.6308807679298589, -0.0279837694168599),
        *(-0.1870348117190931, 0.0308413818355608, 0.0328830116668852, -0.0105974017850690),
    ],
    dtype=np.float32,
)
_HIGH = (_LOW[::-1] * np.array([1, -1] * 4)).astype(np.float32)


@compiled
def _dot(a: F32, b: F32) -> np.float32:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def _amplitudes(x: F64, centred: F32, out: F32) -> float:
    """Write the three amplitude features, fill `centred`, and return the mean."""
    n = len(x)
    total = size = 0.0
    for i in range(n):
        total += x[i]
        size += abs(x[i])
    mean, size = total / n, size / n
    spread = 0.0
    for i in range(n):
        centred[i] = x[i] - mean
        spread += (abs(x[i]) - size) ** 2
    # Without their sign, floats order as their bits do, and an integer maximum vectorises.
    bits, largest = x.view(np.int64), 0
    for i in range(n):
        largest = max(largest, bits[i] & 0x7FFFFFFFFFFFFFFF)
    out[0] = size
    out[1] = np.sqrt(spread / n)
    out[2] = size / np.int64(largest).view(np.float64)
    return mean


@compiled
def _shape(c: F32, out: F32) -> None:
    """Skewness, kurtosis and the three Hjorth parameters of a centred window."""
    n = len(c)
    m2 = m3 = m4 = 0.0
    for i in range(n):
        value = np.float64(c[i])
        square = value * value
        m2 += square
        m3 += square * value
        m4 += square * square
    m2, m3, m4 = m2 / n, m3 / n, m4 / n
    slope = (c[n - 1] - c[0]) / np.float32(n - 1)
    bend = (c[n - 1] - c[n - 2] - c[1] + c[0]) / np.float32(n - 2)
    first, second = (c[n - 1] - c[n - 2] - slope) ** 2, np.float32(0)
    for i in range(n - 2):
        step = c[i + 1] - c[i]
        a, b = step - slope, c[i + 2] - c[i + 1] - step - bend
        first += a * a
        second += b * b
    v1, v2 = first / (n - 1), second / (n - 2)
    mobility = np.sqrt(v1 / m2)
    out[0] = m3 / (m2 * np.sqrt(m2))
    out[1] = m4 / (m2 * m2)
    out[2] = m2
    out[3] = mobility
    out[4] = np.sqrt(v2 / v1) / mobility


@compiled
def _decorrelation_lag(padded: F32, n: int) -> int:
    """The first lag without positive autocorrelation, of `n` centred samples that zeros follow.

    Eight lags share each pass, which is several times quicker than one pass a lag, or an FFT.
    """
    for lag in range(1, n, 8):
        later = padded[lag:]
        r0 = r1 = r2 = r3 = r4 = r5 = r6 = r7 = np.float32(0)
        for i in range(n - lag):
            x = padded[i]
            r0 += x * later[i]
            r1 += x * later[i + 1]
            r2 += x * later[i + 2]
            r3 += x * later[i + 3]
            r4 += x * later[i + 4]
            r5 += x * later[i + 5]
            r6 += x * later[i + 6]
            r7 += x * later[i + 7]
        for further, r in enumerate((r0, r1, r2, r3, r4, r5, r6, r7)):
            if r <= 0:
                return lag + further
    return n


@compiled
def _wavelets(c: F32, mean: float, even: F32, odd: F32, out: F32) -> None:
    """Energies of the periodised db4 transform. It overwrites `c` with each approximation."""
    n = length = len(c)
    levels = len(out) - 1
    for level in range(levels):
        # Tap j of output o reads sample 2o − 3 + j. An odd length repeats its last sample.
        half = (length + 1) // 2
        inner_even, inner_odd = even[2:], odd[1:]
        for m in range(length // 2):
            inner_odd[m] = c[2 * m]
            inner_even[m] = c[2 * m + 1]
        for m in (0, 1, half, half + 1, half + 2):
            even[m] = c[min((2 * m - 3) % (2 * half), length - 1)]
            odd[m] = c[min((2 * m - 2) % (2 * half), length - 1)]
        energy = np.float32(0)
        for o in range(half):
            low = high = np.float32(0)
            for j in range(4):
                low += _LOW[2 * j] * even[o + j] + _LOW[2 * j + 1] * odd[o + j]
                high += _HIGH[2 * j] * even[o + j] + _HIGH[2 * j + 1] * odd[o + j]
            c[o] = low
            energy += high * high
        out[level] = energy / n
        length = half
    offset = mean * 2 ** (levels / 2)  # The mean passes through the low-pass filters alone.
    rest = 0.0
    for o in range(length):
        rest += (c[o] + offset) ** 2
    out[levels] = rest / n


@compiled
def waveform_features(windows: F64, rate: float, taper: F32, tapered: F32, out: F32) -> None:
    """Write each window's waveform features, and its centred and tapered samples for the FFT."""
    n = windows.shape[1]
    padded = np.zeros(n + 8, np.float32)
    centred = padded[:n]
    even, odd = np.empty(n // 2 + 4, np.float32), np.empty(n // 2 + 4, np.float32)
    for w in range(len(windows)):
        row, target = out[w, SPECTRAL_COUNT:], tapered[w]
        mean = _amplitudes(windows[w], centred, row)
        for i in range(n):
            target[i] = centred[i] * taper[i]
        _shape(centred, row[3:])
        row[8] = _decorrelation_lag(padded, n) / rate
        _wavelets(centred, mean, even, odd, row[9:])


@compiled
def _sum(values: F32) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@compiled
def spectral_features(spectra: F32, scale: F32, hz: F32, edges: NDArray[np.int64], out: F32) -> None:
    """Write each window's spectral features from its FFT, given as real and imaginary pairs.

    `scale` turns a squared magnitude into P·Δf. `edges` has the first bin and the bin past the end
    of the eight bands, and then of 0–40 Hz.
    """
    power = np.empty(len(hz), np.float32)
    for w in range(len(spectra)):
        pairs, row = spectra[w], out[w]
        for k in range(len(power)):
            power[k] = (pairs[2 * k] * pairs[2 * k] + pairs[2 * k + 1] * pairs[2 * k + 1]) * scale[k]
        total = _sum(power)
        for band in range(8):
            row[band] = _sum(power[edges[band, 0] : edges[band, 1]])
            row[8 + band] = row[band] / total
        row[16] = total
        column = 17
        for slow in range(7):
            for fast in range(slow + 1, 7):
                row[column] = row[slow] / row[fast]
                column += 1
        row[38] = row[3] / (row[2] + row[1])
        row[39] = row[1] / (row[2] + row[3])
        peak = edges[2, 0]
        for k in range(peak, edges[2, 1]):
            if power[k] > power[peak]:
                peak = k
        row[40] = hz[peak]
        row[41] = _dot(power, hz) / total
        half, running, edge = _sum(power[: edges[8, 1]]) / 2, np.float64(power[0]), 0
        while running < half and edge < len(power) - 1:
            edge += 1
            running += power[edge]
        row[42] = hz[edge]
        row[43] = running
