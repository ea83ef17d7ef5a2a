"""Where on the head a model's features are, beside the seizure focus."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse

from explanations.drawing import palette
from explanations.drawing.figures import new_figure
from explanations.features import shap_totals
from pipeline.recordings.channels import TEN_TWENTY, channel_name
from pipeline.run import Run

Point = tuple[float, float]

_ROWS = {
    "N": 5,
    "Fp": 4,
    "AF": 3,
    "F": 2,
    "FC": 1,
    "FT": 1,
    "C": 0,
    "T": 0,
    "CP": -1,
    "TP": -1,
    "P": -2,
    "PO": -3,
    "O": -4,
    "I": -5,
}
"""This gives the row of the 10–10 system for an electrode's letters, counted forwards from the line through Cz."""
_BESIDE_THE_HEAD = {"A": (1.1, 0.0), "M": (1.05, -0.35), "Sp": (1.05, 0.4)}
"""These are the places of the right ear, mastoid and sphenoidal electrodes."""
_ROW_SPACING = 0.2
_RING_RADIUS = 0.8
"""The outer ring of electrodes runs through Fp1, F7, T7, P7 and O1."""
_RING_ROWS = 4
_RING_DEGREES_PER_ROW = 18
_STEPS_TO_THE_RING = 4
_LOBES = {
    "front": ("Fp1", "F3", "F7", "Fp2", "F4", "F8", "Fz"),
    "tempor": ("F7", "T7", "P7", "F8", "T8", "P8"),
    "centr": ("C3", "C4", "Cz"),
    "pariet": ("P3", "P4", "Pz"),
    "occip": ("O1", "O2"),
}
"""Each lobe is known by a stem, so that "frontotemporal" names two."""
_SIDES = {"left": -1, "l": -1, "right": 1, "r": 1}
_OFF_MAP_LISTED = 8
_LABEL_STYLE: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 10}
_WHITE_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def position(electrode: str) -> Point | None:
    """Return an electrode's x and y on a head of radius 1 with the nose up, or None if the 10–10 system lacks it."""
    match = re.fullmatch(r"([A-Za-z]+?)(z|10|[1-9])", electrode)
    if not match:
        return None
    letters, suffix = match.groups()
    number = 0 if suffix == "z" else int(suffix)
    side = -1 if number % 2 else 1
    if letters in _BESIDE_THE_HEAD:
        x, y = _BESIDE_THE_HEAD[letters]
        return side * x, y
    if letters in _ROWS:
        x, y = _position_on_the_right(_ROWS[letters], number)
        return side * x, y
    return None


def focus_electrodes(focus: str) -> list[str]:
    """Return the electrodes that the description of a focus names or, failing that, those over its lobes and side."""
    text = focus.lower()
    words = re.findall(r"\w+", text)
    named = [name for name in map(channel_name, words) if position(name)]
    if named:
        return named

    sides = {_SIDES[word] for word in words if word in _SIDES}
    over_lobes: set[str] = set()
    for stem, names in _LOBES.items():
        if stem in text:
            over_lobes.update(names)
    if not sides and not over_lobes:
        return []

    electrodes = list(TEN_TWENTY)
    if sides:
        electrodes = [name for name in electrodes if np.sign(_known_position(name)[0]) in sides]
    if over_lobes:
        electrodes = [name for name in electrodes if name in over_lobes]
    return electrodes


@dataclass(frozen=True)
class HeadMap:
    """The influence of each channel, which is drawn on a head with the focus shaded."""

    shares: dict[str, float]
    """Each channel's share of the model's SHAP totals."""
    focus: str
    focus_electrodes: list[str]

    @property
    def note(self) -> str:
        return f"{self._focus_sentence()} {self._off_map_sentence()}".strip()

    def draw(self) -> Figure:
        figure = new_figure(6.4, 5.8)
        axes = figure.subplots()
        _draw_head(axes)
        for name in self.focus_electrodes:
            axes.add_patch(Circle(_known_position(name), 0.24, color=palette.FOCUS, linewidth=0, zorder=0))
        captions = {name: name for name in TEN_TWENTY}
        largest = max(self.shares.values()) or 1
        for channel, share in self.shares.items():
            captions.update(_draw_channel(axes, channel, share, size=share / largest))
        for name, caption in captions.items():
            weight = "normal" if caption == name else "bold"
            axes.annotate(caption, _known_position(name), weight=weight, **_LABEL_STYLE)
        axes.set(xlim=(-1.3, 1.3), ylim=(-1.05, 1.15), aspect="equal")
        axes.set_axis_off()
        return figure

    def _focus_sentence(self) -> str:
        if not self.focus:
            return "No seizure focus was given."
        if self.focus_electrodes:
            return f"The seizure focus ({self.focus}) is shaded."
        return f"The seizure focus ({self.focus}) could not be placed on the map."

    def _off_map_sentence(self) -> str:
        off_map = [f"{name} ({share:.0%})" for name, share in self.shares.items() if not position(name.split("-")[0])]
        if not off_map:
            return ""
        listed = ", ".join(off_map[:_OFF_MAP_LISTED])
        if len(off_map) > _OFF_MAP_LISTED:
            listed += " and more"
        return f"The map has no place for {listed}."


def explain(run: Run) -> HeadMap:
    """Return each channel's share of the model's SHAP values, and where the patient's focus is."""
    totals = shap_totals.explain(run).channels
    grand_total = sum(totals.values()) or 1
    shares = {channel: total / grand_total for channel, total in totals.items()}
    focus = run.timeline.history.facts.focus_with_side
    return HeadMap(shares, focus, focus_electrodes(focus))


def _position_on_the_right(row: int, number: int) -> Point:
    """Place an electrode on the straight line from its row's midline point to its row's point on the outer ring."""
    if abs(row) >= _RING_ROWS:
        # Fp1 and O1 are on the ring already, although they are the first of their rows.
        share_outwards: float = min(number, 1)
    else:
        steps_outwards = (number + 1) // 2
        share_outwards = steps_outwards / _STEPS_TO_THE_RING
    angle = math.radians(_RING_DEGREES_PER_ROW * max(min(row, _RING_ROWS), -_RING_ROWS))
    ring_x = _RING_RADIUS * math.cos(angle)
    ring_y = _RING_RADIUS * math.sin(angle)
    midline_y = _ROW_SPACING * row
    return share_outwards * ring_x, midline_y + share_outwards * (ring_y - midline_y)


def _known_position(electrode: str) -> Point:
    """Return the position of an electrode that is known to have one."""
    return position(electrode) or (0, 0)


def _draw_head(axes: Axes) -> None:
    """Draw the outline of the skull, the ears and the nose, and name the two sides."""
    outline: dict[str, Any] = {"color": palette.MUTED, "linewidth": 1.2}
    axes.add_patch(Circle((0, 0), 1, fill=False, **outline))
    for side, name in ((-1, "Left"), (1, "Right")):
        axes.add_patch(Ellipse((1.05 * side, 0), 0.1, 0.3, fill=False, **outline))
        axes.text(0.95 * side, 0.9, name, color=palette.MUTED, **_LABEL_STYLE)
    axes.plot([-0.1, 0, 0.1], [0.995, 1.1, 0.995], **outline)


def _draw_channel(axes: Axes, channel: str, share: float, size: float) -> dict[str, str]:
    """Draw a bipolar pair as a line, or another channel as a disc, and return the captions that its electrodes need.

    `share` is the number to write, and `size` runs from 0 to 1. A pair that ends at an ear or a mastoid is a
    referential channel, so it gets a disc.
    """
    electrodes = channel.split("-")
    points = [point for point in map(position, electrodes) if point]
    if len(points) == 2 and not electrodes[1].startswith(("A", "M")):
        x, y = np.transpose(points)
        axes.plot(x, y, color=palette.INFLUENCE, linewidth=1 + 13 * size)
        axes.annotate(f"{share:.0%}", (x.mean(), y.mean()), bbox=_WHITE_BACKING, **_LABEL_STYLE)
        return {name: name for name in electrodes}
    electrode = electrodes[0]
    centre = position(electrode)
    if centre is None:
        return {}
    radius = max(0.17 * math.sqrt(size), 0.03)
    axes.add_patch(Circle(centre, radius, color=palette.INFLUENCE, linewidth=0))
    return {electrode: f"{electrode}\n{share:.0%}"}
