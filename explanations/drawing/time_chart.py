"""Charts of layers over clock time. matplotlib draws them here, and the browser draws the same data.

matplotlib is imported only to draw, because pages and the import of a patient need just the data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from explanations.drawing import palette
from pipeline.clock import TIME_DTYPE, Time, Times, seconds
from pipeline.timeline import ASLEEP, AWAKE, Span, Timeline

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BUCKETS = 1500
"""A thinned line keeps the lowest and the highest point of each of this many equal slices of time."""
MARKERS = {"triangle-up": "^", "x": "X", "diamond": "D", "circle": "o", "triangle-down": "v", "square": "s"}
"""This gives matplotlib's marker for each of the browser's symbols."""
Ticks = list[tuple[float, str]]
"""Each tick of an axis is a height and its label."""


@dataclass(frozen=True, eq=False)
class Line:
    """A value over time."""

    label: str
    colour: str
    times: Times
    values: NDArray[np.float64]
    """A NaN breaks the line."""
    width: float = 1.5
    dashed: bool = False
    on_right: bool = False
    """Whether the values are only heights, which the right axis translates into their real unit."""


@dataclass(frozen=True)
class Axis:
    """A second axis, on the right of a chart."""

    label: str
    ticks: Ticks


@dataclass(frozen=True, eq=False)
class Band:
    """Spans of time that are shaded between the heights `low` and `high`."""

    label: str
    colour: str
    starts: Times
    ends: Times
    low: float
    high: float

    @classmethod
    def of(cls, label: str, colour: str, spans: Sequence[Span], low: float, high: float) -> "Band":
        starts = as_times([span.start for span in spans])
        ends = as_times([span.end for span in spans])
        return cls(label, colour, starts, ends, low, high)


@dataclass(frozen=True, eq=False)
class Marks:
    """Instants that are marked with a symbol, all at one height."""

    label: str
    colour: str
    symbol: str
    """This is a key of `MARKERS`."""
    times: Times
    height: float
    texts: Sequence[str] = ()
    """What the browser shows for each mark when the pointer is on it."""


@dataclass(frozen=True, eq=False)
class TimeChart:
    """Bands, lines and marks over time, which are drawn in that order. It opens on `start` to `end`."""

    start: Time
    end: Time
    y_label: str
    y_range: tuple[float, float]
    y_ticks: Ticks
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
        self._draw_bands(axes)
        self._draw_lines(axes)
        self._draw_marks(axes)
        axes.set(xlim=(self.start, self.end), ylim=self.y_range, ylabel=self.y_label, xlabel="Clock time")
        heights, labels = zip(*self.y_ticks, strict=True)
        axes.set_yticks(heights, labels)
        if self.right:
            heights, labels = zip(*self.right.ticks, strict=True)
            axes.secondary_yaxis("right", ylabel=wrapped(self.right.label, 44)).set_yticks(heights, labels)
        axes.xaxis.set_major_locator(dates.AutoDateLocator(minticks=4, maxticks=10))
        axes.xaxis.set_major_formatter(dates.DateFormatter("%H:%M\n%d %b"))
        figure.legend(loc="outside upper center", ncols=5, fontsize=10)
        return figure

    # Each of these three skips a layer that is empty, so that it stays out of the legend.

    def _draw_bands(self, axes: "Axes") -> None:
        from matplotlib.dates import date2num

        for band in self.bands:
            if not band.starts.size:
                continue
            starts = date2num(band.starts)
            widths = date2num(band.ends) - starts
            spans = list(zip(starts, widths, strict=True))
            axes.broken_barh(spans, (band.low, band.high - band.low), color=band.colour, linewidth=0, label=band.label)

    def _draw_lines(self, axes: "Axes") -> None:
        from explanations.drawing.figures import wrapped

        for line in self.lines:
            if not line.times.size:
                continue
            axes.plot(
                line.times,
                line.values,
                linestyle="--" if line.dashed else "-",
                color=line.colour,
                linewidth=0.8 * line.width,
                label=wrapped(line.label, 30),
            )

    def _draw_marks(self, axes: "Axes") -> None:
        for marks in self.marks:
            if not marks.times.size:
                continue
            axes.plot(
                marks.times,
                np.full(len(marks.times), marks.height),
                MARKERS[marks.symbol],
                color=marks.colour,
                markersize=8,
                markeredgecolor="white",
                markeredgewidth=0.5,
                label=marks.label,
            )


def as_times(times: Sequence[Time]) -> Times:
    return np.array(times, dtype=TIME_DTYPE)


def vigilance_bands(timeline: Timeline, low: float, high: float) -> list[Band]:
    """Return one band for the patient's sleep and one for their waking, between the heights `low` and `high`."""
    history = timeline.history
    suffix = " (estimated)" if history.vigilance_estimated else ""
    bands = []
    for state, colour in ((ASLEEP, palette.ASLEEP), (AWAKE, palette.AWAKE)):
        spans = [span for span in history.vigilance if span.label == state]
        bands.append(Band.of(state.capitalize() + suffix, colour, spans, low, high))
    return bands


def bucket_starts(slice_numbers: NDArray[np.int64], gap_follows: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the first row of each bucket, which is a run of windows in one slice of time with no gap among them.

    Args:
        slice_numbers: The slice that each window lies in. The numbers never fall.
        gap_follows: Whether a gap in the recording follows each window.
    """
    starts_bucket = (np.diff(slice_numbers) > 0) | gap_follows[:-1]
    return np.flatnonzero(np.r_[True, starts_bucket])


def thin(
    timeline: Timeline, values: NDArray[np.float64], view: Span, buckets: int = BUCKETS
) -> tuple[Times, NDArray[np.float64]]:
    """Reduce a line to few enough points to draw quickly, keeping every peak and trough.

    Args:
        timeline: The windows that the line runs through.
        values: One value for each window.
        view: The span to keep in most detail. Time outside it is kept coarsely, so that the plot can be dragged.
        buckets: Into how many slices the view is cut, and likewise the whole timeline.

    Returns:
        The times and the values of the points, with a NaN at each gap to break the line.
    """
    times = timeline.times
    gap_follows = timeline.gap_follows()
    coarse_slices = _slice_numbers(times, Span(times[0], times[-1]), buckets)
    fine_slices = _slice_numbers(times, view, buckets).clip(-1, buckets)
    # The sum rises wherever either number does.
    firsts = bucket_starts(coarse_slices + fine_slices, gap_follows)
    bucket_of_row = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(times)))

    # Both ends of each recorded stretch are kept, and the first lowest and first highest point of each bucket.
    keep = gap_follows | np.roll(gap_follows, 1)
    keep[[0, -1]] = True
    for extreme in (np.minimum, np.maximum):
        extreme_of_bucket = extreme.reduceat(values, firsts)
        extreme_rows = np.flatnonzero(values == extreme_of_bucket[bucket_of_row])
        is_first_in_bucket = np.r_[True, np.diff(bucket_of_row[extreme_rows]) > 0]
        keep[extreme_rows[is_first_in_bucket]] = True

    breaks = np.flatnonzero(gap_follows[keep]) + 1
    return np.insert(times[keep], breaks, times[gap_follows]), np.insert(values[keep].round(4), breaks, np.nan)


def _slice_numbers(times: Times, span: Span, count: int) -> NDArray[np.int64]:
    """Return which of `count` equal slices of `span` each time lies in. Outside it, the numbering goes on."""
    return (times - span.start) * count // (span.end - span.start + seconds(1))
