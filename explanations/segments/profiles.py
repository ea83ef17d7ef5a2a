"""Each class's mean of the features on which the classes differ most."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations.drawing.classes import class_legend, class_styles, short_labels
from explanations.drawing.figures import mark_zero, new_figure
from explanations.methods.segment_sample import telling_features
from pipeline.predictors.protocol import Floats
from pipeline.segments.run import SegmentRun


@dataclass(frozen=True, eq=False)
class Profiles:
    """The classes' means, which are drawn as one line a class down the list of features."""

    classes: list[str]
    columns: list[str]
    means: Floats
    """These are means of normal scores, with the shape (classes, features)."""

    def draw(self) -> Figure:
        figure = new_figure(10, 1.4 + 0.3 * len(self.columns))
        axes = figure.subplots()
        rows = range(len(self.columns))
        lines = []
        for class_means, style in zip(self.means, class_styles(self.classes), strict=True):
            lines += axes.plot(class_means, rows, linewidth=1, **style)
        axes.set_yticks(rows, short_labels(self.columns))
        axes.invert_yaxis()
        mark_zero(axes)
        axes.grid(axis="y")
        axes.set_xlabel("The class's mean, as a normal score (0 is the median of all segments)")
        class_legend(figure, lines, self.classes)
        return figure


def explain(run: SegmentRun) -> Profiles:
    """Average the most telling features within each class, over a balanced sample of segments."""
    columns, _, means = telling_features(run)
    return Profiles(run.classes, columns, means)
