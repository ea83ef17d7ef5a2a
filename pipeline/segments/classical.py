"""The papers' classifiers that come from libraries, and their stacking ensemble."""

from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from pipeline.errors import extra
from pipeline.segments.data import Values
from pipeline.segments.protocol import Estimator, Lesson

INNER_FOLDS = 5
ROWS_A_TREE = 30_000
"""So that a forest of a large table fits in memory."""


def estimator(name: str, lesson: Lesson) -> Any:
    seed, rows = lesson.settings.seed, len(lesson.labels)
    if name == "rf":
        return RandomForestClassifier(
            max_samples=ROWS_A_TREE if rows > ROWS_A_TREE else None, random_state=seed, n_jobs=-1
        )
    if name == "extra-trees":
        return ExtraTreesClassifier(random_state=seed, n_jobs=-1)
    if name == "svc":
        return CalibratedClassifierCV(SVC(), cv=lesson.splitter.pairs(3), ensemble=False)
    if name == "knn":
        return KNeighborsClassifier(min(5, rows), algorithm="brute")
    if name == "lightgbm":
        lightgbm = extra("lightgbm", "LightGBM", "segments")
        return lightgbm.LGBMClassifier(random_state=seed, deterministic=True, force_col_wise=True, verbose=-1)
    if name == "catboost":
        catboost = extra("catboost", "CatBoost", "segments")
        return catboost.CatBoostClassifier(300, random_seed=seed, verbose=False, allow_writing_files=False)
    from xgboost import XGBClassifier

    return XGBClassifier(random_state=seed)


class Stack:
    """CatBoost on three tree models' probabilities, which it learns from inner folds that they did not train on."""

    BASES = ("rf", "extra-trees", "xgboost")

    def __init__(self, lesson: Lesson) -> None:
        values, labels, self._meta = lesson.values, lesson.labels, estimator("catboost", lesson)
        held_out = np.empty((len(labels), len(self.BASES) * lesson.classes))
        everything = np.arange(len(labels))
        for done, (train, test) in enumerate([*lesson.splitter.pairs(INNER_FOLDS), (everything, everything[:0])]):
            lesson.progress(done / (INNER_FOLDS + 1))
            self._bases = [estimator(name, lesson).fit(values[train], labels[train]) for name in self.BASES]
            if len(test):
                held_out[test] = self._votes(values[test])
        self._meta.fit(held_out, labels)

    def _votes(self, values: Values) -> Values:
        return np.hstack([base.predict_proba(values) for base in self._bases])

    def predict_proba(self, values: Values) -> Any:
        return self._meta.predict_proba(self._votes(values))


def fit(lesson: Lesson) -> Estimator:
    name = lesson.settings.model
    fitted: Estimator = (
        Stack(lesson) if name == "stacking" else estimator(name, lesson).fit(lesson.values, lesson.labels)
    )
    if name == "rf":
        fitted.n_jobs = 1  # type: ignore[attr-defined]  # Starting threads takes longer than a small prediction.
    return fitted
