"""The signal of one segment."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, set_title
from explanations.methods.segment_cases import case_at, in_words
from pipeline.segments.data import Values
from pipeline.segments.run import SegmentRun


@dataclass(frozen=True, eq=False)
class Trace:
    """One segment's channels, which are drawn one below another with negative up."""

    title: str
    channels: list[str]
    rate: float
    """The sampling rate is in Hz."""
    signals: Values
    """The signals are in µV, with the shape (channels, samples)."""

    def draw(self) -> Figure:
        channel_count, sample_count = self.signals.shape
        figure = new_figure(10, min(3 + 0.22 * channel_count, 9))
        axes = figure.subplots()
        spacing = self._spacing()
        baselines = spacing * np.arange(channel_count)
        axes.plot(np.arange(sample_count) / self.rate, self.signals.T + baselines, color=palette.INK, linewidth=0.8)
        if channel_count > 1:
            axes.set_yticks(baselines, self.channels)
            axes.set_ylabel(f"{spacing:g} µV between channels")
        else:
            axes.set_ylabel("µV")
        axes.invert_yaxis()
        axes.set(xlabel="Time (s)", xmargin=0)
        set_title(axes, self.title)
        return figure

    def _spacing(self) -> float:
        """Return a round number of µV between channels, at which their traces seldom cross."""
        peak_to_peak = 2 * np.quantile(np.abs(self.signals), 0.99)
        return float(f"{peak_to_peak or 1:.1g}")


def explain(run: SegmentRun, at: str = "") -> Trace:
    """Return the signal of the segment whose number is `at`, or of the first one that the run explained."""
    segments = run.segments
    assert segments.signals is not None
    case = case_at(run, at)
    return Trace(in_words(run, case), segments.channels, segments.rate, np.array(segments.signals[case["row"]]))
