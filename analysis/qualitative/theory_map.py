"""Linked categories, in rings around the core category."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, wrapped


@dataclass(frozen=True)
class TheoryMap:
    names: dict[int, str]
    links: list[tuple[int, int, str]]
    core: int

    def places(self) -> dict[int, tuple[float, float]]:
        """A category lies one ring further out than the nearest that it is linked to, and on that one's side."""
        angles, places, ring, radius = {self.core: 0.0}, {self.core: (0.0, 0.0)}, [self.core], 0
        while len(places) < len(self.names):
            beside = {b: a for x, y, _ in self.links for a, b in ((x, y), (y, x)) if a in ring and b not in places}
            ring = (
                sorted(beside, key=lambda each: angles[beside[each]]) or [n for n in self.names if n not in places][:8]
            )
            radius += 1
            first = angles[beside[ring[0]]] + 0.45 if beside else 0.9
            for number, each in enumerate(ring):
                angles[each] = angle = first + 2 * np.pi * number / len(ring)
                places[each] = radius * np.cos(angle), radius * np.sin(angle)
        return places

    def draw(self) -> Figure:
        places = self.places()
        figure = new_figure(10, min(3.5 + 0.3 * len(places), 10))
        axes, boxes = figure.subplots(), {}
        for each, (x, y) in places.items():
            plate = {
                "boxstyle": "round,pad=0.5",
                "fc": palette.INFLUENCE if each == self.core else "white",
                "ec": palette.MUTED,
            }
            boxes[each] = axes.text(x, y, wrapped(self.names[each], 22), ha="center", va="center", bbox=plate, zorder=1)
        for number, (origin, target, label) in enumerate(self.links):
            twins = sum({a, b} == {origin, target} for a, b, _ in self.links[:number])
            arrow = {
                "arrowstyle": "-|>",
                "color": palette.MUTED,
                "patchA": boxes[origin].get_bbox_patch(),
                "patchB": boxes[target].get_bbox_patch(),
            }
            axes.annotate("", places[target], places[origin], arrowprops=arrow, zorder=2)
            middle = tuple(np.mean([places[origin], places[target]], axis=0))
            plate = {"fc": "white", "ec": "none", "boxstyle": "square,pad=0.1"}
            axes.annotate(
                label,
                middle,
                (0, -14 * twins),
                textcoords="offset points",
                ha="center",
                va="center",
                size=9,
                style="italic",
                bbox=plate,
            )
        xs, ys = np.transpose(list(places.values()))
        axes.set(xlim=(xs.min() - 0.5, xs.max() + 0.5), ylim=(ys.min() - 0.3, ys.max() + 0.3))
        axes.set_axis_off()
        return figure
