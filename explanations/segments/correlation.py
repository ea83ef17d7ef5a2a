"""The correlation among the features on which the classes differ most."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.classes import labelled_grid, short_labels
from explanations.drawing.figures import new_figure
from explanations.methods.segment_sample import telling_features
from pipeline.predictors.protocol import Floats
from pipeline.segments.run import SegmentRun


@dataclass(frozen=True, eq=False)
class Correlation:
    """The correlation of each pair of features, which is drawn as a grid of colours."""

    columns: list[str]
    values: Floats
    """The shape is (features, features)."""

    def draw(self) -> Figure:
        figure = new_figure(10, 6.8)
        axes = figure.subplots()
        names = short_labels(self.columns)
        image = labelled_grid(axes, self.values, names, cmap=palette.CORRELATION_MAP, vmin=-1, vmax=1)
        figure.colorbar(image, label="Correlation of normal scores")
        return figure


def explain(run: SegmentRun) -> Correlation:
    """Correlate the normal scores of the most telling features, over a balanced sample of segments."""
    columns, scores, _ = telling_features(run)
    return Correlation(columns, np.atleast_2d(np.corrcoef(scores.T)))
