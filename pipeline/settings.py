"""The settings hold the numbers of the method, with their defaults."""

import math
from dataclasses import dataclass
from typing import Any, Self

from pipeline.errors import InputError

LONGEST_PERIOD_MINUTES = 7 * 24 * 60
ARCHITECTURES = ("compact", "published")


def check_range(what: str, value: float, low: float, high: float) -> None:
    """Raise an `InputError` unless `value` lies in [low, high]. The message starts with `what`."""
    if not (math.isfinite(value) and low <= value <= high):
        raise InputError(f"{what} must be between {low:g} and {high:g}, not {value:g}.")


@dataclass(frozen=True)
class Settings:
    """These settings decide how seizures are split, models searched and alarms raised.

    Attributes:
        sop_grid: The seizure occurrence periods (SOP) that the search tries, in minutes.
        k_grid: The numbers of features that the search tries.
        sph_minutes: The seizure prediction horizon (SPH): how long before the onset an alarm must come.
        threshold: The Firing Power above which an alarm is raised.
        postictal_minutes: The time after each seizure that is left out of training and scoring.
        lead_hours: The time without seizures that makes the next one a lead seizure.
        training_seizures: How many of the first lead seizures are trained on. The rest are tested.
        seed: The seed of every random choice.
        c_grid: The values of the SVMs' regularisation, C, that the search tries.
        architecture: The CNN's layers, `compact` or `published`.
        own_sop: Whether the CNN searches the SOP itself, rather than take the logistic search's.
        epochs: The most passes that a CNN makes over its training windows.
    """

    sop_grid: tuple[float, ...] = (30, 40, 50, 60)
    k_grid: tuple[int, ...] = (3, 5, 7, 10, 15, 20, 30)
    sph_minutes: float = 10
    threshold: float = 0.7
    postictal_minutes: float = 30
    lead_hours: float = 4.5
    training_seizures: int = 3
    seed: int = 0
    c_grid: tuple[float, ...] = tuple(2.0**power for power in range(-10, 9, 2))
    architecture: str = "compact"
    own_sop: bool = False
    epochs: int = 30

    def __post_init__(self) -> None:
        if not self.sop_grid or not self.k_grid or not self.c_grid:
            raise InputError("The search needs at least one preictal period, number of features and C.")
        for sop in self.sop_grid:
            check_range("The preictal period (SOP) in minutes", sop, 1, LONGEST_PERIOD_MINUTES)
        for k in self.k_grid:
            check_range("The number of features", k, 1, 1000)
        check_range("The horizon (SPH) in minutes", self.sph_minutes, 0, LONGEST_PERIOD_MINUTES)
        check_range("The alarm threshold", self.threshold, 0, 1)
        check_range("The postictal time in minutes", self.postictal_minutes, 0, LONGEST_PERIOD_MINUTES)
        check_range("The hours before a lead seizure", self.lead_hours, 0, 1000)
        check_range("The number of training seizures", self.training_seizures, 2, 1000)
        check_range("The seed", self.seed, 0, 100_000_000)
        check_range("The number of epochs", self.epochs, 1, 10_000)
        for c in self.c_grid:
            check_range("The SVMs' C", c, 1e-9, 1e9)
        if self.architecture not in ARCHITECTURES:
            raise InputError(f"The architecture must be {' or '.join(ARCHITECTURES)}, not “{self.architecture}”.")

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        grids: dict[str, Any] = {name: tuple(value) for name, value in data.items() if name.endswith("_grid")}
        return cls(**data | grids)


@dataclass(frozen=True)
class FeatureSettings:
    """These settings decide how a signal becomes features.

    Attributes:
        window_seconds: The length of a window. Windows do not overlap.
        filter: Whether the signal is high-passed and notched first.
        high_pass_hz: The cut-off of the high-pass filter.
        mains_hz: The mains frequencies to notch, with their harmonics. Both are notched unless one is named: files
            do not say which applies, and finding out from the signal would let later samples change earlier features.
        wavelet_levels: The number of octaves in the wavelet transform.
    """

    window_seconds: float = 5
    filter: bool = True
    high_pass_hz: float = 0.5
    mains_hz: tuple[float, ...] = (50, 60)
    wavelet_levels: int = 5

    def __post_init__(self) -> None:
        check_range("The window in seconds", self.window_seconds, 1, 600)
        check_range("The high-pass in Hz", self.high_pass_hz, 0.01, 10)
        check_range("The number of wavelet levels", self.wavelet_levels, 1, 8)
        for mains in self.mains_hz:
            check_range("The mains frequency in Hz", mains, 10, 1000)
