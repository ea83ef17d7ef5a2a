"""Where on the head a model's features are, beside the seizure focus."""

import math
import re
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse

from explanations.drawing import palette
from explanations.drawing.figures import new_figure
from explanations.features import shap_totals
from pipeline.recordings.channels import TEN_TWENTY, channel_name
from pipeline.run import Run

_ROWS = {"N": 5, "Fp": 4, "AF": 3, "F": 2, "FC": 1, "FT": 1, "C": 0, "T": 0}
_ROWS |= {"CP": -1, "TP": -1, "P": -2, "PO": -3, "O": -4, "I": -5}
_BESIDE_THE_HEAD = {"A": (1.1, 0.0), "M": (1.05, -0.35), "Sp": (1.05, 0.4)}
_LOBES = {
    "front": ("Fp1", "F3", "F7", "Fp2", "F4", "F8", "Fz"),
    "tempor": ("F7", "T7", "P7", "F8", "T8", "P8"),
    "centr": ("C3", "C4", "Cz"),
    "pariet": ("P3", "P4", "Pz"),
    "occip": ("O1", "O2"),
}


def position(electrode: str) -> tuple[float, float] | None:
    """On a head of radius 1, nose up, for any electrode of the 10–10 system."""
    found = re.fullmatch(r"([A-Za-z]+?)(z|10|[1-9])", electrode)
    if not found or found[1] not in _ROWS | _BESIDE_THE_HEAD:
        return None
    number = 0 if found[2] == "z" else int(found[2])
    side = -1 if number % 2 else 1
    if found[1] in _BESIDE_THE_HEAD:
        x, y = _BESIDE_THE_HEAD[found[1]]
        return side * x, y
    row = _ROWS[found[1]]
    outwards = min(number, 1) if abs(row) >= 4 else (number + 1) // 2 / 4
    angle = math.radians(18 * max(min(row, 4), -4))
    return side * outwards * 0.8 * math.cos(angle), 0.2 * row + outwards * (0.8 * math.sin(angle) - 0.2 * row)


def focus_electrodes(focus: str) -> list[str]:
    """The electrodes that a focus names, or those over its lobes and on its side."""
    words = re.findall(r"\w+", focus.lower())
    if named := [name for name in map(channel_name, words) if position(name)]:
        return named
    lobes = {name for stem, names in _LOBES.items() if stem in focus.lower() for name in names}
    sides = {side for side, own in ((-1, {"left", "l"}), (1, {"right", "r"})) if own & set(words)}
    on_side = [n for n in TEN_TWENTY if not sides or np.sign((position(n) or (0, 0))[0]) in sides]
    return [name for name in on_side if name in lobes or (sides and not lobes)]


@dataclass(frozen=True)
class HeadMap:
    shares: dict[str, float]
    """Each channel's share of the model's SHAP totals."""
    focus: str
    focus_electrodes: list[str]

    @property
    def note(self) -> str:
        off = [f"{name} {share:.0%}" for name, share in self.shares.items() if not position(name.split("-")[0])]
        shaded = " (shaded)" if self.focus_electrodes else ""
        text = f"Seizure focus{shaded}: {self.focus or 'not given'}."
        return f"{text} Not on this map: {', '.join(off[:8])}{' and more' if off[8:] else ''}." if off else text

    def draw(self) -> Figure:
        figure = new_figure(6.4, 5.8)
        axes = figure.subplots()
        outline: dict = {"fill": False, "color": palette.MUTED, "linewidth": 1.2}
        for shape in (Circle((0, 0), 1, **outline), *(Ellipse((x, 0), 0.1, 0.3, **outline) for x in (-1.05, 1.05))):
            axes.add_patch(shape)
        axes.plot([-0.1, 0, 0.1], [0.995, 1.1, 0.995], color=palette.MUTED, linewidth=1.2)
        for name in self.focus_electrodes:
            axes.add_patch(Circle(position(name) or (0, 0), 0.24, color=palette.FOCUS, linewidth=0, zorder=0))
        captions, largest = {name: name for name in TEN_TWENTY}, max(self.shares.values()) or 1
        for channel, share in self.shares.items():
            names = channel.split("-")
            points = [point for point in map(position, names) if point]
            if len(points) == 2 and names[1][0] not in "AM":
                axes.plot(*zip(*points, strict=True), color=palette.INFLUENCE, linewidth=1 + 13 * share / largest)
                axes.annotate(f"{share:.0%}", tuple(np.mean(points, axis=0)), **_LABEL, bbox=_PLATE)
                captions |= {name: name for name in names}
            elif point := position(names[0]):
                radius = 0.17 * math.sqrt(share / largest)
                axes.add_patch(Circle(point, max(radius, 0.03), color=palette.INFLUENCE, linewidth=0))
                captions[names[0]] = f"{names[0]}\n{share:.0%}"
        for name, caption in captions.items():
            axes.annotate(caption, position(name) or (0, 0), **_LABEL, weight="bold" if "%" in caption else "normal")
        for x, side in ((-0.95, "Left"), (0.95, "Right")):
            axes.text(x, 0.9, side, color=palette.MUTED, **_LABEL)
        axes.set(xlim=(-1.3, 1.3), ylim=(-1.05, 1.15), aspect="equal")
        axes.set_axis_off()
        return figure


_LABEL: dict = {"ha": "center", "va": "center", "fontsize": 10}
_PLATE = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def explain(run: Run) -> HeadMap:
    totals = shap_totals.explain(run).channels
    focus = run.timeline.history.facts.focus_with_side
    whole = sum(totals.values()) or 1
    return HeadMap({name: total / whole for name, total in totals.items()}, focus, focus_electrodes(focus))
