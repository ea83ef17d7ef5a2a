"""Layers over clock time. matplotlib draws them here, and the browser draws the same data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette
from pipeline.clock import TIME_DTYPE, Time, Times, seconds
from pipeline.timeline import ASLEEP, AWAKE, Span, Timeline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BUCKETS = 1500
"""A line keeps the lowest and the highest point of each of this many equal slices of time."""
MARKERS = {"triangle-up": "^", "x": "X", "diamond": "D", "circle": "o", "triangle-down": "v", "square": "s"}


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    colour: str
    times: Times
    values: NDArray[np.float64]
    """NaN breaks the line."""
    width: float = 1.5
    dashed: bool = False
    on_right: bool = False
    """Its values are heights, which the right axis translates."""


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: list[tuple[float, str]]


@dataclass(frozen=True, eq=False)
class Band:
    label: str
    colour: str
    starts: Times
    ends: Times
    low: float
    high: float

    @classmethod
    def of(cls, label: str, colour: str, spans: Sequence[Span], low: float, high: float) -> "Band":
        return cls(label, colour, as_times([s.start for s in spans]), as_times([s.end for s in spans]), low, high)


@dataclass(frozen=True, eq=False)
class Marks:
    label: str
    colour: str
    symbol: str
    times: Times
    height: float
    texts: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class TimeChart:
    start: Time
    end: Time
    y_label: str
    y_range: tuple[float, float]
    y_ticks: list[tuple[float, str]]
    lines: list[Line]
    bands: list[Band]
    marks: list[Marks]
    views: list[Span]
    """Named spans that a reader may want to jump to."""
    right: Axis | None = None

    def draw(self) -> "Figure":
        from matplotlib import dates

        from explanations.drawing.figures import new_figure, wrapped

        figure = new_figure(10, 4.8)
        axes = figure.subplots()
        for band in (band for band in self.bands if band.starts.size):
            starts, ends = dates.date2num(band.starts), dates.date2num(band.ends)
            spans, rows = list(zip(starts, ends - starts, strict=True)), (band.low, band.high - band.low)
            axes.broken_barh(spans, rows, color=band.colour, linewidth=0, label=band.label)
        for line in (line for line in self.lines if line.times.size):
            style = "--" if line.dashed else "-"
            axes.plot(
                line.times,
                line.values,
                style,
                color=line.colour,
                linewidth=0.8 * line.width,
                label=wrapped(line.label, 30),
            )
        for marks in (marks for marks in self.marks if marks.times.size):
            heights = np.full(len(marks.times), marks.height)
            axes.plot(
                marks.times,
                heights,
                MARKERS[marks.symbol],
                color=marks.colour,
                ms=8,
                mec="white",
                mew=0.5,
                label=marks.label,
            )
        axes.set(xlim=(self.start, self.end), ylim=self.y_range, ylabel=self.y_label, xlabel="Clock time")
        axes.set_yticks(*zip(*self.y_ticks, strict=True))
        if self.right:
            right = axes.secondary_yaxis("right", ylabel=wrapped(self.right.label, 44))
            right.set_yticks(*zip(*self.right.ticks, strict=True))
        axes.xaxis.set_major_locator(dates.AutoDateLocator(minticks=4, maxticks=10))
        axes.xaxis.set_major_formatter(dates.DateFormatter("%H:%M\n%d %b"))
        figure.legend(loc="outside upper center", ncols=5, fontsize=10)
        return figure


def as_times(times: Sequence[Time]) -> Times:
    return np.array(times, dtype=TIME_DTYPE)


def vigilance_bands(timeline: Timeline, low: float, high: float) -> list[Band]:
    history = timeline.history
    note = " (estimated)" if history.vigilance_estimated else ""
    return [
        Band.of(state.capitalize() + note, colour, [s for s in history.vigilance if s.label == state], low, high)
        for state, colour in ((ASLEEP, palette.ASLEEP), (AWAKE, palette.AWAKE))
    ]


def thin(
    timeline: Timeline, values: NDArray[np.float64], view: Span, buckets: int = BUCKETS
) -> tuple[Times, NDArray[np.float64]]:
    """Few enough points to draw quickly, with every peak and trough, and a break at each gap.

    Time outside `view` is kept coarsely, so that the plot can be dragged.
    """
    times = timeline.times
    whole = (times - times[0]) * buckets // (times[-1] - times[0] + seconds(1))
    near = ((times - view.start) * buckets // (view.end - view.start + seconds(1))).clip(-1, buckets)
    gap = timeline.gap_follows()
    firsts = np.flatnonzero(np.r_[True, (np.diff(whole) > 0) | (np.diff(near) > 0) | gap[:-1]])
    bucket = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(times)))
    keep = gap | np.roll(gap, 1)
    keep[[0, -1]] = True
    for extreme in (np.minimum, np.maximum):
        rows = np.flatnonzero(values == extreme.reduceat(values, firsts)[bucket])
        keep[rows[np.r_[True, np.diff(bucket[rows]) > 0]]] = True
    breaks = np.flatnonzero(gap[keep]) + 1
    return np.insert(times[keep], breaks, times[gap]), np.insert(values[keep].round(4), breaks, np.nan)
