"""A `Channel` generates the samples of one simulated electrode, for any span of time.

The background is made an epoch at a time: noise is shaped to that epoch's spectrum and faded into
its neighbours. The random stream can jump to any epoch, and what happens in each second is drawn
beforehand, so a block is the same however it is asked for.

A stored simulation is regenerated from its recipe, so a change to the arithmetic here changes stored patients' EEG.
"""

import math

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from scipy.signal import lfilter

from pipeline.recordings.channels import TEN_TWENTY
from pipeline.recordings.simulator.artefacts import Artefacts
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.schedule import EPOCH, Schedule, Stream

FADE = 2
"""The seconds over which one epoch gives way to the next."""

# The background is a sum of five components: 1/f noise, slow waves, theta, alpha and spindles.
_RMS_MICROVOLTS = np.array(
    [
        [14, 2, 3, 11, 0],  # Awake
        [11, 12, 7, 2, 4],  # Light sleep
        [11, 38, 8, 1, 2],  # Deep sleep
        [10, 4, 7, 2, 0],  # REM sleep
    ],
    dtype=float,
)
_ALPHA_COMPONENT = 3
_DRIFT_SIZES = (0.08, 0.15, 0.15, 0.2, 0.15)
_DRIFT_MEMORY = 0.97
# The peak and the width in Hz of each component but the first.
_RHYTHMS = ((1.3, 0.8), (6.0, 1.2), (10.0, 0.8), (12.3, 0.6))

# How strongly each part of the scalp shows alpha, blinks and muscle.
_ALPHA_GAIN_BY_LOBE = {"O": 1.0, "P": 0.75, "C": 0.45, "T": 0.4, "F": 0.25}
_BLINK_GAIN = {"Fp1": 1.0, "Fp2": 1.0, "F7": 0.35, "F8": 0.35, "F3": 0.3, "F4": 0.3, "Fz": 0.3}
_MUSCLE_GAIN = {"T7": 1.0, "T8": 1.0, "F7": 0.8, "F8": 0.8, "Fp1": 0.6, "Fp2": 0.6}
_MUSCLE_GAIN_ELSEWHERE = 0.25
_MUSCLE_WAVEFORM_STEP = 53

_SEIZURE_MICROVOLTS_PLANTED = 160
_SEIZURE_MICROVOLTS_ELSEWHERE = 50


class Channel:
    """One simulated electrode: background activity, with artefacts and seizures added to it."""

    def __init__(self, name: str, recipe: Recipe, schedule: Schedule, artefacts: Artefacts) -> None:
        self._name = name
        self._recipe = recipe
        self._schedule = schedule
        self._artefacts = artefacts
        self._number = TEN_TWENTY.index(name)
        self._planted = name in recipe.planted
        self._power = self._draw_power()
        # A frame is an epoch together with the start of the next, over which it fades out.
        self._frame_samples = (EPOCH + FADE) * recipe.rate
        self._spectra = _component_spectra(self._frame_samples, recipe.rate)
        self._fade_in, self._fade_out = _crossfade(FADE * recipe.rate)

    def _draw_power(self) -> NDArray[np.float32]:
        """Return the power in µV² of the background, with the shape (epochs, components)."""
        rng = np.random.default_rng([self._recipe.seed, Stream.DRIFT, self._number])
        stages = self._schedule.stages
        rms = _RMS_MICROVOLTS[stages]
        rms[:, _ALPHA_COMPONENT] *= _ALPHA_GAIN_BY_LOBE[self._name[0]]
        rms *= np.column_stack([_draw_drift(rng, len(stages), size) for size in _DRIFT_SIZES])
        if self._planted and self._recipe.truth == Truth.BROADBAND:
            preictal_epochs = self._artefacts.preictal[::EPOCH]
            rms[preictal_epochs] *= self._recipe.effect
        return (rms**2).astype(np.float32)

    def samples(self, first: int, stop: int) -> NDArray[np.float64]:
        """Return the samples from `first` up to `stop`, counted from the start of the simulation, in µV."""
        rate = self._recipe.rate
        epoch_samples = EPOCH * rate
        epochs = range(first // epoch_samples, math.ceil(stop / epoch_samples))
        span = slice(epochs.start * EPOCH, epochs.stop * EPOCH)
        signal = self._background(epochs).reshape(-1, rate)
        self._add_artefacts(signal, span)
        self._add_seizures(signal, span)
        skipped = epochs.start * epoch_samples
        return signal.ravel()[first - skipped : stop - skipped].astype(np.float64)

    def _background(self, epochs: range) -> NDArray[np.float32]:
        """Return the background in µV, with the shape (epochs, samples in an epoch).

        The frame before the first epoch is made too, because it fades out over that epoch's start.
        """
        frame_epochs = np.maximum(np.arange(epochs.start - 1, epochs.stop), 0)
        spectra = self._white_spectra(epochs.start, len(frame_epochs))
        # Weight the components' spectra by their power in each epoch, and add them up.
        spectra *= np.sqrt(np.einsum("ec,cf->ef", self._power[frame_epochs], self._spectra))
        frames = scipy.fft.irfft(spectra, self._frame_samples)

        fade = len(self._fade_in)
        signal = frames[1:, :-fade].copy()
        previous_tails = frames[:-1, -fade:]
        signal[:, :fade] = signal[:, :fade] * self._fade_in + previous_tails * self._fade_out
        return np.asarray(signal)

    def _white_spectra(self, first_frame: int, frame_count: int) -> NDArray[np.complex64]:
        """Return noise with the shape (frames, frequency bins), whose two parts are uniform from −0.5 to 0.5."""
        bins = self._spectra.shape[1]
        stream = np.random.PCG64([self._recipe.seed, Stream.BACKGROUND, self._number])
        stream.advance(first_frame * bins)  # One step gives two float32 values, so one bin.
        noise = np.random.Generator(stream).random((frame_count, 2 * bins), dtype=np.float32)
        noise -= np.float32(0.5)
        return noise.view(np.complex64)

    def _add_artefacts(self, signal: NDArray[np.float32], span: slice) -> None:
        """Add muscle and blinks to `signal`, which has one row for each second of `span`."""
        artefacts = self._artefacts
        waveform_numbers = artefacts.waveform_numbers[span]

        muscle = artefacts.muscle[span] * _MUSCLE_GAIN.get(self._name, _MUSCLE_GAIN_ELSEWHERE)
        if self._planted:
            muscle += artefacts.planted_muscle[span]
        # Each channel gets a different burst of muscle in the same second, while a blink is the same on all.
        muscle_numbers = waveform_numbers + _MUSCLE_WAVEFORM_STEP * self._number
        _add_waveforms(signal, muscle, artefacts.muscle_waveforms, muscle_numbers)

        blinks = artefacts.blinks[span] * _BLINK_GAIN.get(self._name, 0)
        _add_waveforms(signal, blinks, artefacts.blink_waveforms, waveform_numbers)

    def _add_seizures(self, signal: NDArray[np.float32], span: slice) -> None:
        """Add the seizures to `signal`, which has one row for each second of `span`."""
        rate = self._recipe.rate
        peak = _SEIZURE_MICROVOLTS_PLANTED if self._planted else _SEIZURE_MICROVOLTS_ELSEWHERE
        for onset, end in self._schedule.seizures:
            first = max(onset, span.start)
            stop = min(end, span.stop)
            if first < stop:
                since_onset = np.arange((first - onset) * rate, (stop - onset) * rate).reshape(-1, rate) / rate
                signal[first - span.start : stop - span.start] += _seizure_rhythm(since_onset, end - onset, peak)


def _draw_drift(rng: np.random.Generator, epochs: int, size: float) -> NDArray[np.float64]:
    """Return a gain for each epoch that wanders around 1 over tens of minutes. `size` is the SD of its logarithm."""
    wander = lfilter([np.sqrt(1 - _DRIFT_MEMORY**2)], [1, -_DRIFT_MEMORY], rng.standard_normal(epochs))
    return np.exp(size * wander)


def _component_spectra(frame_samples: int, rate: int) -> NDArray[np.float32]:
    """Return the background's power spectra, with the shape (components, frequency bins).

    They are scaled so that uniform noise of width 1 in each bin gives each component a variance of 1.
    """
    hz = np.fft.rfftfreq(frame_samples, 1 / rate)
    one_over_f = np.where(hz > 0.1, 1 / np.maximum(hz, 0.5) ** 1.5, 0)  # It is level below 0.5 Hz.
    rhythms = [np.exp(-0.5 * ((hz - peak) / width) ** 2) for peak, width in _RHYTHMS]
    spectra = np.array([one_over_f, *rhythms])
    return (spectra / spectra.sum(axis=1, keepdims=True) * 3 * frame_samples**2).astype(np.float32)


def _crossfade(samples: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the gains for fading in and for fading out. Their squares add up to 1, so the power stays level."""
    angle = (np.arange(samples) + 0.5) / samples * np.pi / 2
    return np.sin(angle).astype(np.float32), np.cos(angle).astype(np.float32)


def _add_waveforms(
    signal: NDArray[np.float32], sizes: NDArray[np.float32], waveforms: NDArray[np.float32], numbers: NDArray[np.int16]
) -> None:
    """Add to each row of `signal` its entry in `sizes` times the waveform that its entry in `numbers` picks."""
    rows = np.flatnonzero(sizes)
    signal[rows] += sizes[rows, None] * waveforms[numbers[rows] % len(waveforms)]


def _seizure_rhythm(since_onset: NDArray[np.float64], duration: int, peak: float) -> NDArray[np.float64]:
    """Return a sharp rhythm that slows from 7 to 3 Hz, and swells to `peak` µV halfway. Times are in seconds."""
    phase = 2 * np.pi * (7 * since_onset - 2 * since_onset**2 / duration)
    envelope = peak * np.sqrt(np.sin(np.pi * since_onset / duration))
    return envelope * (np.sin(phase) + 0.4 * np.cos(2 * phase))
