"""Our own classifier: a blend of quick models, weighted by how they do in inner folds of the training rows."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import nnls
from scipy.special import softmax
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

from pipeline.segments.data import Rows, Values
from pipeline.segments.protocol import Estimator, Lesson

INNER_FOLDS = 4
INNER_ROWS = 7000
KERNEL_ROWS = 12_000
"""The kernel's memory grows with the square of the rows."""
NARROW, WIDE = 32, 200
"""In columns. They decide which models are tried."""
LEAST_WEIGHT = 0.05
Learner = Callable[[Values, Rows, int], Estimator]


class _Likeness:
    """Of any rows to the training rows, by their distance once the columns are weighted and sum to a variance of 1."""

    def __init__(self, values: Values, weights: Values, fall: Callable[[Values], Any]) -> None:
        self._scale = (weights / max(np.sqrt((values * weights).var(axis=0).sum()), 1e-6)).astype(np.float32)
        self._known, self._fall = values * self._scale, fall
        self._norms = (self._known**2).sum(axis=1)

    def __call__(self, values: Values) -> Values:
        scaled = values * self._scale
        out = scaled @ (-2 * self._known).T
        for first in range(0, len(out), 32):  # A few rows at a time stay in the CPU's cache.
            part = out[first : first + 32]
            part += (scaled[first : first + 32] ** 2).sum(axis=1)[:, None] + self._norms
            np.exp(-self._fall(np.maximum(part, 0)), out=part)
        return out

    def in_steps(self, values: Values) -> Iterator[Values]:
        return (self(values[first : first + 2048]) for first in range(0, len(values), 2048))


class Ridge:
    """Ridge regression of the classes, with a Laplace kernel or a `smooth`, Gaussian one."""

    def __init__(self, values: Values, labels: Rows, seed: int, smooth: bool = False) -> None:
        self._likeness = _Likeness(
            values, np.ones_like(values[0]), lambda square: square if smooth else 0.7 * np.sqrt(square)
        )
        targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        self._prior, likeness = targets.mean(axis=0), self._likeness(values)
        np.fill_diagonal(likeness, 1.03)
        factor = cho_factor(likeness.T, overwrite_a=True, check_finite=False)
        self._weights = cho_solve(factor, targets - self._prior, check_finite=False)

    def predict_proba(self, values: Values) -> Values:
        fitted = np.vstack([likeness @ self._weights for likeness in self._likeness.in_steps(values)])
        positive = np.logaddexp(0, 30 * (fitted + self._prior - 0.05))
        return np.asarray(positive / positive.sum(axis=1, keepdims=True))


class Margin:
    """A support vector machine of two classes, whose kernel weights each column by the fourth root of its F."""

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        weights = np.nan_to_num(f_classif(values, labels)[0]).clip(0, 1e6) ** 0.25
        self._likeness = _Likeness(values, weights, lambda square: square)
        self._machine = SVC(C=10, kernel="precomputed").fit(self._likeness(values), labels)

    def predict_proba(self, values: Values) -> Values:
        margins = np.concatenate(list(map(self._machine.decision_function, self._likeness.in_steps(values))))
        return np.asarray(softmax(4 * np.c_[0 * margins, margins], axis=1))


class Densities:
    """For each class, the mean of a few Gaussian mixtures."""

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        self._priors, self._mixtures = np.log(np.bincount(labels)), []
        for parts in (1, 2, 3, 4):
            mixtures = []
            for label in range(len(self._priors)):
                own = values[labels == label][:: -(-len(labels) // 20_000)].astype(np.float64)
                mixture = GaussianMixture(max(min(parts, len(own) // 50), 1), reg_covar=1e-3, random_state=seed)
                mixtures.append(mixture.fit(np.vstack([own, own[:1]])))
            self._mixtures.append(mixtures)

    def predict_proba(self, values: Values) -> Values:
        each = [[mixture.score_samples(values.astype(np.float64)) for mixture in own] for own in self._mixtures]
        return np.asarray(softmax(np.transpose(each, (0, 2, 1)) + self._priors, axis=2).mean(axis=0))


class Quadratic:
    """Logistic regression on the products of a row's direction and its log size, which outliers sway little."""

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        steps = make_pipeline(PolynomialFeatures(2), StandardScaler(), LogisticRegression(C=0.1))
        rows = _sample(labels, seed, 30_000)
        self._steps = steps.fit(self._polar(values[rows]), labels[rows])

    @staticmethod
    def _polar(values: Values) -> Values:
        size = (values * values).mean(axis=1, keepdims=True)
        return np.hstack([values / np.sqrt(8 + size), np.log(size + 0.1)])

    def predict_proba(self, values: Values) -> Any:
        return self._steps.predict_proba(self._polar(values))


class Neighbour:
    """The class of the nearest training row."""

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        self._values, self._classes = values, np.eye(labels.max() + 1)[labels]

    def predict_proba(self, values: Values) -> Values:
        parts = (
            euclidean_distances(values[n : n + 512], self._values).argmin(axis=1) for n in range(0, len(values), 512)
        )
        return np.asarray(self._classes[np.concatenate(list(parts))])


class Network:
    """One hidden layer. Its weights are averaged over the second half of training, which steadies them."""

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        epochs, rng = int(np.clip(50_000_000 // values.size, 8, 40)), np.random.RandomState(seed)
        self._network, kept = MLPClassifier((256,), alpha=0.3, learning_rate_init=0.002, random_state=rng), []
        for _ in range(epochs):
            self._network.partial_fit(values, labels, classes=np.arange(labels.max() + 1))
            kept.append([layer.copy() for layer in (*self._network.coefs_, *self._network.intercepts_)])
        means = [np.mean(layer, axis=0) for layer in zip(*kept[epochs // 2 :], strict=True)]
        self._network.coefs_, self._network.intercepts_ = means[:2], means[2:]

    def predict_proba(self, values: Values) -> Any:
        return self._network.predict_proba(values)


def _trees(values: Values, labels: Rows, seed: int) -> Any:
    from xgboost import XGBClassifier

    trees = XGBClassifier(learning_rate=0.15, max_depth=5, max_bin=64, colsample_bynode=0.3, random_state=seed)
    return trees.fit(values, labels)


class Blend:
    def __init__(self, lesson: Lesson) -> None:
        labels, seed = lesson.labels, lesson.settings.seed
        rows, columns = lesson.values.shape
        self._fit_scale(lesson.values, labels)
        values = self._scaled(lesson.values)
        offered: dict[str, tuple[Learner, bool]] = {
            "Laplace ridge": (Ridge, rows <= KERNEL_ROWS),
            "Gaussian ridge": (
                partial(Ridge, smooth=True),
                rows <= KERNEL_ROWS and columns > NARROW and lesson.classes > 2,
            ),
            "support vectors": (Margin, rows <= KERNEL_ROWS and columns > NARROW and lesson.classes == 2),
            "nearest neighbour": (Neighbour, rows <= KERNEL_ROWS and columns <= NARROW),
            "densities": (Densities, columns <= NARROW),
            "quadratic": (Quadratic, columns <= NARROW),
            "network": (Network, NARROW < columns <= WIDE or rows > KERNEL_ROWS),
            "trees": (_trees, columns <= WIDE or rows > KERNEL_ROWS),
        }
        learners = {name: learner for name, (learner, suits) in offered.items() if suits}
        tried = _sample(labels, seed, INNER_ROWS)
        held_out = np.empty((len(learners), len(tried), lesson.classes))
        with warnings.catch_warnings(action="ignore"):  # Of fits that are stopped before they converge.
            for done, (train, test) in enumerate(lesson.splitter.part(tried).pairs(INNER_FOLDS)):
                lesson.progress(done / (INNER_FOLDS + 1))
                for own, learner in zip(held_out, learners.values(), strict=True):
                    own[test] = learner(values[tried[train]], labels[tried[train]], seed).predict_proba(
                        values[tried[test]]
                    )
            weights = (
                nnls(held_out.reshape(len(learners), -1).T, np.eye(lesson.classes)[labels[tried]].ravel())[0] + 1e-9
            )
            weights[weights < LEAST_WEIGHT * weights.sum()] = 0
            self.weights = {name: float(w / weights.sum()) for name, w in zip(learners, weights, strict=True) if w}
            self._members = {name: learners[name](values, labels, seed) for name in self.weights}

    def _fit_scale(self, values: Values, labels: Rows) -> None:
        """Standardise. A few columns are also decorrelated, by what the classes' covariances have in common."""
        self._mean, spread = values.mean(axis=0), values.std(axis=0)
        self._spread, self._turn = np.where(spread > 1e-6 * np.abs(self._mean), spread, np.float32(np.inf)), None
        if 1 < values.shape[1] <= NARROW:
            scaled = self._scaled(values)
            each = [np.cov(scaled[labels == label].T, bias=True) for label in np.unique(labels)]
            sizes, axes = np.linalg.eigh(np.mean([own / max(np.trace(own), 1e-9) for own in each], axis=0))
            turn = axes / np.sqrt(np.maximum(sizes, 1e-6))
            self._turn = (turn / max(np.median(np.abs(scaled @ turn)), 1e-6)).astype(np.float32)

    def _scaled(self, values: Values) -> Values:
        standard = (values - self._mean) / self._spread
        return np.asarray(standard.clip(-6, 6) if self._turn is None else standard.clip(-50, 50) @ self._turn)

    def predict_proba(self, values: Values) -> Values:
        scaled = self._scaled(values)
        return np.asarray(sum(w * self._members[name].predict_proba(scaled) for name, w in self.weights.items()))


def _sample(labels: Rows, seed: int, count: int) -> Rows:
    """About `count` rows in their order, with enough of even a rare class."""
    chance = np.maximum(count / len(labels), 200 / np.bincount(labels))[labels]
    return np.flatnonzero(np.random.default_rng(seed).random(len(labels)) < chance)


def fit(lesson: Lesson) -> Estimator:
    return Blend(lesson)
