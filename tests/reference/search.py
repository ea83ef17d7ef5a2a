"""The logistic search as a plain scikit-learn pipeline, refitted at every point."""

import numpy as np
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def pipeline(k, **solver):
    return make_pipeline(
        SimpleImputer(strategy="median"),
        VarianceThreshold(),
        StandardScaler(),
        SelectKBest(f_classif, k=k),
        LogisticRegression(class_weight="balanced", max_iter=5000, **solver),
    )


def labels(minutes, onsets, sop):
    """1 preictal, 0 interictal and −1 excluded, for times and onsets in minutes."""
    y = np.zeros(len(minutes), dtype=int)
    for onset in onsets:
        y[(minutes >= onset - 10 - sop) & (minutes <= onset - 10)] = 1
        y[(minutes > onset - 10) & (minutes <= onset + 30)] = -1
    return y


def search(x, minutes, onsets, sops, ks, **solver):
    """The mean held-out score of each (sop, k), over the stretches of `onsets`."""
    scores = {}
    for sop in sops:
        y = labels(minutes, onsets, sop)
        for k in ks:
            folds = []
            for previous, onset in zip([-np.inf, *onsets], onsets, strict=False):
                held = (minutes > previous + 30) & (minutes <= onset - 10)
                rest = ~held & (y >= 0)
                called = pipeline(k, **solver).fit(x[rest], y[rest]).predict(x[held])
                folds.append(np.sqrt(called[y[held] == 1].mean() * (1 - called[y[held] == 0].mean())))
            scores[sop, k] = np.mean(folds)
    return scores
