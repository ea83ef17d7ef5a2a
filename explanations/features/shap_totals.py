"""SHAP values added up by channel and by band."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, new_figure
from explanations.methods.attribution import band_of, channel_of, overall
from pipeline.run import Run

GROUPS_DRAWN = 12


@dataclass(frozen=True)
class Totals:
    channels: dict[str, float]
    bands: dict[str, float]
    """The mean size of each group's sum, largest first."""
    unit: str
    note: str

    def draw(self) -> Figure:
        rows = min(max(len(self.channels), len(self.bands)), GROUPS_DRAWN)
        figure = new_figure(10, 1.7 + 0.3 * rows)
        for axes, title, totals in zip(
            figure.subplots(1, 2), ("By channel", "By band"), (self.channels, self.bands), strict=True
        ):
            labelled_bars(axes, list(totals)[:rows], list(totals.values())[:rows], palette.MUTED, "%.2f")
            axes.set(xlabel=f"Mean size of the sum ({self.unit})", ylim=(rows - 0.4, -0.6))
            axes.set_title(title, loc="left", fontsize=11)
            axes.margins(x=0.15)
        return figure


def explain(run: Run) -> Totals:
    found = overall(run)
    channels, bands = (
        {name: float(np.abs(sums).mean()) for name, sums in found.totals(group).items()}
        for group in (channel_of, band_of)
    )
    return Totals(channels, bands, found.unit, found.note)
