"""A patient's origin says where the features came from, with all that is needed to read the raw EEG again."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self

from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.settings import FeatureSettings


class OriginKind(StrEnum):
    """Features are computed from recorded EEG, imported as a table, or computed from simulated EEG."""

    EEG = "eeg"
    TABLE = "table"
    SIMULATION = "simulation"


@dataclass(frozen=True)
class LinkedFile:
    """An imported file stays where it is, and is known by its path and checksum."""

    path: str
    sha256: str
    modified: int
    """The time of its last change, in nanoseconds since 1970. While that stays the same, it is not summed again."""


@dataclass(frozen=True)
class Origin:
    """An origin describes an import's input. A field that does not apply to its kind is None, and is not stored."""

    kind: OriginKind
    simulated: bool = False
    recipe: Recipe | None = None
    """What a simulation is regenerated from."""
    settings: FeatureSettings | None = None
    """How the features were computed. A table came with its own."""
    unit: str | None = None
    channels: tuple[str, ...] | None = None
    """The unit and the channels that the user gave for EDF or BDF files. Both are empty if none were given."""
    starts: tuple[str, ...] | None = None
    """When each of those files starts, in ISO 8601."""
    samples: tuple[str, ...] | None = None
    """The checksum of each recording that came from memory, and so cannot be read again."""
    files: tuple[LinkedFile, ...] = ()
    layout: str = ""
    """How the input was organised, in words."""

    @property
    def has_eeg(self) -> bool:
        """Whether the raw EEG can be read again, from files or from a recipe."""
        return self.recipe is not None or self.starts is not None

    @property
    def has_flags(self) -> bool:
        """Whether the signal's quality was flagged, which takes the signal."""
        return self.kind is not OriginKind.TABLE

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def deciding_features(self) -> dict[str, Any]:
        """Return the part of `to_json` that decides the features, so without where or how the files lie."""
        return {name: value for name, value in self.to_json().items() if name not in ("files", "layout")}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = _with_tuples(data)
        fields["kind"] = OriginKind(data["kind"])
        fields["files"] = tuple(LinkedFile(**file) for file in data["files"])
        if "settings" in data:
            fields["settings"] = FeatureSettings(**_with_tuples(data["settings"]))
        if "recipe" in data:
            recipe = _with_tuples(data["recipe"])
            recipe["truth"] = Truth(recipe["truth"])
            fields["recipe"] = Recipe(**recipe)
        return cls(**fields)


def _with_tuples(data: dict[str, Any]) -> dict[str, Any]:
    """Return a copy with tuples for JSON's lists, so that what is built from it can be hashed."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
