"""The blinks and muscle bursts of a simulated patient are drawn here once, for all channels to share.

The order of the random draws decides every simulated patient, stored ones included, so it must not change.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.schedule import EPOCH, MINUTE, Schedule, Stage, Stream

# Each chance is for one second, and each pair of sizes is a range in µV.
_BLINK_CHANCE_AWAKE = 0.18
_BLINK_SIZES = (60, 140)
_MUSCLE_CHANCE_AWAKE = 0.012
_MUSCLE_CHANCE_ASLEEP = 0.001
_MUSCLE_SIZES = (8, 25)
_PLANTED_MUSCLE_CHANCE = 0.65
_PLANTED_MUSCLE_SIZES = (6, 14)

_MUSCLE_BURST_SECONDS = 3
_MUSCLE_BAND_HZ = (20, 120)
_MUSCLE_WAVEFORM_COUNT = 1024
_BLINK_WAVEFORM_COUNT = 16
_BLINK_WIDTH_SECONDS = 0.07


class Artefacts:
    """The artefacts in each second of a simulation. One is a size times a waveform that lasts that second.

    Attributes:
        preictal: Whether each second is in the period of change before a seizure.
        blinks: The size in µV of each second's blink, or 0.
        muscle: The size in µV of each second's everyday muscle activity, or 0.
        planted_muscle: The size in µV of the muscle that the planted channels also get before seizures, or 0.
        waveform_numbers: Which waveform each second uses, modulo the number of waveforms.
        muscle_waveforms: Bursts of noise, with the shape (waveforms, samples in a second).
        blink_waveforms: Bumps of height 1, with the shape (waveforms, samples in a second).
    """

    def __init__(self, recipe: Recipe, schedule: Schedule) -> None:
        rng = np.random.default_rng([recipe.seed, Stream.ARTEFACTS])
        total_seconds = schedule.seconds
        awake = np.repeat(schedule.stages == Stage.AWAKE, EPOCH)
        self.preictal = _preictal_seconds(recipe, schedule)

        blinking = awake & (rng.random(total_seconds) < _BLINK_CHANCE_AWAKE)
        self.blinks = _draw_sizes(rng, blinking, _BLINK_SIZES)

        burst_starts = rng.random(total_seconds) < np.where(awake, _MUSCLE_CHANCE_AWAKE, _MUSCLE_CHANCE_ASLEEP)
        bursting = np.convolve(burst_starts, np.ones(_MUSCLE_BURST_SECONDS))[:total_seconds] > 0
        self.muscle = _draw_sizes(rng, bursting, _MUSCLE_SIZES)

        # These are drawn for every truth, so that what follows is the same for all of them.
        planted = self.preictal & (rng.random(total_seconds) < _PLANTED_MUSCLE_CHANCE)
        self.planted_muscle = _draw_sizes(rng, planted, _PLANTED_MUSCLE_SIZES) * np.float32(recipe.effect)
        if recipe.truth != Truth.MUSCLE:
            self.planted_muscle[:] = 0

        self.waveform_numbers = rng.integers(0, _MUSCLE_WAVEFORM_COUNT, total_seconds, dtype=np.int16)
        self.muscle_waveforms = _draw_muscle_waveforms(rng, recipe.rate)
        self.blink_waveforms = _blink_waveforms(recipe.rate)


def _preictal_seconds(recipe: Recipe, schedule: Schedule) -> NDArray[np.bool_]:
    preictal = np.zeros(schedule.seconds, dtype=bool)
    duration = int(recipe.preictal_minutes * MINUTE)
    for onset, _ in schedule.seizures:
        preictal[max(onset - duration, 0) : onset] = True
    return preictal


def _draw_sizes(rng: np.random.Generator, present: NDArray[np.bool_], limits: tuple[int, int]) -> NDArray[np.float32]:
    """Return a random size within `limits` for each second that `present` marks, and 0 for the others."""
    sizes = rng.uniform(*limits, len(present)).astype(np.float32)
    sizes[~present] = 0
    return sizes


def _draw_muscle_waveforms(rng: np.random.Generator, rate: int) -> NDArray[np.float32]:
    """Return one-second bursts of noise in the muscle band, with RMS 1. They are tapered, so they add no slow power."""
    low, high = _MUSCLE_BAND_HZ
    hz = np.fft.rfftfreq(rate, 1 / rate)
    in_band = (hz >= low) & (hz <= high)
    spectra = np.fft.rfft(rng.standard_normal((_MUSCLE_WAVEFORM_COUNT, rate))) * in_band
    bursts = np.fft.irfft(spectra, rate) * np.hanning(rate)
    return (bursts / bursts.std()).astype(np.float32)


def _blink_waveforms(rate: int) -> NDArray[np.float32]:
    """Return one-second Gaussian bumps, whose peaks are spread over the middle half of the second."""
    peaks = np.linspace(0.25, 0.75, _BLINK_WAVEFORM_COUNT)
    seconds_from_peak = np.arange(rate) / rate - peaks[:, None]
    return np.exp(-0.5 * (seconds_from_peak / _BLINK_WIDTH_SECONDS) ** 2).astype(np.float32)
