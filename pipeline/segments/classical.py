"""These builders fit the papers' classifiers that come from libraries, and their stacking ensemble."""

from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from pipeline.errors import extra
from pipeline.segments.data import Values
from pipeline.segments.protocol import Estimator, TrainingSet

STACKING_FOLDS = 5
CALIBRATION_FOLDS = 3
NEIGHBOURS = 5
CATBOOST_TREES = 300
ROWS_A_TREE = 30_000
"""No tree of a random forest sees more rows than this, so that the forest of a large table fits in memory."""


def random_forest(training: TrainingSet) -> Estimator:
    forest = _unfitted_forest(training).fit(training.values, training.labels)
    forest.n_jobs = 1  # Starting threads takes longer than a small prediction.
    return forest


def support_vectors(training: TrainingSet) -> Estimator:
    """Fit a support vector classifier, and turn its margins into probabilities on inner folds."""
    machine = CalibratedClassifierCV(SVC(), cv=training.splitter.pairs(CALIBRATION_FOLDS), ensemble=False)
    return machine.fit(training.values, training.labels)


def nearest_neighbours(training: TrainingSet) -> Estimator:
    neighbours = KNeighborsClassifier(min(NEIGHBOURS, len(training.labels)), algorithm="brute")
    return neighbours.fit(training.values, training.labels)


def lightgbm(training: TrainingSet) -> Estimator:
    library = extra("lightgbm", "LightGBM", "segments")
    trees = library.LGBMClassifier(
        random_state=training.settings.seed, deterministic=True, force_col_wise=True, verbose=-1
    )
    return trees.fit(training.values, training.labels)


def xgboost(training: TrainingSet) -> Estimator:
    return _unfitted_xgboost(training).fit(training.values, training.labels)


def catboost(training: TrainingSet) -> Estimator:
    return _unfitted_catboost(training).fit(training.values, training.labels)


class Stack:
    """The stacking ensemble is CatBoost on the probabilities of a random forest, extra trees and XGBoost.

    CatBoost learns from what those three say about inner folds that they were not trained on.
    """

    def __init__(self, training: TrainingSet) -> None:
        values, labels = training.values, training.labels
        self._final = _unfitted_catboost(training)
        held_out = np.empty((len(labels), len(_STACKED) * training.classes))
        inner_folds = training.splitter.pairs(STACKING_FOLDS)
        for done, (train, test) in enumerate(inner_folds):
            training.progress(done / (STACKING_FOLDS + 1))
            self._bases = [build(training).fit(values[train], labels[train]) for build in _STACKED]
            held_out[test] = self._base_probabilities(values[test])
        training.progress(len(inner_folds) / (STACKING_FOLDS + 1))
        self._bases = [build(training).fit(values, labels) for build in _STACKED]
        self._final.fit(held_out, labels)

    def _base_probabilities(self, values: Values) -> Values:
        return np.hstack([base.predict_proba(values) for base in self._bases])

    def predict_proba(self, values: Values) -> Any:
        return self._final.predict_proba(self._base_probabilities(values))


def _unfitted_forest(training: TrainingSet) -> Any:
    rows_a_tree = ROWS_A_TREE if len(training.labels) > ROWS_A_TREE else None
    return RandomForestClassifier(max_samples=rows_a_tree, random_state=training.settings.seed, n_jobs=-1)


def _unfitted_extra_trees(training: TrainingSet) -> Any:
    return ExtraTreesClassifier(random_state=training.settings.seed, n_jobs=-1)


def _unfitted_xgboost(training: TrainingSet) -> Any:
    from xgboost import XGBClassifier  # It is slow to import, and most of these classifiers do without it.

    return XGBClassifier(random_state=training.settings.seed)


def _unfitted_catboost(training: TrainingSet) -> Any:
    library = extra("catboost", "CatBoost", "segments")
    return library.CatBoostClassifier(
        CATBOOST_TREES, random_seed=training.settings.seed, verbose=False, allow_writing_files=False
    )


_STACKED = (_unfitted_forest, _unfitted_extra_trees, _unfitted_xgboost)
