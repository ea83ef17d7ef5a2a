"""How the classes of segments are drawn, alike in every figure."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, wrapped
from explanations.methods.segment_sample import SAMPLE_SIZE
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows


def class_styles(classes: list[str]) -> list[dict[str, Any]]:
    """A colour and a marker for each class."""
    others = zip(cycle(palette.CLASSES), cycle("o^sDvP"))
    known = {"seizure": palette.SEIZURE, "pre-seizure": palette.PREICTAL}
    known |= dict.fromkeys(("normal", "no seizure"), palette.INTERICTAL)
    return [
        {"color": known.get(name, colour), "marker": marker}
        for name, (colour, marker) in zip(classes, others, strict=False)
    ]


def class_legend(figure: Figure, handles: list, classes: list[str]) -> None:
    figure.legend(handles, [wrapped(name, 24) for name in classes], loc="outside right upper")


def labelled_grid(axes: Axes, values: Floats, across: list[str], down: list[str], **style: Any) -> Any:
    axes.set_xticks(range(len(across)), across, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(down)), down)
    return axes.imshow(values, aspect="auto", **style)


@dataclass(frozen=True, eq=False)
class Embedding:
    classes: list[str]
    labels: Rows
    points: Floats
    axes: list[str]
    note: str = (
        f"Up to {SAMPLE_SIZE:,} segments, with features as normal scores. This describes the data, not the model."
    )

    def draw(self) -> Figure:
        figure = new_figure(10, 5.2)
        axes = figure.subplots()
        styles = enumerate(class_styles(self.classes))
        dots = [
            axes.plot(*self.points[self.labels == n].T, ls="", ms=4, mew=0, alpha=0.7, rasterized=True, **style)[0]
            for n, style in styles
        ]
        axes.set(xlabel=self.axes[0], ylabel=self.axes[1])
        class_legend(figure, dots, self.classes)
        return figure
