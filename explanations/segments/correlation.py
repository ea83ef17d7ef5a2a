"""The correlation among the features on which the classes differ most."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.classes import labelled_grid
from explanations.drawing.figures import new_figure
from explanations.methods.inputs import label_of
from explanations.methods.segment_sample import telling_features
from pipeline.predictors.protocol import Floats
from pipeline.segments.run import SegmentRun


@dataclass(frozen=True, eq=False)
class Correlation:
    columns: list[str]
    values: Floats

    def draw(self) -> Figure:
        figure, names = new_figure(10, 6.8), [label_of(column)[:44] for column in self.columns]
        axes = figure.subplots()
        image = labelled_grid(axes, self.values, names, names, cmap=palette.CORRELATION_MAP, vmin=-1, vmax=1)
        figure.colorbar(image, label="Correlation of normal scores")
        return figure


def explain(run: SegmentRun) -> Correlation:
    columns, scores, _ = telling_features(run)
    return Correlation(columns, np.atleast_2d(np.corrcoef(scores.T)))
