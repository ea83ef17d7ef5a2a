"""The smallest change of each single feature that reverses a model's call, for many windows at once."""

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.feature_model import DIRECTIONS, FeatureModel, Values
from pipeline.predictors.protocol import Floats

_PAST_THE_BOUNDARY = 1e-5
"""Each change goes this many standard deviations further. On the boundary itself, rounding would decide the call."""
_BISECTIONS = 14


def distances(model: FeatureModel, values: Values) -> Floats:
    """Return how far each feature must move, with the others held still, to reverse the call on each window.

    Args:
        model: The model whose calls are to be reversed.
        values: The windows, with the shape (windows, features).

    Returns:
        Distances in standard deviations, with the shape (windows, features, down and up). A distance is infinite
        where the feature is missing, or where no value in the range of the training windows reverses the call.
    """
    training = model.statistics
    filled = training.fill_missing(values)
    needed = model.exact_flips(filled)
    if needed is None:
        needed = _bisect(model, filled, _distances_to_landmarks(model, filled))
    needed += _PAST_THE_BOUNDARY
    reached = filled[..., None] + needed * DIRECTIONS * training.scale[:, None]
    in_range = (training.lowest[:, None] <= reached) & (reached <= training.highest[:, None])
    is_known = ~np.isnan(values)[..., None]
    return np.where(in_range & is_known, needed, np.inf)


def shorter_way(down_and_up: Floats) -> float:
    """Return the smaller of one feature's two distances, with a minus sign if it is the one downwards."""
    return float(down_and_up.min() * DIRECTIONS[down_and_up.argmin()])


def calls_after_shift(
    model: FeatureModel, values: Values, feature_index: int, standard_deviations: float
) -> NDArray[np.bool_]:
    """Return the model's calls with the feature at `feature_index` shifted in every window.

    The shift stops at the edge of the training range. A value that is already outside it goes no further out.
    """
    training = model.statistics
    shifted = values.astype(np.float64)
    actual = shifted[:, feature_index]
    lowest = np.minimum(actual, training.lowest[feature_index])
    highest = np.maximum(actual, training.highest[feature_index])
    shifted[:, feature_index] = (actual + standard_deviations * training.scale[feature_index]).clip(lowest, highest)
    return model.calls_preictal(shifted)


def _distances_to_landmarks(model: FeatureModel, filled: Floats) -> Floats:
    """Return the distance, down and up each feature, to the nearest of the model's landmarks that reverses the call.

    Landmarks are values of a feature that lie close enough together to show every change in the call.
    """
    calls = model.score(filled) > 0
    nearest = np.full((*filled.shape, 2), np.inf)
    for feature_index, scale in enumerate(model.statistics.scale):
        landmarks = model.landmarks(feature_index)
        trials = np.repeat(filled, len(landmarks), axis=0)
        trials[:, feature_index] = np.tile(landmarks, len(filled))
        reverses = (model.score(trials) > 0).reshape(len(filled), -1) != calls[:, None]
        # The shape is (windows, landmarks, down and up). A landmark in the opposite direction is at less than 0.
        offsets = (landmarks - filled[:, feature_index, None])[..., None] * DIRECTIONS / scale
        nearest[:, feature_index] = np.where(reverses[..., None] & (offsets > 0), offsets, np.inf).min(axis=1)
    return nearest


def _bisect(model: FeatureModel, filled: Floats, upper_bounds: Floats) -> Floats:
    """Narrow every finite distance down to the boundary of the call. Each step scores all the searches together."""
    rows, feature_indices, sides = np.nonzero(np.isfinite(upper_bounds))
    if not rows.size:
        return upper_bounds
    calls = model.score(filled)[rows] > 0
    trials = filled[rows]
    too_short = np.zeros(len(rows))
    far_enough = upper_bounds[rows, feature_indices, sides]
    for _ in range(_BISECTIONS):
        middle = (too_short + far_enough) / 2
        steps = middle * DIRECTIONS[sides] * model.statistics.scale[feature_indices]
        trials[np.arange(len(rows)), feature_indices] = filled[rows, feature_indices] + steps
        reverses = (model.score(trials) > 0) != calls
        too_short = np.where(reverses, too_short, middle)
        far_enough = np.where(reverses, middle, far_enough)
    narrowed = upper_bounds.copy()
    narrowed[rows, feature_indices, sides] = far_enough
    return narrowed
