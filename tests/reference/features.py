"""The 59 features of one window, straight from their definitions, with SciPy and PyWavelets."""

from itertools import combinations

import numpy as np
import pywt
from scipy import signal, stats

BANDS = {
    "delta": (0.5, 4),
    "theta": (4, 8),
    "alpha": (8, 13),
    "beta": (13, 30),
    "gamma1": (30, 47),
    "gamma2": (53, 75),
    "gamma3": (75, 97),
    "gamma4": (103, 128),
}


def filtered(x, fs, mains=(50, 60)):
    sos = signal.butter(4, 0.5, "highpass", fs=fs, output="sos")
    y = signal.sosfilt(sos, x - x[0])
    for hz in {base * harmonic for base in mains for harmonic in range(1, 50)}:
        if hz < fs / 2 - 1:
            y = signal.lfilter(*signal.iirnotch(hz, hz, fs), y)
    return y


def features(x, fs, levels=5):
    f, p = signal.periodogram(x, fs, "hann")
    f, p = f.round(9), p * f[1]
    power = {band: p[(f >= low) & (f < high)].sum() for band, (low, high) in BANDS.items() if high <= fs / 2}
    out = {f"power_{band}": value for band, value in power.items()}
    out |= {f"relative_{band}": value / p.sum() for band, value in power.items()}
    out["total_power"] = p.sum()
    out |= {f"ratio_{a}_{b}": power[a] / power[b] for a, b in combinations(power, 2) if b != "gamma4"}
    if "beta" in power:
        out["ratio_beta_alphatheta"] = power["beta"] / (power["alpha"] + power["theta"])
        out["ratio_theta_alphabeta"] = power["theta"] / (power["alpha"] + power["beta"])
    alpha = (f >= 8) & (f < 13)
    out["alpha_peak_frequency"] = f[alpha][p[alpha].argmax()]
    out["mean_frequency"] = np.average(f, weights=p)
    running = np.cumsum(p)
    edge = np.argmax(running >= p[f < 40].sum() / 2)
    out["edge_frequency"], out["edge_power"] = f[edge], running[edge]

    size = np.abs(x)
    out |= {"mean_amplitude": size.mean(), "amplitude_std": size.std()}
    out["normalised_amplitude"] = size.mean() / size.max()
    out |= {"skewness": stats.skew(x), "kurtosis": stats.kurtosis(x, fisher=False), "activity": x.var()}
    out["mobility"] = np.diff(x).std() / x.std()
    out["complexity"] = np.diff(x, 2).std() / np.diff(x).std() / out["mobility"]
    autocorrelation = signal.correlate(x - x.mean(), x - x.mean())[len(x) - 1 :]
    out["decorrelation_time"] = np.argmax(autocorrelation <= 0) / fs
    approximation = np.array(x)
    for level in range(1, levels + 1):
        approximation, detail = pywt.dwt(approximation, "db4", "periodization")
        out[f"wavelet_d{level}"] = np.sum(detail**2) / len(x)
    out[f"wavelet_a{levels}"] = np.sum(approximation**2) / len(x)
    return out
