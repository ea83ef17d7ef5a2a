"""The searches as plain scikit-learn, refitted at every point."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC


def pipeline(k, impute=True, **solver):
    """A timing on clean data leaves out the imputer, which would take most of the time."""
    return make_pipeline(
        SimpleImputer(strategy="median") if impute else "passthrough",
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


def svm_member(x, y, k, c, number, seed=0, prepare=True, **solver):
    """One member, fitted from nothing on labels of 1 and 0. Returns its decision function.

    Without `prepare` it neither imputes nor drops constants, which a timing on clean data should not be charged for.
    """
    steps = [SimpleImputer(strategy="median"), VarianceThreshold()] if prepare else [FunctionTransformer()]
    imputer = make_pipeline(*steps).fit(x)
    preictal, interictal = np.flatnonzero(y == 1), np.flatnonzero(y == 0)
    edges = np.arange(len(preictal) + 1) * len(interictal) // len(preictal)
    rows = np.sort([*preictal, *interictal[np.random.default_rng([seed, number]).integers(edges[:-1], edges[1:])]])
    sample = imputer.transform(x[rows])
    forest = ExtraTreesClassifier(100, max_depth=10, random_state=seed * 15 + number).fit(sample, y[rows])
    best = np.argsort(-forest.feature_importances_, kind="stable")[:k]
    svm = make_pipeline(StandardScaler(), LinearSVC(C=c, dual=False, **solver)).fit(
        sample[:, best].astype(float), y[rows]
    )
    return lambda values: svm.decision_function(imputer.transform(values)[:, best].astype(float))


def svm_point(x, minutes, onsets, sop, k, c, members, **solver):
    y, scores = labels(minutes, onsets, sop), []
    for previous, onset in zip([-np.inf, *onsets], onsets, strict=False):
        held = (minutes > previous + 30) & (minutes <= onset - 10)
        rest = ~held & (y >= 0)
        for number in range(members):
            called = svm_member(x[rest], y[rest], k, c, number, **solver)(x[held]) > 0
            scores.append(np.sqrt(called[y[held] == 1].mean() * (1 - called[y[held] == 0].mean())))
    return np.mean(scores)
