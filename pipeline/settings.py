"""The numbers of the method, with their defaults."""

import math
from dataclasses import dataclass
from typing import Any, Self

from pipeline.errors import InputError

LONGEST_PERIOD_MINUTES = 7 * 24 * 60
ARCHITECTURES = ("compact", "published")


def check_range(what: str, value: float, low: float, high: float) -> None:
    if not (math.isfinite(value) and low <= value <= high):
        raise InputError(f"{what} must be between {low:g} and {high:g}, not {value:g}.")


@dataclass(frozen=True)
class Settings:
    """How seizures are split, models searched and alarms raised."""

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
    """Whether the CNN searches the preictal period itself, rather than take the logistic search's."""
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
    """How a signal becomes features.

    Both mains frequencies are notched unless one is named: files do not say which applies, and
    finding out from the signal would let later samples change earlier features.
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
