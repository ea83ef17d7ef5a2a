"""The paper's counterfactual search: step one feature until the call changes, with one prediction a step."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


def stepwise(predict, window, seen, step=0.01):
    """Standard deviations to the first reversal, for each feature, down and up."""
    call, found = predict(window[None])[0], np.full((len(window), 2), np.inf)
    for position, side in np.ndindex(found.shape):
        tried, steps = window.copy(), 0
        while True:
            steps += 1
            tried[position] = window[position] + (2 * side - 1) * steps * step * seen.scale[position]
            if not seen.lowest[position] <= tried[position] <= seen.highest[position]:
                break
            if predict(tried[None])[0] != call:
                found[position, side] = steps * step
                break
    return found


def as_logistic(model):
    """A linear model (the mean of its members) in scikit-learn, on unscaled features."""
    plain = LogisticRegression()
    plain.coef_, plain.classes_ = model.slopes.mean(axis=0, keepdims=True), np.array([0, 1])
    plain.intercept_ = model.intercepts.mean() - plain.coef_ @ model.statistics.mean
    return plain


class Wrapped(ClassifierMixin, BaseEstimator):
    """Any of our models, for scikit-learn's inspection tools."""

    classes_ = np.array([0, 1])

    def __init__(self, model):
        self.model = model

    def fit(self):
        return self

    def __sklearn_is_fitted__(self):
        return True

    def predict_proba(self, x):
        return 1 / (1 + np.exp(np.outer(self.model.score(x), [1, -1])))
