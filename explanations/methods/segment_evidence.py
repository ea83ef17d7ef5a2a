"""SHAP values and LIME of held-out segments, worked out while their fold's model exists."""

import warnings
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from explanations.methods.attribution import deletion_check
from explanations.methods.inputs import evenly, sample
from explanations.methods.kernel_shap import coalitions, shapley_values
from explanations.methods.segment_parts import Activity, Features, Kept
from explanations.methods.surrogates import KERNEL_WIDTH, SEEDS, Surrogate, fit_linear, fit_surrogate
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows, Values
from pipeline.segments.fitting import Fitted

BACKGROUND, COALITIONS, LIME_SAMPLES, SAMPLED = 100, 500, 5000, 60
"""EpilepsyNet-XAI's settings, and how many segments make the beeswarm."""
FEWER = 8, 100, 300, 20
"""The same, for a model that is slow to predict."""
PROPOSED_CLASSES = 5


class Witness:
    """Explains one fold's model."""

    def __init__(self, fitted: Fitted) -> None:
        settings = fitted.problem.settings
        self.fitted, self.parts = fitted, Activity(fitted) if fitted.problem.on_signals else Features(fitted)
        quick = settings.classifier.quick and settings.selection != "umap-fft"
        background, least, self.samples, self.sampled = (
            (BACKGROUND, COALITIONS, LIME_SAMPLES, SAMPLED) if quick else FEWER
        )
        self.count = len(self.parts.columns)
        self.coalitions, self.samples = max(least, 4 * self.count), max(self.samples, 3 * self.count)
        # Very many features need more coalitions, which a smaller background pays for.
        self.background = sample(
            fitted.trained_on, int(np.clip(10**7 // (self.coalitions * self.count), 2, background))
        )
        self.few = self._of_each_class(4)
        if len(self.background) <= FEWER[0]:
            self.background = self._of_each_class(len(self.background))
        self.by_trees = settings.classifier.trees and fitted.preparation.mixer is None

    def _of_each_class(self, count: int) -> Rows:
        """About `count` training segments. So few, drawn at random, might all be of one class."""
        rows = self.fitted.trained_on
        return rows[evenly(self.fitted.problem.labels[rows], count)]

    def _swapped(self, row: int, kept: Kept) -> Floats:
        return self.parts.swapped(row, kept, self.background)

    @cached_property
    def _trees(self) -> Any:
        import shap

        return shap.TreeExplainer(self.fitted.estimator)

    def shap(self, row: int, probabilities: Floats) -> dict[str, Any]:
        """Values with one row a part and one column a class, and what they should add up to."""
        if self.by_trees:
            return self._tree_shap(row, probabilities)
        kept = coalitions(self.count, self.coalitions)[0]
        scores = self._swapped(row, np.vstack([np.zeros((1, self.count), dtype=bool), kept]))
        values = shapley_values(self.count, self.coalitions, scores[1:], scores[0], probabilities)
        method = f"KernelSHAP, with {len(self.background)} background segments and {len(kept)} coalitions."
        return {"values": values, "base": scores[0], "score": probabilities, "unit": "probability", "method": method}

    def _tree_shap(self, row: int, probabilities: Floats) -> dict[str, Any]:
        assert isinstance(self.parts, Features)
        model: Any = self.fitted.estimator
        own = self.parts.values([row])
        with warnings.catch_warnings(action="ignore"):
            values, base = self._trees.shap_values(own, check_additivity=False)[0], np.ravel(self._trees.expected_value)
        if margin_options := dict(self.fitted.problem.settings.classifier.margin_options):
            score = np.ravel(model.predict(own, **margin_options))
            unit = "log-odds"
        else:
            score = probabilities
            unit = "probability"
        if values.ndim == 1:  # Of two classes, boosted trees score only the second.
            values, base, score = np.column_stack([-values, values]), np.r_[-base, base], np.r_[-score, score]
        return {"values": values, "base": base, "score": score, "unit": unit, "method": "TreeSHAP."}

    def masked(self, row: int, called: int, kept: Kept) -> Floats:
        """The probability of the call, against a few background segments."""
        distinct, which = np.unique(kept, axis=0, return_inverse=True)
        return np.asarray(self.parts.swapped(row, distinct, self.few)[which.ravel(), called])

    def lime(self, row: int, called: int) -> Surrogate:
        """Features get Gaussian noise and a cosine kernel, as in the paper. Parts of a signal are swapped."""
        parts = self.parts
        if not isinstance(parts, Features):
            return fit_surrogate(lambda kept: self.masked(row, called, kept), self.count, self.samples, side=1)
        seen = parts.values(sample(self.fitted.trained_on, 2000))
        low, centre, high = np.quantile(seen, [0.16, 0.5, 0.84], axis=0)
        spread = np.where(high > low, (high - low) / 2, seen.std(axis=0))
        own = parts.values([row])[0]
        standard = (own - centre) / np.maximum(spread, 1e-12)
        noise = np.random.default_rng(0).standard_normal((SEEDS, self.samples, self.count))
        scores = parts.predict((own + noise * spread).reshape(-1, self.count).astype(np.float32))[:, called]
        near = standard + noise
        distance = 1 - near @ standard / np.maximum(np.linalg.norm(near, axis=2) * np.linalg.norm(standard), 1e-12)
        closeness = np.exp(-((distance / KERNEL_WIDTH) ** 2) / 2)
        # A slope is signed by the side of the median that the segment is on, so that above 0 speaks for the call.
        design = noise * np.where(standard < 0, -1, 1)
        return fit_linear(
            design, scores.reshape(SEEDS, -1), closeness, lambda kept: self.masked(row, called, kept), side=1
        )

    def record(self, row: int, probabilities: Floats, label: str, sampled: bool) -> dict[str, Any]:
        called, found = int(probabilities.argmax()), self.shap(row, probabilities)
        deletion = deletion_check(
            found["values"][None, :, called], probabilities[[called]], lambda k: self.masked(row, called, k), side=1
        )
        lime = self.lime(row, called) if label else None
        return {
            **{name: np.asarray(value).tolist() for name, value in found.items()},
            **{"row": row, "label": label, "sampled": sampled, "called": called, "deletion": asdict(deletion)},
            **{"columns": self.parts.columns, "sizes": self.parts.sizes(row).tolist()},
            "lime": lime and asdict(lime) | {"weights": lime.weights.tolist()},
        }


def proposed(classes: list[str], labels: Rows, probabilities: Values) -> dict[int, str]:
    """Positions of each class's typical right call, and of its worst mistake."""
    right, found = probabilities[np.arange(len(labels)), labels], {}
    wrong = probabilities.argmax(axis=1) != labels
    for label in list(range(len(classes)))[::-1][:PROPOSED_CLASSES]:
        for own, typical in (((labels == label) & ~wrong, True), ((labels == label) & wrong, False)):
            if (positions := np.flatnonzero(own)).size:
                position = positions[np.argsort(right[positions], kind="stable")[len(positions) // 2 * typical]]
                found[int(position)] = "Typical" if typical else "Worst mistake"
    return found


def explain_fold(fitted: Fitted, fold: int, test: Rows, probabilities: Values) -> list[dict[str, Any]]:
    """The first fold gives a sample and the proposed segments. Each fold gives those that the settings name."""
    problem, witness = fitted.problem, Witness(fitted)
    labels = dict.fromkeys(np.flatnonzero(np.isin(test + 1, problem.settings.rows)).tolist(), "Yours")
    sampled: list[int] = []
    if fold == 0:
        labels |= {
            k: v for k, v in proposed(problem.classes, problem.labels[test], probabilities).items() if k not in labels
        }
        sampled = evenly(problem.labels[test], witness.sampled).tolist()
    return [
        witness.record(int(test[n]), probabilities[n].astype(np.float64), labels.get(n, ""), n in sampled)
        for n in dict.fromkeys([*labels, *sampled])
    ]
