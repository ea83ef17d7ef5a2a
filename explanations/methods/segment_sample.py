"""A balanced sample of segments, for the figures that describe the data rather than the model."""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from explanations.methods.inputs import evenly
from pipeline.errors import InputError
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows
from pipeline.segments.preparation import distinct
from pipeline.segments.run import SegmentRun

SAMPLE_SIZE = 1500
FEATURES_KEPT = 14
_FEWEST_SEGMENTS = 5
_FEWEST_FEATURES = 2
_NEGLIGIBLE_SPREAD = 1e-9


def normal_scores(run: SegmentRun) -> tuple[list[str], Floats, Rows]:
    """Return a sample's features as normal scores, so that no artefact or large unit dominates a figure.

    A normal score is the standard normal quantile of a value's rank. A missing value gets 0, which is the median.

    Returns:
        The names of the features that vary, their scores with the shape (segments, features), and each segment's class.

    Raises:
        InputError: There are too few segments, or too few features that vary.
    """
    _, labels = run.segments.target(run.settings.task)
    rows = evenly(labels, SAMPLE_SIZE)
    ranks = rankdata(run.segments.features[rows], axis=0, nan_policy="omit")
    known_counts = (~np.isnan(ranks)).sum(axis=0)
    scores = np.nan_to_num(ndtri(ranks / (known_counts + 1)))
    varying = np.flatnonzero(scores.std(axis=0) > _NEGLIGIBLE_SPREAD)
    if len(varying) < _FEWEST_FEATURES or len(rows) < _FEWEST_SEGMENTS:
        raise InputError("This figure needs five segments, and two features that vary.")
    columns = [run.segments.columns[position] for position in varying]
    return columns, scores[:, varying], labels[rows]


def telling_features(run: SegmentRun) -> tuple[list[str], Floats, Floats]:
    """Choose the features on which the classes differ most, leaving out near copies of one another.

    Returns:
        Their names, their normal scores with the shape (segments, features), and the means of those with the shape
        (classes, features).
    """
    columns, scores, labels = normal_scores(run)
    class_means = np.array([scores[labels == number].mean(axis=0) for number in range(len(run.classes))])
    chosen = distinct(scores, class_means.var(axis=0), FEATURES_KEPT)
    return [columns[position] for position in chosen], scores[:, chosen], class_means[:, chosen]
