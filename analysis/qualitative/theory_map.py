"""A theory map draws linked categories in rings around the core category."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, wrapped

Place = tuple[float, float]

_MOST_UNLINKED_IN_A_RING = 8
_TURN_FROM_NEIGHBOUR = 0.45
_UNLINKED_START_ANGLE = 0.9
"""These two angles, in radians, keep the boxes of one ring from lining up with those of the next."""
_LABEL_HEIGHT = 14
"""Labels of links between the same two categories are stacked this many points apart."""


@dataclass(frozen=True)
class TheoryMap:
    """Categories and the named links between them."""

    names: dict[int, str]
    """Each category's name, by its ID."""
    links: list[tuple[int, int, str]]
    """Each link's origin, target and label."""
    core: int

    def places(self) -> dict[int, Place]:
        """Place each category one ring further out than the nearest that it is linked to, and on that one's side."""
        angles = {self.core: 0.0}
        places = {self.core: (0.0, 0.0)}
        ring = [self.core]
        radius = 0
        while len(places) < len(self.names):
            ring, start_angle = self._next_ring(ring, angles)
            radius += 1
            for number, category in enumerate(ring):
                angle = start_angle + 2 * np.pi * number / len(ring)
                angles[category] = angle
                places[category] = (radius * np.cos(angle), radius * np.sin(angle))
        return places

    def _next_ring(self, ring: list[int], placed_angles: dict[int, float]) -> tuple[list[int], float]:
        """Return the categories that go around `ring`, in order, and the angle of the first."""
        neighbour_angles = {}
        for origin, target, _ in self.links:
            for inner, outer in ((origin, target), (target, origin)):
                if inner in ring and outer not in placed_angles:
                    neighbour_angles[outer] = placed_angles[inner]
        if not neighbour_angles:
            unplaced = [category for category in self.names if category not in placed_angles]
            return unplaced[:_MOST_UNLINKED_IN_A_RING], _UNLINKED_START_ANGLE
        linked = sorted(neighbour_angles, key=lambda category: neighbour_angles[category])
        return linked, neighbour_angles[linked[0]] + _TURN_FROM_NEIGHBOUR

    def draw(self) -> Figure:
        places = self.places()
        figure = new_figure(10, min(3.5 + 0.3 * len(places), 10))
        axes = figure.subplots()
        boxes = {category: self._draw_box(axes, category, place) for category, place in places.items()}
        labels_between = Counter[frozenset[int]]()
        for origin, target, label in self.links:
            pair = frozenset((origin, target))
            _draw_link(axes, boxes[origin], boxes[target], label, labels_above=labels_between[pair])
            labels_between[pair] += 1
        xs, ys = np.transpose(list(places.values()))
        axes.set(xlim=(xs.min() - 0.5, xs.max() + 0.5), ylim=(ys.min() - 0.3, ys.max() + 0.3))
        axes.set_axis_off()
        return figure

    def _draw_box(self, axes: Axes, category: int, place: Place) -> Text:
        fill = palette.INFLUENCE if category == self.core else "white"
        box = {"boxstyle": "round,pad=0.5", "facecolor": fill, "edgecolor": palette.MUTED}
        return axes.text(*place, wrapped(self.names[category], 22), ha="center", va="center", bbox=box, zorder=1)


def _draw_link(axes: Axes, origin: Text, target: Text, label: str, labels_above: int) -> None:
    """Draw an arrow from one box to another, with its label at the middle, under any that are there already."""
    arrow = {
        "arrowstyle": "-|>",
        "color": palette.MUTED,
        "patchA": origin.get_bbox_patch(),
        "patchB": target.get_bbox_patch(),
    }
    axes.annotate("", target.get_position(), origin.get_position(), arrowprops=arrow, zorder=2)
    middle = tuple(np.mean([origin.get_position(), target.get_position()], axis=0))
    axes.annotate(
        label,
        middle,
        (0, -_LABEL_HEIGHT * labels_above),
        textcoords="offset points",
        ha="center",
        va="center",
        size=9,
        style="italic",
        bbox={"facecolor": "white", "edgecolor": "none", "boxstyle": "square,pad=0.1"},
    )
