"""The model's calls against the segments' labels, as a confusion matrix."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.classes import labelled_grid
from explanations.drawing.figures import new_figure, set_title, wrapped
from pipeline.segments.data import Rows
from pipeline.segments.run import SegmentRun, confusion_counts

_DARK_SHARE = 0.55
"""A cell that holds more than this share of its row is dark enough to need white figures."""


@dataclass(frozen=True, eq=False)
class Confusion:
    """How many segments of each class got each call. A cell is shaded by its share of its row."""

    classes: list[str]
    counts: Rows
    """The rows are the true classes, and the columns are the calls."""
    note: str

    def draw(self) -> Figure:
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        names = [wrapped(name, 26) for name in self.classes]
        figure = new_figure(7, 3 + 0.35 * len(names))
        axes = figure.subplots()
        labelled_grid(axes, shares, names, cmap=palette.POWER_MAP, vmin=0, vmax=1.2)
        font_size = min(12, 130 / len(names))
        for (row, column), count in np.ndenumerate(self.counts):
            colour = "white" if shares[row, column] > _DARK_SHARE else palette.INK
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=font_size)
        axes.set(xlabel="The model's call", ylabel="The label")
        accuracy = np.trace(self.counts) / self.counts.sum()
        set_title(axes, f"{accuracy:.1%} of segments were called right")
        return figure


def explain(run: SegmentRun) -> Confusion:
    """Count the calls on all the segments that the run tested."""
    calls = run.probabilities.argmax(axis=1)
    return Confusion(run.classes, confusion_counts(run.labels, calls, len(run.classes)), run.split_note)
