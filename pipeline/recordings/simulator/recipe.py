"""A `Recipe` holds everything that decides a simulated patient. The same recipe gives the same samples."""

from dataclasses import dataclass
from enum import StrEnum

from pipeline.errors import InputError
from pipeline.recordings.channels import TEN_TWENTY
from pipeline.settings import check_range


class Truth(StrEnum):
    """What really comes before a simulated patient's seizures, which an explanation should then find."""

    BROADBAND = "broadband"
    """Power rises at every frequency on the planted channels before each seizure."""
    MUSCLE = "muscle"
    """Muscle bursts crowd the planted channels before each seizure. The brain does not change."""
    WAKING = "waking"
    """Seizures follow waking up, and nothing else announces them."""
    NOTHING = "nothing"
    """Seizures come at random."""


@dataclass(frozen=True)
class Recipe:
    """The choices that make a simulated patient. A value out of range raises an `InputError`."""

    truth: Truth = Truth.BROADBAND
    seed: int = 0
    channels: tuple[str, ...] = TEN_TWENTY
    planted: tuple[str, ...] = ("F7", "T7")
    """The channels where seizures start, and where any preictal change is."""
    seizures: int = 6
    """The number of seizures."""
    hours_apart: float = 8
    """The least time between onsets, and before the first."""
    preictal_minutes: float = 50
    """How long before an onset the change begins."""
    effect: float = 2.0
    """The factor by which a broadband change raises the amplitude. Planted muscle bursts are about 10 µV times it."""
    rate: int = 256
    """The sampling rate in Hz."""
    start: str = "2001-01-01T09:00:00"
    """The wall-clock time of the first sample, in ISO 8601."""

    def __post_init__(self) -> None:
        unknown = [name for name in self.channels if name not in TEN_TWENTY]
        if unknown:
            raise InputError(f"{', '.join(unknown)} cannot be simulated. Choose from {', '.join(TEN_TWENTY)}.")
        if len(set(self.channels)) < len(self.channels):
            raise InputError("A channel is named twice. Name each once.")
        if not self.planted or not set(self.planted) <= set(self.channels):
            raise InputError(f"The planted channels must be among the simulated: {', '.join(self.channels)}.")
        check_range("The seed", self.seed, 0, 2**63)
        check_range("The number of seizures", self.seizures, 1, 100)
        check_range("The hours between seizures", self.hours_apart, 1, 48)
        check_range("The preictal change in minutes", self.preictal_minutes, 1, self.hours_apart * 60)
        check_range("The effect", self.effect, 1, 10)
        check_range("The sampling rate in Hz", self.rate, 64, 2048)
