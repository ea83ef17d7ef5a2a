"""The model's calls against the segments' labels."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.classes import labelled_grid
from explanations.drawing.figures import new_figure, wrapped
from pipeline.segments.data import Rows
from pipeline.segments.run import SegmentRun, confusion_counts


@dataclass(frozen=True, eq=False)
class Confusion:
    classes: list[str]
    counts: Rows
    """One row a true class, and one column a called one."""
    note: str

    def draw(self) -> Figure:
        shares, names = (
            self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1),
            [wrapped(c, 26) for c in self.classes],
        )
        figure = new_figure(7, 3 + 0.35 * len(names))
        axes = figure.subplots()
        labelled_grid(axes, shares, names, names, cmap=palette.POWER_MAP, vmin=0, vmax=1.2)
        for (down, across), count in np.ndenumerate(self.counts):
            colour = "white" if shares[down, across] > 0.55 else palette.INK
            axes.text(
                across, down, f"{count:,}", ha="center", va="center", color=colour, size=min(12, 130 / len(names))
            )
        axes.set(xlabel="The model's call", ylabel="The label")
        axes.set_title(
            f"{np.trace(self.counts) / self.counts.sum():.1%} of segments were called right", loc="left", fontsize=11
        )
        return figure


def explain(run: SegmentRun) -> Confusion:
    counts = confusion_counts(run.labels, run.probabilities.argmax(axis=1), len(run.classes))
    return Confusion(run.classes, counts, run.split_note)
