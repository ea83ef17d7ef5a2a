"""Sensitivity against false alarms, and the patient to show in interviews from each corner of that plot."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from analysis.score import Score
from explanations.drawing import palette

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HIGH_SENSITIVITY = 0.5
LOW_FPR_PER_HOUR = 0.15


@dataclass(frozen=True)
class Corners:
    points: dict[str, tuple[float, float]]
    """Each patient's FPR/h and sensitivity."""
    proposed: dict[str, str]
    """The most extreme patient of each corner that has any."""

    def draw(self) -> "Figure":
        from explanations.drawing.figures import new_figure, wrapped

        figure = new_figure(6.4, 4.4)
        axes = figure.subplots()
        counts: dict[tuple[float, float], int] = defaultdict(int)
        for point in self.points.values():
            counts[point] += 1
        reach = 1.1 * max([2 * LOW_FPR_PER_HOUR, *(x for x, _ in counts)])
        axes.scatter(
            [x for x, _ in counts],
            [y for _, y in counts],
            [30 * n for n in counts.values()],
            palette.INTERICTAL,
            alpha=0.6,
            linewidths=0,
        )
        for name in self.proposed.values():
            x, y = self.points[name]
            axes.plot(x, y, "o", color=palette.INK)
            side, rise = ("right" if x > reach / 2 else "left"), (8 if x <= LOW_FPR_PER_HOUR else -16)
            axes.annotate(wrapped(name, 24), (x, y), (0, rise), textcoords="offset points", ha=side, fontsize=10)
        axes.axvline(LOW_FPR_PER_HOUR, color=palette.MUTED, linestyle=":", linewidth=1)
        axes.axhline(HIGH_SENSITIVITY, color=palette.MUTED, linestyle=":", linewidth=1)
        axes.set(
            xlim=(-0.04 * reach, reach),
            ylim=(-0.14, 1.14),
            xlabel="False alarms an hour",
            ylabel="Sensitivity (0 to 1)",
        )
        return figure


def find_corners(scores: Mapping[str, Score]) -> Corners:
    points = {
        name: (score.fpr_per_hour, score.sensitivity)
        for name, score in scores.items()
        if score.fpr_per_hour is not None and score.sensitivity is not None
    }
    proposed = {}
    for sensitive in (True, False):
        for quiet in (True, False):
            inside = [
                (y if sensitive else -y, -x if quiet else x, name)
                for name, (x, y) in points.items()
                if (y >= HIGH_SENSITIVITY, x <= LOW_FPR_PER_HOUR) == (sensitive, quiet)
            ]
            if inside:
                corner = f"{'High' if sensitive else 'Low'} sensitivity, {'few' if quiet else 'many'} false alarms"
                proposed[corner] = max(inside, key=lambda each: each[:2])[2]
    return Corners(points, proposed)
