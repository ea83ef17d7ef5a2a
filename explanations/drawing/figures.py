"""The look of every figure, the charts that several of them share, and writing an explanation as an image."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox

from explanations.drawing import palette
from explanations.methods.inputs import amount, with_unit
from explanations.protocol import Explanation

NONE_FOUND = "None within these limits."
Section = tuple[str, list[str]]
"""A section of text is a heading and the lines under it."""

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
    "pdf.fonttype": 42,  # This embeds TrueType fonts, which journals ask for.
    "svg.hashsalt": "ictalens",  # This gives an SVG the same identifiers each time.
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global, and web requests run in threads.
_PANELS_ACROSS = 3
_NOTE_CHARACTERS_PER_INCH = 14.5
_NOTE_LINE_INCHES = 0.16
_MARGIN_INCHES = 0.03


def new_figure(width: float, height: float) -> Figure:
    """Return an empty figure of this size in inches, which lays itself out."""
    return Figure(figsize=(width, height), layout="constrained")


def wrapped(label: str, width: int) -> str:
    """Break a label into at most three lines of `width` characters, and cut off the rest."""
    return textwrap.fill(label, width, max_lines=3, placeholder="…")


def set_title(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=11)


def mark_zero(axes: Axes) -> None:
    """Draw a thin upright line where the horizontal axis is 0."""
    axes.axvline(0, color=palette.MUTED, linewidth=0.8)


def labelled_bars(
    axes: Axes,
    labels: Sequence[str],
    values: Sequence[float],
    colour: Any,
    value_format: str = "",
    wrap: int = 70,
    **bar_options: Any,
) -> None:
    """Draw horizontal bars from the top down.

    Args:
        axes: Where to draw them.
        labels: The text to the left of each bar.
        values: The length of each bar.
        colour: One colour, or one for each bar.
        value_format: A format such as "%.2f" in which to write each bar's value at its end. By default none is written.
        wrap: How many characters a line of a label may have.
        **bar_options: Further arguments of matplotlib's `barh`.
    """
    bars = axes.barh(range(len(values)), values, color=colour, height=0.65, **bar_options)
    if value_format:
        axes.bar_label(bars, fmt=value_format, padding=4, fontsize=10)
    axes.set_yticks(range(len(values)), [wrapped(label, wrap) for label in labels])
    axes.set_ylim(len(values) - 0.4, -0.6)
    axes.grid(axis="x")


def push_colour(value: float) -> str:
    """Return blue for a value that pushes towards preictal, and grey for one that pushes away."""
    return palette.PREICTAL if value > 0 else palette.INTERICTAL


def push_bars(axes: Axes, labels: Sequence[str], values: Sequence[float], measure: str, wrap: int = 70) -> None:
    """Draw blue bars to the right for what pushes towards preictal, and grey ones to the left, over `measure`."""
    labelled_bars(axes, labels, values, [push_colour(value) for value in values], "%+.2f", wrap)
    # The axis reaches half as far again as the longest bar, to leave room for the numbers.
    right = 1.5 * max(map(abs, values)) or 1
    left = -right if min(values) < 0 else -0.05 * right
    axes.set(xlim=(left, right), xlabel=measure)
    mark_zero(axes)


def feature_panels(columns: Sequence[str], y_label: str) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, each with one feature along its bottom. They share a height from 0 to 1."""
    across = min(_PANELS_ACROSS, len(columns))
    down = math.ceil(len(columns) / across)
    figure = new_figure(10, 0.9 + 2.7 * down)
    grid = list(figure.subplots(down, across, sharey=True, squeeze=False).ravel())
    panels = grid[: len(columns)]
    for axes, column in zip(panels, columns, strict=True):
        axes.set(ylim=(-0.08, 1.03), xlabel=wrapped(with_unit(column), 32))
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: amount(value)))
    for unused in grid[len(columns) :]:
        unused.set_visible(False)
    figure.supylabel(y_label, fontsize=11)
    return figure, panels


def text_figure(sections: Sequence[Section]) -> Figure:
    """Return a figure that holds only text: each section's heading in bold, and its lines as a bulleted list."""
    rows = []
    for heading, lines in sections:
        rows += [(text, "bold") for text in textwrap.wrap(heading, 100)]
        for line in lines:
            bullet = textwrap.wrap(line, 112, initial_indent="•  ", subsequent_indent="    ")
            rows += [(text, "normal") for text in bullet]
        rows.append(("", "normal"))
    figure = new_figure(10, 0.3 + 0.25 * len(rows))
    for number, (text, weight) in enumerate(rows):
        share_from_top = (number + 1.8) / (len(rows) + 1.2)
        figure.text(0.02, 1 - share_from_top, text, weight=weight)
    return figure


@contextmanager
def styled() -> Iterator[None]:
    """Apply the project's style to the figures that are drawn and saved in a block, for one thread at a time."""
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def render(explanation: Explanation, image_format: str, caption: str = "") -> bytes:
    """Draw an explanation, with its note underneath if it has one.

    Args:
        explanation: Anything with a method `draw` that returns a figure.
        image_format: "svg", "png" or "pdf".
        caption: A last line, which says whose data it is.

    Returns:
        The content of the image file.
    """
    image = io.BytesIO()
    with styled():
        figure = explanation.draw()
        page = _write_underneath(figure, [getattr(explanation, "note", ""), caption])
        figure.savefig(image, format=image_format, bbox_inches=page)
    return image.getvalue()


def _write_underneath(figure: Figure, paragraphs: list[str]) -> Bbox:
    """Write small print below a figure's bottom edge, and return the area in inches that holds both."""
    width, height = figure.get_size_inches()
    lines = []
    for paragraph in paragraphs:
        lines += textwrap.wrap(paragraph, int(width * _NOTE_CHARACTERS_PER_INCH), max_lines=6)
    figure.text(0.01, 0, "\n".join(lines), fontsize=9, color=palette.MUTED, va="top", in_layout=False)
    bottom = -_NOTE_LINE_INCHES * len(lines) - 0.05
    return Bbox.from_extents(-_MARGIN_INCHES, bottom, width + _MARGIN_INCHES, height + _MARGIN_INCHES)
