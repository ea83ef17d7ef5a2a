"""This module plots sensitivity against false alarms, and proposes a patient for interviews from each corner."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from analysis.score import Score
from explanations.drawing import palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HIGH_SENSITIVITY = 0.5
LOW_FPR_PER_HOUR = 0.15
_AREA_PER_PATIENT = 30
"""Patients with the same scores share one dot, which gets this many square points for each."""


class Point(NamedTuple):
    """A patient's place in the plot."""

    fpr_per_hour: float
    sensitivity: float


@dataclass(frozen=True)
class Corners:
    """A cohort's patients in the plot of sensitivity against false alarms."""

    points: dict[str, Point]
    """Each patient's place, by the patient's name."""
    proposed: dict[str, str]
    """The name of the most extreme patient in each corner that has any, by the corner's title."""

    def draw(self) -> "Figure":
        from explanations.drawing.figures import new_figure

        figure = new_figure(6.4, 4.4)
        axes = figure.subplots()
        patients_at = Counter(self.points.values())
        rates = [point.fpr_per_hour for point in patients_at]
        sensitivities = [point.sensitivity for point in patients_at]
        areas = [_AREA_PER_PATIENT * count for count in patients_at.values()]
        axes.scatter(rates, sensitivities, areas, palette.INTERICTAL, alpha=0.6, linewidths=0)

        right_edge = 1.1 * max([2 * LOW_FPR_PER_HOUR, *rates])
        for name in self.proposed.values():
            _label_patient(axes, name, self.points[name], right_edge)
        axes.axvline(LOW_FPR_PER_HOUR, color=palette.MUTED, linestyle=":", linewidth=1)
        axes.axhline(HIGH_SENSITIVITY, color=palette.MUTED, linestyle=":", linewidth=1)
        axes.set(
            xlim=(-0.04 * right_edge, right_edge),
            ylim=(-0.14, 1.14),
            xlabel="False alarms an hour",
            ylabel="Sensitivity (0 to 1)",
        )
        return figure


def _label_patient(axes: "Axes", name: str, point: Point, right_edge: float) -> None:
    """Mark and name a patient. Names go above the dot in the left corners and below it in the right, to stay apart."""
    from explanations.drawing.figures import wrapped

    alignment = "right" if point.fpr_per_hour > right_edge / 2 else "left"
    rise = 8 if point.fpr_per_hour <= LOW_FPR_PER_HOUR else -16
    axes.plot(point.fpr_per_hour, point.sensitivity, "o", color=palette.INK)
    axes.annotate(wrapped(name, 24), point, (0, rise), textcoords="offset points", ha=alignment, fontsize=10)


def find_corners(scores: Mapping[str, Score]) -> Corners:
    """Place each patient whose sensitivity and FPR/h are defined, and propose one from each corner.

    Args:
        scores: Each patient's score, by the patient's name.
    """
    points = {
        name: Point(score.fpr_per_hour, score.sensitivity)
        for name, score in scores.items()
        if score.fpr_per_hour is not None and score.sensitivity is not None
    }
    proposed = {}
    for sensitive, quiet in product((True, False), repeat=2):
        name = _most_extreme(points, sensitive, quiet)
        if name is not None:
            level = "High" if sensitive else "Low"
            amount = "few" if quiet else "many"
            proposed[f"{level} sensitivity, {amount} false alarms"] = name
    return Corners(points, proposed)


def _most_extreme(points: Mapping[str, Point], sensitive: bool, quiet: bool) -> str | None:
    """Name the patient who lies furthest into one corner, first by sensitivity and then by false alarms."""
    depths = {}
    for name, point in points.items():
        is_sensitive = point.sensitivity >= HIGH_SENSITIVITY
        is_quiet = point.fpr_per_hour <= LOW_FPR_PER_HOUR
        if is_sensitive == sensitive and is_quiet == quiet:
            sensitivity_depth = point.sensitivity if sensitive else -point.sensitivity
            false_alarm_depth = -point.fpr_per_hour if quiet else point.fpr_per_hour
            depths[name] = (sensitivity_depth, false_alarm_depth)
    return max(depths, key=lambda name: depths[name], default=None)
