"""A fitted linear model, as plain numbers that can be stored and explained."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Each array has one value for each of `features`, all from the training windows."""

    features: tuple[str, ...]
    intercept: float
    coefficients: Floats
    """In log-odds per standard deviation."""
    median: Floats
    mean: Floats
    scale: Floats
    lowest: Floats
    highest: Floats

    @property
    def slopes(self) -> Floats:
        """In log-odds per unit of each feature."""
        return self.coefficients / self.scale

    def fill(self, values: NDArray[np.floating]) -> Floats:
        """Put the training median where a feature is missing."""
        return np.where(np.isnan(values), self.median, values)

    def contributions(self, values: NDArray[np.floating]) -> Floats:
        """What each feature adds to each window's score."""
        return (self.fill(values) - self.mean) * self.slopes

    def score(self, values: NDArray[np.floating]) -> Floats:
        """The log-odds that each window is preictal."""
        return np.asarray(self.contributions(values).sum(axis=-1) + self.intercept)

    def positive(self, values: NDArray[np.floating]) -> NDArray[np.bool_]:
        """Whether each window is called preictal. One with none of the features is missing, so negative."""
        return np.asarray((self.score(values) > 0) & ~np.isnan(values).all(axis=-1))

    def to_json(self) -> dict[str, Any]:
        return {"kind": "linear"} | {f.name: np.asarray(getattr(self, f.name)).tolist() for f in fields(self)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        arrays = {f.name: np.array(data[f.name], dtype=np.float64) for f in fields(cls)[2:]}
        return cls(tuple(data["features"]), data["intercept"], **arrays)
