"""Writing the data of an explanation as JSON."""

import dataclasses
import json
import math
from typing import Any

import numpy as np

from pipeline.clock import iso


def to_json(explanation: Any) -> str:
    """Return an explanation's fields as JSON, in which times are in ISO 8601 and missing values are null."""
    return json.dumps(_plain(explanation), allow_nan=False, separators=(",", ":"))


def _plain(value: Any) -> Any:
    """Convert a value, and everything inside it, to types that JSON has."""
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, np.datetime64):
        return iso(value)
    if isinstance(value, np.ndarray):
        return _plain_array(value)
    if isinstance(value, np.generic):
        return _plain(value.item())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _plain_array(array: np.ndarray) -> Any:
    """Convert an array to lists. Times and floats are converted all at once, since a plot has thousands of them."""
    if np.issubdtype(array.dtype, np.datetime64):
        return np.datetime_as_string(array, "s").tolist()
    if not np.issubdtype(array.dtype, np.floating):
        return _plain(array.tolist())
    is_finite = np.isfinite(array)
    if is_finite.all():
        return array.tolist()
    return np.where(is_finite, array.astype(object), np.array(None)).tolist()
