"""The samples of one simulated channel, for any span of time.

The background is made an epoch at a time: noise is shaped to that epoch's spectrum and faded into
its neighbours. The random stream can jump to any epoch, and what happens in each second is drawn
beforehand, so a block is the same however it is asked for.
"""

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from scipy.signal import lfilter

from pipeline.recordings.channels import TEN_TWENTY
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.schedule import EPOCH, MINUTE, Schedule, Stage

FADE = 2
"""Seconds over which one epoch gives way to the next."""
# RMS in µV for each stage (rows) of: 1/f background, slow waves, theta, alpha and spindles.
_RMS = np.array([[14, 2, 3, 11, 0], [11, 12, 7, 2, 4], [11, 38, 8, 1, 2], [10, 4, 7, 2, 0]], dtype=float)
_PEAKS = ((1.3, 0.8), (6.0, 1.2), (10.0, 0.8), (12.3, 0.6))
_ALPHA = {"O": 1.0, "P": 0.75, "C": 0.45, "T": 0.4, "F": 0.25}
_BLINK = {"Fp1": 1.0, "Fp2": 1.0, "F7": 0.35, "F8": 0.35, "F3": 0.3, "F4": 0.3, "Fz": 0.3}
_MUSCLE = {"T7": 1.0, "T8": 1.0, "F7": 0.8, "F8": 0.8, "Fp1": 0.6, "Fp2": 0.6}
_BANK_SECONDS = 1024


def _drift(rng: np.random.Generator, epochs: int, size: float) -> NDArray[np.float64]:
    """A gain that wanders around 1 over tens of minutes."""
    memory = 0.97
    return np.exp(size * lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(epochs)))


class Artefacts:
    """The size in µV of the blink and of the muscle burst in each second, which all channels share."""

    def __init__(self, recipe: Recipe, schedule: Schedule) -> None:
        rng = np.random.default_rng([recipe.seed, 1])
        total = schedule.seconds
        awake = np.repeat(schedule.stages == Stage.AWAKE, EPOCH)
        self.preictal = np.zeros(total, dtype=bool)
        for onset, _ in schedule.seizures:
            self.preictal[max(onset - int(recipe.preictal_minutes * MINUTE), 0) : onset] = True
        self.blinks = (awake & (rng.random(total) < 0.18)) * rng.uniform(60, 140, total).astype(np.float32)
        starts = rng.random(total) < np.where(awake, 0.012, 0.001)
        bursting = np.convolve(starts, np.ones(3))[:total] > 0
        self.muscle = bursting * rng.uniform(8, 25, total).astype(np.float32)
        crowded = self.preictal & (rng.random(total) < 0.65) & (recipe.truth == Truth.MUSCLE)
        self.planted_muscle = crowded * rng.uniform(6, 14, total).astype(np.float32) * np.float32(recipe.effect)
        self.pick = rng.integers(0, _BANK_SECONDS, total, dtype=np.int16)

        # One-second bursts of 20–120 Hz noise to pick from, tapered so that they add no slow power.
        hz = np.fft.rfftfreq(recipe.rate, 1 / recipe.rate)
        noise = np.fft.rfft(rng.standard_normal((_BANK_SECONDS, recipe.rate))) * ((hz >= 20) & (hz <= 120))
        bank = np.fft.irfft(noise, recipe.rate) * np.hanning(recipe.rate)
        self.bursts = (bank / bank.std()).astype(np.float32)
        within = np.arange(recipe.rate) / recipe.rate - np.linspace(0.25, 0.75, 16)[:, None]
        self.blink_shapes = np.exp(-0.5 * (within / 0.07) ** 2).astype(np.float32)


class Channel:
    def __init__(self, name: str, recipe: Recipe, schedule: Schedule, artefacts: Artefacts) -> None:
        self._name, self._recipe, self._schedule, self._artefacts = name, recipe, schedule, artefacts
        self._number = TEN_TWENTY.index(name)
        self._planted = name in recipe.planted
        rng = np.random.default_rng([recipe.seed, 2, self._number])
        epochs = len(schedule.stages)
        rms = _RMS[schedule.stages] * [1, 1, 1, _ALPHA[name[0]], 1]
        rms *= np.column_stack([_drift(rng, epochs, size) for size in (0.08, 0.15, 0.15, 0.2, 0.15)])
        if self._planted and recipe.truth == Truth.BROADBAND:
            rms[artefacts.preictal[::EPOCH]] *= recipe.effect
        self._power = (rms**2).astype(np.float32)

        self._frame = (EPOCH + FADE) * recipe.rate
        hz = np.fft.rfftfreq(self._frame, 1 / recipe.rate)
        background = (hz > 0.1) / np.maximum(hz, 0.5) ** 1.5
        shapes = np.array([background, *(np.exp(-0.5 * ((hz - peak) / width) ** 2) for peak, width in _PEAKS)])
        # Scaled so that uniform noise of width 1 in each bin gives each component a variance of 1.
        self._shapes = (shapes / shapes.sum(axis=1, keepdims=True) * 3 * self._frame**2).astype(np.float32)
        angle = (np.arange(FADE * recipe.rate) + 0.5) / (FADE * recipe.rate) * np.pi / 2
        self._fade_in, self._fade_out = np.sin(angle).astype(np.float32), np.cos(angle).astype(np.float32)

    def samples(self, first: int, stop: int) -> NDArray[np.float64]:
        """Samples `first` up to `stop`, counted from the start of the simulation, in µV."""
        rate = self._recipe.rate
        epochs = range(first // (EPOCH * rate), -(-stop // (EPOCH * rate)))
        signal = self._background(epochs).reshape(-1, rate)
        span = slice(epochs.start * EPOCH, epochs.stop * EPOCH)
        self._add_artefacts(signal, span)
        self._add_seizures(signal, span)
        return signal.ravel()[first - span.start * rate : stop - span.start * rate].astype(np.float64)

    def _background(self, epochs: range) -> NDArray[np.float32]:
        bins = self._shapes.shape[1]
        stream = np.random.PCG64([self._recipe.seed, 3, self._number])
        stream.advance(epochs.start * bins)  # One step gives two float32 values, so one bin.
        noise = np.random.Generator(stream).random((len(epochs) + 1, 2 * bins), dtype=np.float32)
        noise -= np.float32(0.5)
        spectra = noise.view(np.complex64)
        power = self._power[np.maximum(np.arange(epochs.start - 1, epochs.stop), 0)]
        spectra *= np.sqrt(np.einsum("ec,cf->ef", power, self._shapes))
        frames = scipy.fft.irfft(spectra, self._frame)
        fade = len(self._fade_in)
        signal = frames[1:, :-fade].copy()
        signal[:, :fade] = signal[:, :fade] * self._fade_in + frames[:-1, -fade:] * self._fade_out
        return np.asarray(signal)

    def _add_artefacts(self, signal: NDArray[np.float32], span: slice) -> None:
        shared = self._artefacts
        muscle = shared.muscle[span] * _MUSCLE.get(self._name, 0.25)
        if self._planted:
            muscle += shared.planted_muscle[span]
        blinks = shared.blinks[span] * _BLINK.get(self._name, 0)
        for sizes, shapes, shift in (
            (muscle, shared.bursts, 53 * self._number),
            (blinks, shared.blink_shapes, 0),
        ):
            rows = np.flatnonzero(sizes)
            signal[rows] += sizes[rows, None] * shapes[(shared.pick[span][rows] + shift) % len(shapes)]

    def _add_seizures(self, signal: NDArray[np.float32], span: slice) -> None:
        """A sharp rhythm that slows from 7 to 3 Hz, strongest at the planted channels."""
        rate = self._recipe.rate
        for onset, end in self._schedule.seizures:
            first, stop = max(onset, span.start), min(end, span.stop)
            if first < stop:
                t = np.arange((first - onset) * rate, (stop - onset) * rate).reshape(-1, rate) / rate
                phase = 2 * np.pi * (7 * t - 2 * t**2 / (end - onset))
                size = (160 if self._planted else 50) * np.sqrt(np.sin(np.pi * t / (end - onset)))
                signal[first - span.start : stop - span.start] += size * (np.sin(phase) + 0.4 * np.cos(2 * phase))
