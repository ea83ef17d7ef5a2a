"""The look of every figure, and writing an explanation as an image or as data."""

import dataclasses
import io
import json
import math
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from explanations import palette
from explanations.kinds import Explanation
from pipeline.clock import iso

_STYLE: Any = {
    "font.size": 11,
    "text.color": palette.INK,
    "text.parse_math": False,  # A channel called $x$ is not a formula.
    "axes.edgecolor": palette.MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": palette.GRID,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "ictalens",
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global, and web requests run in threads.


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def wrapped(label: str, width: int) -> str:
    return textwrap.fill(label, width, max_lines=3, placeholder="…")


def render(explanation: Explanation, image_format: str, caption: str = "") -> bytes:
    """Draw an explanation as `svg`, `png` or `pdf`. The caption says whose data it is."""
    image = io.BytesIO()
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = explanation.draw()
        if caption:
            figure.suptitle(caption, x=0.99, ha="right", fontsize=9, color=palette.MUTED)
        figure.savefig(image, format=image_format)
    return image.getvalue()


def to_json(explanation: Any) -> str:
    """An explanation's data. Times are ISO 8601 and missing values are null."""
    return json.dumps(_plain(explanation), allow_nan=False, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, np.datetime64):
        return iso(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "M":
        return np.datetime_as_string(value, "s").tolist()
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
