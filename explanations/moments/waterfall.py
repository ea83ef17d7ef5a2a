"""The SHAP values of a moment's key window, from the average score to its own."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import labelled_bars, mark_zero, new_figure, push_colour, set_title
from explanations.methods import moments
from explanations.methods.attribution import Attribution, attribute
from explanations.methods.inputs import label_with_amount, rows_with_features
from pipeline.clock import plain
from pipeline.run import Run

FEATURES_DRAWN = 9


@dataclass(frozen=True, eq=False)
class Waterfall(Attribution):
    """The attribution of one window or segment, drawn as bars that each start where the one before ends."""

    def draw(self) -> Figure:
        labels, steps = self._steps()
        running_scores = self.base_value + np.r_[0, np.cumsum(steps)]
        figure = new_figure(10, 2 + 0.33 * len(steps))
        axes = figure.subplots()
        labelled_bars(axes, labels, steps, [push_colour(step) for step in steps], left=running_scores[:-1])
        for row, step in enumerate(steps):
            right_end = max(running_scores[row], running_scores[row + 1])
            axes.annotate(
                f"{step:+.2f}", (right_end, row), (4, 0), textcoords="offset points", va="center", fontsize=10
            )
        # A thin line joins the end of each bar to the start of the next.
        rows = np.arange(len(steps))
        axes.vlines(running_scores[1:-1], rows[:-1], rows[1:], palette.MUTED, linewidth=0.6)
        mark_zero(axes)

        low = min(running_scores.min(), 0)
        high = max(running_scores.max(), 0)
        extent = high - low
        axes.set_xlim(low - 0.05 * extent - 0.01, high + 0.15 * extent + 0.01)
        axes.set_xlabel(f"Score ({self.unit})\n{self.towards}")
        subject = self.title or plain(self.times[0])
        set_title(axes, f"{subject}: from {running_scores[0]:+.2f} to {running_scores[-1]:+.2f}")
        return figure

    def _steps(self) -> tuple[list[str], list[float]]:
        """Return the label and the length of each bar. The less influential features share the last one."""
        (shap_values,) = self.values
        (feature_values,) = self.feature_values
        labels = list(map(label_with_amount, self.columns[:FEATURES_DRAWN], feature_values))
        steps = shap_values[:FEATURES_DRAWN].tolist()
        remainder = shap_values[FEATURES_DRAWN:]
        if remainder.size:
            labels.append(f"{remainder.size} more")
            steps.append(remainder.sum())
        return labels, steps


def explain(run: Run, moment: moments.Moment | None = None) -> Waterfall:
    """Return the SHAP values of the key window of `moment`, or of the first moment that is proposed."""
    row = moments.or_first(run, moment).key_row(run)
    attribution = attribute(run, rows_with_features(run, slice(row, row + 1)))
    return Waterfall(**vars(attribution))
