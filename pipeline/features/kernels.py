"""These compiled loops compute the features of many windows of one channel.

They release the GIL, so threads share the channels. Each window's mean is removed in float64
before anything is rounded to float32, which keeps a large DC offset from costing precision.

The kernels write each feature at its position in `catalogue()`. A plain version of every feature,
on NumPy, SciPy and PyWavelets, is their reference in the tests.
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

# These are positions among the features of the spectrum, which start with each band's power.
_BAND_COUNT = 8
_THETA, _ALPHA, _BETA = 1, 2, 3
_FIRST_RELATIVE_POWER = 8
_TOTAL_POWER = 16
_FIRST_RATIO = 17
_BETA_OVER_ALPHA_THETA = 38
_THETA_OVER_ALPHA_BETA = 39
_ALPHA_PEAK_FREQUENCY = 40
_MEAN_FREQUENCY = 41
_EDGE_FREQUENCY = 42
_EDGE_POWER = 43

# These are positions among the features of the waveform, which start with the three of its amplitude.
_FIRST_MOMENT = 3
_DECORRELATION_TIME = 8
_FIRST_WAVELET = 9

_WITHOUT_SIGN_BIT = 0x7FFFFFFFFFFFFFFF

# These are Daubechies' scaling filter with four vanishing moments (db4), and its mirror, the wavelet filter.
_LOW = np.array(
    [
        *(0.2303778133088965, 0.7148465705529157, 0.6308807679298589, -0.0279837694168599),
        *(-0.1870348117190931, 0.0308413818355608, 0.0328830116668852, -0.0105974017850690),
    ],
    dtype=np.float32,
)
_HIGH = (_LOW[::-1] * np.array([1, -1] * 4)).astype(np.float32)


@compiled
def _dot(left: F32, right: F32) -> np.float32:
    total = np.float32(0)
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def _amplitudes(window: F64, centred: F32, out: F32) -> float:
    """Write the mean, the deviation and the normalised mean of the amplitude. Fill `centred`, and return the mean."""
    samples = len(window)
    total = total_amplitude = 0.0
    for i in range(samples):
        total += window[i]
        total_amplitude += abs(window[i])
    mean = total / samples
    mean_amplitude = total_amplitude / samples
    sum_of_squares = 0.0
    for i in range(samples):
        centred[i] = window[i] - mean
        sum_of_squares += (abs(window[i]) - mean_amplitude) ** 2
    # Without their sign, floats order as their bits do, and an integer maximum vectorises.
    bits = window.view(np.int64)
    largest_bits = 0
    for i in range(samples):
        largest_bits = max(largest_bits, bits[i] & _WITHOUT_SIGN_BIT)
    out[0] = mean_amplitude
    out[1] = np.sqrt(sum_of_squares / samples)
    out[2] = mean_amplitude / np.int64(largest_bits).view(np.float64)
    return mean


@compiled
def _moments(centred: F32, out: F32) -> None:
    """Write a centred window's skewness and kurtosis, and Hjorth's activity, mobility and complexity."""
    samples = len(centred)
    squares = cubes = fourth_powers = 0.0
    for i in range(samples):
        value = np.float64(centred[i])
        square = value * value
        squares += square
        cubes += square * value
        fourth_powers += square * square
    variance = squares / samples
    third_moment = cubes / samples
    fourth_moment = fourth_powers / samples

    # A slope is a first difference, and a bend a second. Their sums telescope, so their means need only the ends.
    last = samples - 1
    mean_slope = (centred[last] - centred[0]) / np.float32(samples - 1)
    mean_bend = (centred[last] - centred[last - 1] - centred[1] + centred[0]) / np.float32(samples - 2)
    slope_squares = (centred[last] - centred[last - 1] - mean_slope) ** 2  # The loop does not reach the last slope.
    bend_squares = np.float32(0)
    for i in range(samples - 2):
        slope = centred[i + 1] - centred[i]
        centred_slope = slope - mean_slope
        centred_bend = centred[i + 2] - centred[i + 1] - slope - mean_bend
        slope_squares += centred_slope * centred_slope
        bend_squares += centred_bend * centred_bend
    slope_variance = slope_squares / (samples - 1)
    bend_variance = bend_squares / (samples - 2)

    mobility = np.sqrt(slope_variance / variance)
    out[0] = third_moment / (variance * np.sqrt(variance))
    out[1] = fourth_moment / (variance * variance)
    out[2] = variance
    out[3] = mobility
    out[4] = np.sqrt(bend_variance / slope_variance) / mobility


@compiled
def _decorrelation_lag(padded: F32, samples: int) -> int:
    """Return the first lag without positive autocorrelation. `padded` has the centred samples, and then eight zeros.

    Eight lags share each pass, which is several times quicker than one pass a lag, or an FFT.
    """
    for lag in range(1, samples, 8):
        later = padded[lag:]
        sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = np.float32(0)
        for i in range(samples - lag):
            value = padded[i]
            sum0 += value * later[i]
            sum1 += value * later[i + 1]
            sum2 += value * later[i + 2]
            sum3 += value * later[i + 3]
            sum4 += value * later[i + 4]
            sum5 += value * later[i + 5]
            sum6 += value * later[i + 6]
            sum7 += value * later[i + 7]
        for further, total in enumerate((sum0, sum1, sum2, sum3, sum4, sum5, sum6, sum7)):
            if total <= 0:
                return lag + further
    return samples


@compiled
def _wavelets(signal: F32, mean: float, even: F32, odd: F32, out: F32) -> None:
    """Write the energy per sample of each level of the periodised db4 transform, and of the last approximation.

    `signal` is the centred window, and is overwritten with each level's approximation. `even` and `odd` are working
    space: they get the samples that the even and the odd taps read, so that the filters run over contiguous memory.
    """
    samples = length = len(signal)
    levels = len(out) - 1
    for level in range(levels):
        # Tap j of output i reads sample 2i − 3 + j, around the ends. An odd length repeats its last sample.
        half = (length + 1) // 2
        inner_even = even[2:]
        inner_odd = odd[1:]
        for i in range(length // 2):
            inner_odd[i] = signal[2 * i]
            inner_even[i] = signal[2 * i + 1]
        for i in (0, 1, half, half + 1, half + 2):
            even[i] = signal[min((2 * i - 3) % (2 * half), length - 1)]
            odd[i] = signal[min((2 * i - 2) % (2 * half), length - 1)]
        energy = np.float32(0)
        for i in range(half):
            approximation = detail = np.float32(0)
            for j in range(4):
                approximation += _LOW[2 * j] * even[i + j] + _LOW[2 * j + 1] * odd[i + j]
                detail += _HIGH[2 * j] * even[i + j] + _HIGH[2 * j + 1] * odd[i + j]
            signal[i] = approximation
            energy += detail * detail
        out[level] = energy / samples
        length = half
    offset = mean * 2 ** (levels / 2)  # The mean passes through the low-pass filters alone.
    slow_energy = 0.0
    for i in range(length):
        slow_energy += (signal[i] + offset) ** 2
    out[levels] = slow_energy / samples


@compiled
def waveform_features(windows: F64, rate: float, taper: F32, tapered: F32, out: F32) -> None:
    """Write each window's waveform features, and its centred and tapered samples for the FFT.

    Args:
        windows: EEG in µV, of the shape (windows, samples).
        rate: The sampling rate in Hz.
        taper: The weight of each sample in the FFT.
        tapered: Receives one row for each window, for the FFT.
        out: Receives the features from the column `SPECTRAL_COUNT` on, in one row for each window.
    """
    samples = windows.shape[1]
    padded = np.zeros(samples + 8, np.float32)
    centred = padded[:samples]
    even = np.empty(samples // 2 + 4, np.float32)
    odd = np.empty(samples // 2 + 4, np.float32)
    for window in range(len(windows)):
        features = out[window, SPECTRAL_COUNT:]
        tapered_window = tapered[window]
        mean = _amplitudes(windows[window], centred, features)
        for i in range(samples):
            tapered_window[i] = centred[i] * taper[i]
        _moments(centred, features[_FIRST_MOMENT:])
        features[_DECORRELATION_TIME] = _decorrelation_lag(padded, samples) / rate
        _wavelets(centred, mean, even, odd, features[_FIRST_WAVELET:])


@compiled
def _sum(values: F32) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@compiled
def spectral_features(spectra: F32, scale: F32, hz: F32, edges: NDArray[np.int64], out: F32) -> None:
    """Write each window's spectral features.

    Args:
        spectra: Each window's FFT, with each bin's real part followed by its imaginary part.
        scale: For each bin, the factor that turns its squared magnitude into its power in µV².
        hz: Each bin's frequency.
        edges: The first bin and the bin past the last, for each of the eight bands and then for 0–40 Hz.
        out: Receives the features in its first `SPECTRAL_COUNT` columns, in one row for each window.
    """
    power = np.empty(len(hz), np.float32)
    for window in range(len(spectra)):
        spectrum = spectra[window]
        features = out[window]
        for i in range(len(power)):
            real, imaginary = spectrum[2 * i], spectrum[2 * i + 1]
            power[i] = (real * real + imaginary * imaginary) * scale[i]
        total = _sum(power)
        for band in range(_BAND_COUNT):
            features[band] = _sum(power[edges[band, 0] : edges[band, 1]])
            features[_FIRST_RELATIVE_POWER + band] = features[band] / total
        features[_TOTAL_POWER] = total

        column = _FIRST_RATIO
        for slow in range(_BAND_COUNT - 1):  # The fastest band is in no ratio.
            for fast in range(slow + 1, _BAND_COUNT - 1):
                features[column] = features[slow] / features[fast]
                column += 1
        features[_BETA_OVER_ALPHA_THETA] = features[_BETA] / (features[_ALPHA] + features[_THETA])
        features[_THETA_OVER_ALPHA_BETA] = features[_THETA] / (features[_ALPHA] + features[_BETA])

        peak = edges[_ALPHA, 0]
        for i in range(peak, edges[_ALPHA, 1]):
            if power[i] > power[peak]:
                peak = i
        features[_ALPHA_PEAK_FREQUENCY] = hz[peak]
        features[_MEAN_FREQUENCY] = _dot(power, hz) / total

        # The spectral edge is the bin at which the power reaches half of that under 40 Hz.
        half_power = _sum(power[: edges[_BAND_COUNT, 1]]) / 2
        edge = 0
        power_to_edge = np.float64(power[0])
        while power_to_edge < half_power and edge < len(power) - 1:
            edge += 1
            power_to_edge += power[edge]
        features[_EDGE_FREQUENCY] = hz[edge]
        features[_EDGE_POWER] = power_to_edge
