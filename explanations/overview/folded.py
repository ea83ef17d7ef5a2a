"""The test period folded onto 24 hours, which shows whether alarms return at the same time of day."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from explanations.drawing import palette
from explanations.drawing.figures import new_figure
from explanations.drawing.time_chart import MARKERS, as_times
from explanations.overview.time_plot import ALARM_STYLES, alarm_times
from pipeline.clock import Times, minutes
from pipeline.outcomes import AlarmKind
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

STEP_MINUTES = 10
_HOURS = 24
_MOST_DAYS_LABELLED = 15


@dataclass(frozen=True, eq=False)
class Folded:
    """Firing Power, alarms and seizures, by day and by time of day."""

    days: Times
    """The days that have any recording or a test seizure."""
    firing_power: Floats
    """The highest value in each ten minutes, with one row a day. It is NaN where nothing was recorded."""
    marks: list[tuple[str, str, str, Times]]
    """Each sort of alarm or onset has a label, a colour, a symbol and its times."""
    false_alarms: list[int]
    """How many false alarms fell in each hour of the day."""

    def draw(self) -> Figure:
        heights = [1.1, min(0.4 * len(self.days) + 0.3, 6)]
        figure = new_figure(10, 1.5 + sum(heights))
        histogram, calendar = figure.subplots(2, 1, sharex=True, height_ratios=heights)
        self._draw_false_alarms(histogram)
        shades = self._draw_days(calendar)
        self._draw_marks(calendar)
        figure.colorbar(shades, ax=[histogram, calendar], label="Firing Power (0 to 1)", pad=0.02)
        if self.marks:
            figure.legend(loc="outside upper center", ncols=5, fontsize=10)
        return figure

    def _draw_false_alarms(self, axes: Axes) -> None:
        axes.bar(np.arange(_HOURS) + 0.5, self.false_alarms, width=0.85, color=palette.FALSE_ALARM)
        axes.set(ylabel="False\nalarms", ylim=(0, max(*self.false_alarms, 1) * 1.1))
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))

    def _draw_days(self, axes: Axes) -> AxesImage:
        """Shade one row for each day by its Firing Power, and return the image for the colour bar."""
        rows = len(self.days)
        extent = (0, _HOURS, rows - 0.5, -0.5)
        shades = axes.imshow(self.firing_power, palette.POWER_MAP, vmin=0, vmax=1, aspect="auto", extent=extent)
        axes.set_facecolor(palette.GAP)
        axes.hlines(np.arange(rows - 1) + 0.5, 0, _HOURS, "white", linewidth=2)
        labelled_rows = range(0, rows, math.ceil(rows / _MOST_DAYS_LABELLED))
        axes.set_yticks(labelled_rows, [f"{self.days[row].item():%d %b}" for row in labelled_rows])
        labelled_hours = range(0, _HOURS + 1, 3)
        axes.set_xticks(labelled_hours, [f"{hour:02}:00" for hour in labelled_hours])
        axes.set_xlabel("Time of day (grey was not recorded)")
        return shades

    def _draw_marks(self, axes: Axes) -> None:
        for label, colour, symbol, times in self.marks:
            axes.plot(
                _time_of_day(times) / minutes(60),
                np.searchsorted(self.days, _dates(times)),
                MARKERS[symbol],
                color=colour,
                markersize=10,
                markeredgecolor="white",
                label=label,
                clip_on=False,
            )


def explain(run: Run) -> Folded:
    """Fold the run's test period onto the 24 hours of the day."""
    times = run.timeline.times
    onsets = as_times([seizure.onset for seizure in run.periods.targets])
    days = np.union1d(_dates(times), _dates(onsets))

    highest_power = np.full((len(days), _HOURS * 60 // STEP_MINUTES), np.nan)
    rows = np.searchsorted(days, _dates(times))
    columns = _time_of_day(times) // minutes(STEP_MINUTES)
    np.fmax.at(highest_power, (rows, columns), run.firing_power)

    marks = []
    for kind, style in ALARM_STYLES.items():
        if (alarms := alarm_times(run, kind)).size:
            marks.append((style.label, style.colour, style.symbol, alarms))
    if onsets.size:
        marks.append(("Seizure onset", palette.SEIZURE, "triangle-down", onsets))

    false_alarm_hours = _time_of_day(alarm_times(run, AlarmKind.FALSE)) // minutes(60)
    false_alarms = np.bincount(false_alarm_hours, minlength=_HOURS)
    return Folded(days, highest_power.round(3), marks, false_alarms.tolist())


def _dates(times: Times) -> Times:
    return times.astype("datetime64[D]")


def _time_of_day(times: Times) -> np.ndarray:
    """Return how long after midnight each time is."""
    return times - _dates(times)
