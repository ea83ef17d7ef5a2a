"""The look of every figure, and writing an explanation as an image."""

import io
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
from explanations.kinds import Explanation
from explanations.methods.inputs import amount, with_unit

NONE_FOUND = "None within these limits."
Section = tuple[str, list[str]]
"""A heading and its lines."""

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
    "pdf.fonttype": 42,
    "svg.hashsalt": "ictalens",
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global, and web requests run in threads.


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def wrapped(label: str, width: int) -> str:
    return textwrap.fill(label, width, max_lines=3, placeholder="…")


def labelled_bars(
    axes: Axes, labels: Sequence[str], values: Sequence[float], colour: Any, form: str, wrap: int = 70, **more: Any
) -> None:
    """Horizontal bars from the top down, with their values if there is a `form` for them."""
    bars = axes.barh(range(len(values)), values, color=colour, height=0.65, **more)
    if form:
        axes.bar_label(bars, fmt=form, padding=4, fontsize=10)
    axes.set_yticks(range(len(values)), [wrapped(label, wrap) for label in labels])
    axes.set_ylim(len(values) - 0.4, -0.6)
    axes.grid(axis="x")


def push_colours(values: Sequence[float]) -> list[str]:
    return [palette.PREICTAL if value > 0 else palette.INTERICTAL for value in values]


def push_bars(axes: Axes, labels: Sequence[str], values: Sequence[float], measure: str, wrap: int = 70) -> None:
    """Bars to the right for what pushes towards preictal."""
    labelled_bars(axes, labels, values, push_colours(values), "%+.2f", wrap)
    reach = 1.5 * max(map(abs, values)) or 1
    axes.set(xlim=(-reach if min(values) < 0 else -0.05 * reach, reach), xlabel=measure)
    axes.axvline(0, color=palette.MUTED, linewidth=0.8)


def feature_panels(columns: Sequence[str], y_label: str) -> tuple[Figure, list[Axes]]:
    """One panel for each feature, which is along its bottom. All share a height from 0 to 1."""
    across = min(3, len(columns))
    down = -(-len(columns) // across)
    figure = new_figure(10, 0.9 + 2.7 * down)
    panels = list(figure.subplots(down, across, sharey=True, squeeze=False).ravel())
    for axes, column in zip(panels, columns, strict=False):
        axes.set(ylim=(-0.08, 1.03), xlabel=wrapped(with_unit(column), 32))
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: amount(value)))
    for axes in panels[len(columns) :]:
        axes.set_visible(False)
    figure.supylabel(y_label, fontsize=11)
    return figure, panels[: len(columns)]


def text_figure(sections: Sequence[Section]) -> Figure:
    rows = []
    for heading, lines in sections:
        rows += [(text, "bold") for text in textwrap.wrap(heading, 100)]
        for line in lines:
            rows += [(t, "normal") for t in textwrap.wrap(line, 112, initial_indent="•  ", subsequent_indent="    ")]
        rows.append(("", "normal"))
    figure = new_figure(10, 0.3 + 0.25 * len(rows))
    for number, (text, weight) in enumerate(rows):
        figure.text(0.02, 1 - (number + 1.8) / (len(rows) + 1.2), text, weight=weight)
    return figure


@contextmanager
def styled() -> Iterator[None]:
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def render(explanation: Explanation, image_format: str, caption: str = "") -> bytes:
    """Draw an explanation as `svg`, `png` or `pdf`. The caption says whose data it is."""
    image = io.BytesIO()
    with styled():
        figure = explanation.draw()
        width, height = figure.get_size_inches()
        texts = getattr(explanation, "note", ""), caption
        lines = [line for text in texts for line in textwrap.wrap(text, int(width * 14.5), max_lines=6)]
        figure.text(0.01, 0, "\n".join(lines), fontsize=9, color=palette.MUTED, va="top", in_layout=False)
        page = Bbox.from_extents(-0.03, -0.16 * len(lines) - 0.05, width + 0.03, height + 0.03)
        figure.savefig(image, format=image_format, bbox_inches=page)
    return image.getvalue()
