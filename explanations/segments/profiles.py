"""Each class's mean of the features on which the classes differ most."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.classes import class_legend, class_styles
from explanations.drawing.figures import new_figure
from explanations.methods.inputs import label_of
from explanations.methods.segment_sample import telling_features
from pipeline.predictors.protocol import Floats
from pipeline.segments.run import SegmentRun


@dataclass(frozen=True, eq=False)
class Profiles:
    classes: list[str]
    columns: list[str]
    means: Floats

    def draw(self) -> Figure:
        figure, places = new_figure(10, 1.4 + 0.3 * len(self.columns)), range(len(self.columns))
        axes = figure.subplots()
        lines = [
            axes.plot(own, places, lw=1, **style)[0]
            for own, style in zip(self.means, class_styles(self.classes), strict=True)
        ]
        axes.set_yticks(places, [label_of(column)[:44] for column in self.columns])
        axes.invert_yaxis()
        axes.axvline(0, color=palette.MUTED, linewidth=0.8)
        axes.grid(axis="y")
        axes.set_xlabel("The class's mean (normal score; 0 is the median of all)")
        class_legend(figure, lines, self.classes)
        return figure


def explain(run: SegmentRun) -> Profiles:
    columns, _, means = telling_features(run)
    return Profiles(run.classes, columns, means)
