"""The smallest change of each single feature that reverses a model's call, for many windows at once."""

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel, Values
from pipeline.predictors.protocol import Floats

_PAST_THE_BOUNDARY = 1e-5
"""In standard deviations. A window exactly on the boundary would leave the call to rounding."""
_BISECTIONS = 14


def distances(model: FeatureModel, values: Values) -> Floats:
    """In standard deviations, with the shape (windows, features, down and up).

    It is infinite where no value in the range of the training windows reverses the call, or the feature is missing.
    """
    seen, filled = model.statistics, model.statistics.fill(values)
    found = model.exact_flips(filled)
    if found is None:
        found = _searched(model, filled)
    found += _PAST_THE_BOUNDARY
    reached = filled[..., None] + found * DIRECTIONS * seen.scale[:, None]
    allowed = (seen.lowest[:, None] <= reached) & (reached <= seen.highest[:, None]) & ~np.isnan(values)[..., None]
    return np.where(allowed, found, np.inf)


def shifted(model: FeatureModel, values: Values, position: int, standard_deviations: float) -> NDArray[np.bool_]:
    """The real model's calls with one feature shifted in every window, but not out of the training range."""
    seen, changed = model.statistics, values.astype(np.float64)
    own = changed[:, position]
    lowest, highest = np.minimum(own, seen.lowest[position]), np.maximum(own, seen.highest[position])
    changed[:, position] = (own + standard_deviations * seen.scale[position]).clip(lowest, highest)
    return model.positive(changed)


def _searched(model: FeatureModel, filled: Floats) -> Floats:
    """Try the model's own landmarks along each feature, then close in on the nearest that reverses the call."""
    calls, found = model.score(filled) > 0, np.full((*filled.shape, 2), np.inf)
    for position, scale in enumerate(model.statistics.scale):
        grid = model.landmarks(position)
        tried = np.repeat(filled, len(grid), axis=0)
        tried[:, position] = np.tile(grid, len(filled))
        reverses = (model.score(tried) > 0).reshape(len(filled), -1) != calls[:, None]
        away = (grid - filled[:, position, None])[..., None] * DIRECTIONS / scale
        found[:, position] = np.where(reverses[..., None] & (away > 0), away, np.inf).min(axis=1)
    rows, positions, sides = np.nonzero(np.isfinite(found))
    near, far, tried = np.zeros(len(rows)), found[rows, positions, sides], filled[rows]
    for _ in range(_BISECTIONS if len(rows) else 0):
        middle = (near + far) / 2
        step = middle * DIRECTIONS[sides] * model.statistics.scale[positions]
        tried[np.arange(len(rows)), positions] = filled[rows, positions] + step
        reverses = (model.score(tried) > 0) != calls[rows]
        near, far = np.where(reverses, near, middle), np.where(reverses, middle, far)
    found[rows, positions, sides] = far
    return found
