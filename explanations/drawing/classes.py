"""How the classes of segments are drawn, so that they look alike in every figure."""

from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, wrapped
from explanations.methods.inputs import label_of
from explanations.methods.segment_sample import SAMPLE_SIZE
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows

_MARKERS = "o^sDvP"
_COLOURS_OF_KNOWN_CLASSES = {
    "seizure": palette.SEIZURE,
    "pre-seizure": palette.PREICTAL,
    "normal": palette.INTERICTAL,
    "no seizure": palette.INTERICTAL,
}
_LONGEST_LABEL = 44


def class_styles(classes: list[str]) -> list[dict[str, Any]]:
    """Return each class's colour and marker, as keyword arguments of matplotlib's `plot`."""
    styles = []
    for number, name in enumerate(classes):
        fallback = palette.CLASSES[number % len(palette.CLASSES)]
        colour = _COLOURS_OF_KNOWN_CLASSES.get(name, fallback)
        styles.append({"color": colour, "marker": _MARKERS[number % len(_MARKERS)]})
    return styles


def class_legend(figure: Figure, handles: list[Line2D], classes: list[str]) -> None:
    figure.legend(handles, [wrapped(name, 24) for name in classes], loc="outside right upper")


def short_labels(columns: list[str]) -> list[str]:
    """Return the labels of features, cut to fit on one line beside an axis."""
    return [label_of(column)[:_LONGEST_LABEL] for column in columns]


def labelled_grid(axes: Axes, values: Floats, names: list[str], **style: Any) -> AxesImage:
    """Draw a square matrix as coloured cells, with the same `names` along its rows and its columns."""
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    return axes.imshow(values, aspect="auto", **style)


@dataclass(frozen=True, eq=False)
class Embedding:
    """Segments as points in a plane, which are drawn in the colours of their classes."""

    classes: list[str]
    labels: Rows
    """The number of each segment's class."""
    points: Floats
    """The shape is (segments, 2)."""
    axes: list[str]
    """The labels of the two axes."""
    note: str = (
        f"The figure shows up to {SAMPLE_SIZE:,} segments, whose features were turned into normal scores of their "
        "ranks. It describes the data, not the model."
    )

    def draw(self) -> Figure:
        figure = new_figure(10, 5.2)
        axes = figure.subplots()
        handles = []
        for number, style in enumerate(class_styles(self.classes)):
            x, y = self.points[self.labels == number].T
            handles += axes.plot(
                x, y, linestyle="", markersize=4, markeredgewidth=0, alpha=0.7, rasterized=True, **style
            )
        axes.set(xlabel=self.axes[0], ylabel=self.axes[1])
        class_legend(figure, handles, self.classes)
        return figure
