"""The test period folded onto 24 hours."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from explanations.drawing import palette
from explanations.drawing.figures import new_figure
from explanations.drawing.time_chart import MARKERS, as_times
from explanations.overview.time_plot import ALARMS
from pipeline.clock import Times, minutes
from pipeline.outcomes import AlarmKind
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

STEP_MINUTES = 10


@dataclass(frozen=True, eq=False)
class Folded:
    days: Times
    """Those with any recording."""
    firing_power: Floats
    """The highest of each ten minutes, with one row a day."""
    marks: list[tuple[str, str, str, Times]]
    """A label, colour, symbol and times."""
    false_alarms: list[int]
    """In each hour of the day."""

    def draw(self) -> Figure:
        rows = len(self.days)
        heights = [1.1, min(0.4 * rows + 0.3, 6)]
        figure = new_figure(10, 1.5 + sum(heights))
        top, axes = figure.subplots(2, 1, sharex=True, height_ratios=heights)
        top.bar(np.arange(24) + 0.5, self.false_alarms, 0.85, color=palette.FALSE_ALARM)
        top.set(ylabel="False\nalarms", ylim=(0, max(*self.false_alarms, 1) * 1.1))
        top.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        shades = axes.imshow(
            self.firing_power, palette.POWER_MAP, vmin=0, vmax=1, aspect="auto", extent=(0, 24, rows - 0.5, -0.5)
        )
        axes.set_facecolor(palette.GAP)
        axes.hlines(np.arange(rows - 1) + 0.5, 0, 24, "white", linewidth=2)
        for label, colour, symbol, times in self.marks:
            day = times.astype("datetime64[D]")
            place = (times - day) / minutes(60), np.searchsorted(self.days, day)
            axes.plot(*place, MARKERS[symbol], color=colour, ms=10, mec="white", label=label, clip_on=False)
        ticks = range(0, rows, -(-rows // 15))
        axes.set_yticks(ticks, [f"{self.days[row].item():%d %b}" for row in ticks])
        axes.set_xticks(range(0, 25, 3), [f"{hour:02}:00" for hour in range(0, 25, 3)])
        axes.set_xlabel("Time of day (grey was not recorded)")
        figure.colorbar(shades, ax=[top, axes], label="Firing Power (0 to 1)", pad=0.02)
        if self.marks:
            figure.legend(loc="outside upper center", ncols=5, fontsize=10)
        return figure


def explain(run: Run) -> Folded:
    times = run.timeline.times
    onsets = as_times([seizure.onset for seizure in run.periods.targets])
    day = times.astype("datetime64[D]")
    days = np.union1d(day, onsets.astype("datetime64[D]"))
    power = np.full((len(days), 24 * 60 // STEP_MINUTES), np.nan)
    np.fmax.at(power, (np.searchsorted(days, day), (times - day) // minutes(STEP_MINUTES)), run.firing_power)
    alarms = {kind: as_times([alarm.time for alarm in run.outcomes.of_kind(kind)]) for kind in ALARMS}
    marks = [(*ALARMS[kind], own) for kind, own in alarms.items()]
    marks.append(("Seizure onset", palette.SEIZURE, "triangle-down", onsets))
    false = alarms[AlarmKind.FALSE]
    hours = np.bincount((false - false.astype("datetime64[D]")) // minutes(60), minlength=24)
    return Folded(days, power.round(3), [mark for mark in marks if mark[3].size], hours.tolist())
