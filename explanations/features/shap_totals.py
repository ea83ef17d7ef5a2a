"""SHAP values added up by channel and by band."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, new_figure, set_title
from explanations.methods.attribution import band_of, channel_of, overall
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

GROUPS_DRAWN = 12


@dataclass(frozen=True)
class Totals:
    """The influence of each channel and band, largest first. That is the mean size of the sum of its SHAP values."""

    channels: dict[str, float]
    bands: dict[str, float]
    unit: str
    note: str

    def draw(self) -> Figure:
        rows = min(max(len(self.channels), len(self.bands)), GROUPS_DRAWN)
        figure = new_figure(10, 1.7 + 0.3 * rows)
        left, right = figure.subplots(1, 2)
        self._draw_panel(left, "By channel", self.channels, rows)
        self._draw_panel(right, "By band", self.bands, rows)
        return figure

    def _draw_panel(self, axes: Axes, title: str, totals: dict[str, float], rows: int) -> None:
        labelled_bars(axes, list(totals)[:rows], list(totals.values())[:rows], palette.MUTED, "%.2f")
        axes.set(xlabel=f"Mean size of the sum ({self.unit})", ylim=(rows - 0.4, -0.6))
        set_title(axes, title)
        axes.margins(x=0.15)


def explain(run: Run) -> Totals:
    """Add up the SHAP values of a sample of test windows, within each channel and within each band."""
    attribution = overall(run)
    channels = _mean_sizes(attribution.totals(channel_of))
    bands = _mean_sizes(attribution.totals(band_of))
    return Totals(channels, bands, attribution.unit, attribution.note)


def _mean_sizes(sums_by_group: dict[str, Floats]) -> dict[str, float]:
    return {group: float(np.abs(sums).mean()) for group, sums in sums_by_group.items()}
