"""The signal of one segment."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure
from explanations.methods.segment_cases import case_at, in_words
from pipeline.segments.data import Values
from pipeline.segments.run import SegmentRun


@dataclass(frozen=True, eq=False)
class Trace:
    title: str
    channels: list[str]
    rate: float
    signals: Values

    def draw(self) -> Figure:
        count, samples = self.signals.shape
        figure = new_figure(10, min(3 + 0.22 * count, 9))
        axes = figure.subplots()
        apart = float(f"{2 * np.quantile(np.abs(self.signals), 0.99) or 1:.1g}") * (count > 1)
        axes.plot(np.arange(samples) / self.rate, self.signals.T + apart * np.arange(count), color=palette.INK, lw=0.8)
        if count > 1:
            axes.set_yticks(apart * np.arange(count), self.channels)
        axes.invert_yaxis()
        axes.set(xlabel="Time (s)", ylabel=f"{apart:g} µV between channels" if apart else "µV", xmargin=0)
        axes.set_title(self.title, loc="left", fontsize=11)
        return figure


def explain(run: SegmentRun, at: str = "") -> Trace:
    segments, case = run.segments, case_at(run, at)
    assert segments.signals is not None
    return Trace(in_words(run, case), segments.channels, segments.rate, np.array(segments.signals[case["row"]]))
