"""The figures of results that are not explanations: estimates with their intervals, and counts."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, new_figure, wrapped

_WIDTH_INCHES = 9
_ROW_INCHES = 0.28


@dataclass(frozen=True)
class Estimate:
    """One row of an `EstimateChart`. Whatever is None is left undrawn."""

    label: str
    value: float | None
    interval: Sequence[float] | None = None
    by_chance: float | None = None


@dataclass(frozen=True)
class EstimateChart:
    """Estimates as dots, each with its 95% interval and with a mark at what chance would give."""

    title: str
    measure: str
    estimates: list[Estimate]
    are_shares: bool = True
    """Whether the axis runs from 0 to 100%. Otherwise it fits the estimates, and has a line at zero."""

    def draw(self) -> Figure:
        rows = len(self.estimates)
        figure = new_figure(_WIDTH_INCHES, 1.8 + _ROW_INCHES * rows)
        axes = figure.subplots()
        for row, estimate in enumerate(self.estimates):
            if estimate.value is not None:
                axes.plot(estimate.value, row, "o", color=palette.INK, label="Observed", zorder=3)
            if estimate.interval is not None:
                axes.plot(estimate.interval, [row, row], color=palette.MUTED, label="95% interval")
            if estimate.by_chance is not None:
                chance_style: dict = {"color": palette.PREICTAL, "markersize": 14, "markeredgewidth": 2.5}
                axes.plot(estimate.by_chance, row, "|", label="Expected by chance", **chance_style)
        axes.set_yticks(range(rows), [wrapped(estimate.label, 40) for estimate in self.estimates])
        axes.set(ylim=(rows - 0.4, -0.6), xlabel=wrapped(self.measure, 90))
        axes.set_title(wrapped(self.title, 85), loc="left", fontsize=11)
        axes.grid(axis="x")
        if self.are_shares:
            axes.set_xlim(-0.02, 1.02)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        else:
            axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        handles, labels = axes.get_legend_handles_labels()
        handle_by_label = dict(zip(labels, handles, strict=True))
        if handle_by_label:
            figure.legend(handle_by_label.values(), handle_by_label.keys(), loc="outside lower center", ncols=3)
        return figure


@dataclass(frozen=True)
class CountChart:
    """One bar for each label."""

    measure: str
    labels: list[str]
    counts: list[int]

    def draw(self) -> Figure:
        figure = new_figure(_WIDTH_INCHES, 1 + _ROW_INCHES * len(self.labels))
        axes = figure.subplots()
        labelled_bars(axes, self.labels, self.counts, palette.INTERICTAL, "{:,.0f}")
        axes.set(xlabel=self.measure, xmargin=0.1)
        return figure
