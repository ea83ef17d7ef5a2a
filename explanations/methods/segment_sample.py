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


def normal_scores(run: SegmentRun) -> tuple[list[str], Floats, Rows]:
    """A sample's features as normal scores of their ranks, so that no artefact or unit rules, and its labels."""
    labels = run.segments.target(run.settings.task)[1]
    rows = evenly(labels, SAMPLE_SIZE)
    ranks = rankdata(run.segments.features[rows], axis=0, nan_policy="omit")
    scores = np.nan_to_num(ndtri(ranks / ((~np.isnan(ranks)).sum(axis=0) + 1)))
    varied = np.flatnonzero(scores.std(axis=0) > 1e-9)
    if len(varied) < 2 or len(rows) < 5:
        raise InputError("This figure needs five segments, and two features that vary.")
    return [run.segments.columns[n] for n in varied], scores[:, varied], labels[rows]


def telling_features(run: SegmentRun) -> tuple[list[str], Floats, Floats]:
    """The features on which the classes differ most, their scores, and each class's mean of those."""
    columns, scores, labels = normal_scores(run)
    means = np.array([scores[labels == n].mean(axis=0) for n in range(len(run.classes))])
    top = distinct(scores, means.var(axis=0), FEATURES_KEPT)
    return [columns[n] for n in top], scores[:, top], means[:, top]
