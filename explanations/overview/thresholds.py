"""Forecast sensitivity against time in warning, over all thresholds. It describes, and tests nothing."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from explanations.drawing import palette
from explanations.drawing.figures import new_figure
from pipeline.errors import InputError
from pipeline.forecast import Forecast
from pipeline.predictors.protocol import Floats
from pipeline.run import Run


@dataclass(frozen=True, eq=False)
class Thresholds:
    thresholds: Floats
    sensitivity: Floats
    time_in_warning: Floats
    threshold: float
    used: Forecast
    circadian: Forecast | None
    note: str = "Descriptive only."

    def draw(self) -> Figure:
        figure = new_figure(6.4, 5)
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], ":", color=palette.MUTED, label="One long warning at a random time")
        x, y = np.r_[1, self.time_in_warning], np.r_[1, self.sensitivity]
        axes.step(x, y, where="pre", color=palette.INK, label="The model, at each threshold")
        points = [(self.used, "o", palette.INK, f"The model, at {self.threshold:g}")]
        points += [(self.circadian, "s", palette.CIRCADIAN, "Circadian forecaster")] if self.circadian else []
        for forecast, marker, colour, label in points:
            axes.plot(forecast.time_in_warning, forecast.sensitivity or 0, marker, color=colour, ms=9, label=label)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03), xlabel="Time in warning", ylabel="Seizures forecast")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=9)
        return figure


def explain(run: Run) -> Thresholds:
    if not run.periods.targets:
        raise InputError("This run has no test seizure, so it has no sensitivity.")
    peaks = np.array([run.firing_power[run.periods.preictal_rows(s)].max() for s in run.periods.targets])
    levels = np.unique(np.r_[np.linspace(0, 1, 101), peaks, np.nextafter(peaks, 0)])
    warning = 1 - np.searchsorted(np.sort(run.firing_power), levels, "right") / len(run.firing_power)
    sensitivity = (peaks > levels[:, None]).mean(axis=1)
    return Thresholds(levels, sensitivity, warning, run.settings.threshold, run.forecast, run.circadian)
