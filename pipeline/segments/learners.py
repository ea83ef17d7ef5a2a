"""These quick classifiers are the members that the blend in `best` chooses from.

Each is fitted when it is made, from scaled values of the shape (rows, columns), their labels and a seed. Its
`predict_proba` returns the shape (rows, classes).
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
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
from pipeline.segments.protocol import Estimator

Learner = Callable[[Values, Rows, int], Estimator]
_ROWS_OF_A_RARE_CLASS = 200


def sample_rows(labels: Rows, seed: int, count: int) -> Rows:
    """Return about `count` random rows in their order, with enough of even a rare class."""
    chance_by_class = np.maximum(count / len(labels), _ROWS_OF_A_RARE_CLASS / np.bincount(labels))
    draws = np.random.default_rng(seed).random(len(labels))
    return np.flatnonzero(draws < chance_by_class[labels])


def _gaussian(squared_distance: Values) -> Values:
    return squared_distance


def _laplace(squared_distance: Values) -> Values:
    return np.asarray(0.7 * np.sqrt(squared_distance))


class _Kernel:
    """A kernel gives the similarity of any rows to the training rows, as exp(−decay(squared distance)).

    The columns are first weighted, and scaled so that their variances add up to 1.
    """

    ROWS_IN_CACHE = 32
    ROWS_AT_ONCE = 2048

    def __init__(self, values: Values, weights: Values, decay: Callable[[Values], Values]) -> None:
        total_deviation = np.sqrt((values * weights).var(axis=0).sum())
        self._scale = (weights / max(total_deviation, 1e-6)).astype(np.float32)
        self._training_rows = values * self._scale
        self._squared_norms = (self._training_rows**2).sum(axis=1)
        self._decay = decay

    def __call__(self, values: Values) -> Values:
        """Return the similarities, in the shape (rows, training rows)."""
        # The squared distance ‖a‖² − 2a·b + ‖b‖² is built in place, and then becomes the similarity.
        scaled = values * self._scale
        matrix = scaled @ (-2 * self._training_rows).T
        for first in range(0, len(matrix), self.ROWS_IN_CACHE):
            rows = slice(first, first + self.ROWS_IN_CACHE)
            part = matrix[rows]
            part += (scaled[rows] ** 2).sum(axis=1)[:, None] + self._squared_norms
            np.exp(-self._decay(np.maximum(part, 0)), out=part)
        return matrix

    def in_batches(self, values: Values) -> Iterator[Values]:
        """Yield the similarities of a few rows at a time, so that those of many rows need not fit in memory."""
        for first in range(0, len(values), self.ROWS_AT_ONCE):
            yield self(values[first : first + self.ROWS_AT_ONCE])


class KernelRidge:
    """This learner is a ridge regression of the classes' indicators, with a Laplace or a `gaussian` kernel."""

    PENALTY = 0.03

    def __init__(self, values: Values, labels: Rows, seed: int, gaussian: bool = False) -> None:
        self._kernel = _Kernel(values, np.ones_like(values[0]), _gaussian if gaussian else _laplace)
        indicators = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        self._priors = indicators.mean(axis=0)
        similarity = self._kernel(values)
        np.fill_diagonal(similarity, 1 + self.PENALTY)
        factor = cho_factor(similarity.T, overwrite_a=True, check_finite=False)  # The transpose needs no copy.
        self._weights = cho_solve(factor, indicators - self._priors, check_finite=False)

    def predict_proba(self, values: Values) -> Values:
        deviations = np.vstack([similarity @ self._weights for similarity in self._kernel.in_batches(values)])
        # A steep softplus makes the estimates positive, and takes those under 0.05 to nearly nothing.
        positive = np.logaddexp(0, 30 * (deviations + self._priors - 0.05))
        return np.asarray(positive / positive.sum(axis=1, keepdims=True))


class SupportVectors:
    """This learner is an SVM of two classes, whose kernel weights each column by the fourth root of its ANOVA F."""

    LOG_ODDS_A_MARGIN = 4

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        f_values, _ = f_classif(values, labels)
        weights = np.nan_to_num(f_values).clip(0, 1e6) ** 0.25
        self._kernel = _Kernel(values, weights, _gaussian)
        self._machine = SVC(C=10, kernel="precomputed").fit(self._kernel(values), labels)

    def predict_proba(self, values: Values) -> Values:
        margins = np.concatenate([self._machine.decision_function(part) for part in self._kernel.in_batches(values)])
        logits = self.LOG_ODDS_A_MARGIN * np.column_stack([np.zeros_like(margins), margins])
        return np.asarray(softmax(logits, axis=1))


class Mixtures:
    """This learner fits a Gaussian mixture to each class, with 1 to 4 components, and averages the four answers."""

    MOST_ROWS = 20_000
    ROWS_A_COMPONENT = 50

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        self._log_priors = np.log(np.bincount(labels))
        spacing = math.ceil(len(labels) / self.MOST_ROWS)
        classes = [values[labels == label][::spacing].astype(np.float64) for label in range(len(self._log_priors))]
        self._mixtures_by_size = []
        for components in (1, 2, 3, 4):
            self._mixtures_by_size.append([self._fit_mixture(rows, components, seed) for rows in classes])

    def _fit_mixture(self, rows: np.ndarray, components: int, seed: int) -> GaussianMixture:
        affordable = max(len(rows) // self.ROWS_A_COMPONENT, 1)
        mixture = GaussianMixture(min(components, affordable), reg_covar=1e-3, random_state=seed)
        return mixture.fit(np.vstack([rows, rows[:1]]))  # A fit needs two rows, and a class may have one.

    def predict_proba(self, values: Values) -> Values:
        rows = values.astype(np.float64)
        log_densities = []
        for mixtures in self._mixtures_by_size:
            log_densities.append([mixture.score_samples(rows) for mixture in mixtures])
        log_odds = np.transpose(log_densities, (0, 2, 1)) + self._log_priors  # (sizes, rows, classes)
        return np.asarray(softmax(log_odds, axis=2).mean(axis=0))


class Quadratic:
    """This learner is a logistic regression on the products of a row's direction and its log size.

    Outliers sway those much less than they would the products of the columns themselves.
    """

    MOST_ROWS = 30_000

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        self._model = make_pipeline(PolynomialFeatures(2), StandardScaler(), LogisticRegression(C=0.1))
        rows = sample_rows(labels, seed, self.MOST_ROWS)
        self._model.fit(self._direction_and_size(values[rows]), labels[rows])

    @staticmethod
    def _direction_and_size(values: Values) -> Values:
        mean_square = (values * values).mean(axis=1, keepdims=True)
        return np.hstack([values / np.sqrt(8 + mean_square), np.log(mean_square + 0.1)])

    def predict_proba(self, values: Values) -> Any:
        return self._model.predict_proba(self._direction_and_size(values))


class NearestNeighbour:
    """This learner gives each row the class of the nearest training row."""

    ROWS_AT_ONCE = 512

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        self._training_rows = values
        self._indicators = np.eye(labels.max() + 1)[labels]

    def predict_proba(self, values: Values) -> Values:
        nearest = []
        for first in range(0, len(values), self.ROWS_AT_ONCE):
            distances = euclidean_distances(values[first : first + self.ROWS_AT_ONCE], self._training_rows)
            nearest.append(distances.argmin(axis=1))
        return np.asarray(self._indicators[np.concatenate(nearest)])


class AveragedNetwork:
    """This learner has one hidden layer. Its weights are averaged over the last half of training, to steady them."""

    VALUES_TO_SEE = 50_000_000
    """It trains for as many epochs as show it this many values, but for 8 to 40."""

    def __init__(self, values: Values, labels: Rows, seed: int) -> None:
        epochs = int(np.clip(self.VALUES_TO_SEE // values.size, 8, 40))
        network = MLPClassifier((256,), alpha=0.3, learning_rate_init=0.002, random_state=np.random.RandomState(seed))
        snapshots = []
        for _ in range(epochs):
            network.partial_fit(values, labels, classes=np.arange(labels.max() + 1))
            snapshots.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
        means = [np.mean(history, axis=0) for history in zip(*snapshots[epochs // 2 :], strict=True)]
        network.coefs_ = means[:2]
        network.intercepts_ = means[2:]
        self._network = network

    def predict_proba(self, values: Values) -> Any:
        return self._network.predict_proba(values)


def boosted_trees(values: Values, labels: Rows, seed: int) -> Estimator:
    """Fit XGBoost with coarse bins and a share of the columns at each split, which keeps it quick."""
    from xgboost import XGBClassifier  # It is slow to import, and the blend of a wide table does without it.

    trees = XGBClassifier(learning_rate=0.15, max_depth=5, max_bin=64, colsample_bynode=0.3, random_state=seed)
    return trees.fit(values, labels)
