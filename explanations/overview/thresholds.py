"""Forecast sensitivity against time in warning, over all thresholds. It describes, and tests nothing."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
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
    """What each of the `thresholds` would have given, beside what the run's own `threshold` gave."""

    thresholds: Floats
    sensitivity: Floats
    time_in_warning: Floats
    threshold: float
    used: Forecast
    """The result at the run's own threshold."""
    circadian: Forecast | None
    """The result of forecasting from the time of day alone."""
    note: str = "This curve only describes the test period. It is not a test."

    def draw(self) -> Figure:
        figure = new_figure(6.4, 5)
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], ":", color=palette.MUTED, label="One long warning at a random time")
        # The curve starts at the top right, where a permanent warning forecasts every seizure.
        time_in_warning = np.r_[1, self.time_in_warning]
        sensitivity = np.r_[1, self.sensitivity]
        axes.step(time_in_warning, sensitivity, where="pre", color=palette.INK, label="The model, at each threshold")
        _draw_point(axes, self.used, "o", palette.INK, f"The model, at {self.threshold:g}")
        if self.circadian:
            _draw_point(axes, self.circadian, "s", palette.CIRCADIAN, "Circadian forecaster")
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03), xlabel="Time in warning", ylabel="Seizures forecast")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=9)
        return figure


def explain(run: Run) -> Thresholds:
    """Score the run as a forecast at every hundredth from 0 to 1, and wherever its sensitivity changes.

    Raises:
        InputError: The run has no test seizure.
    """
    seizures = run.periods.targets
    if not seizures:
        raise InputError("This run has no test seizure, so it has no sensitivity.")
    preictal_peaks = np.array([run.firing_power[run.periods.preictal_rows(seizure)].max() for seizure in seizures])
    just_under_peaks = np.nextafter(preictal_peaks, 0)
    levels = np.unique(np.r_[np.linspace(0, 1, 101), preictal_peaks, just_under_peaks])
    windows_not_above = np.searchsorted(np.sort(run.firing_power), levels, "right")
    return Thresholds(
        thresholds=levels,
        sensitivity=(preictal_peaks > levels[:, None]).mean(axis=1),
        time_in_warning=1 - windows_not_above / len(run.firing_power),
        threshold=run.settings.threshold,
        used=run.forecast,
        circadian=run.circadian,
    )


def _draw_point(axes: Axes, forecast: Forecast, marker: str, colour: str, label: str) -> None:
    axes.plot(forecast.time_in_warning, forecast.sensitivity or 0, marker, color=colour, markersize=9, label=label)
