"""SHAP values and LIME of held-out segments, worked out while their fold's model exists."""

import warnings
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import shap

from explanations.methods.deletion import Deletion, Masks, deletion_check
from explanations.methods.inputs import evenly, sample
from explanations.methods.kernel_shap import kernel_shap
from explanations.methods.segment_cases import Case, StoredDeletion, StoredLime
from explanations.methods.segment_parts import FeatureParts, Parts, SignalParts
from explanations.methods.surrogates import Surrogate, fit_by_masking, fit_by_noise
from pipeline.predictors.protocol import Floats
from pipeline.segments.data import Rows, Values
from pipeline.segments.fitting import Fitted


@dataclass(frozen=True)
class Effort:
    """How much work goes into explaining a model."""

    background: int
    """How many training segments KernelSHAP takes its replacements from."""
    coalitions: int
    lime_samples: int
    beeswarm: int
    """How many segments are explained for the beeswarm."""


PUBLISHED_EFFORT = Effort(background=100, coalitions=500, lime_samples=5000, beeswarm=60)
"""The first three numbers are EpilepsyNet-XAI's settings."""
REDUCED_EFFORT = Effort(background=8, coalitions=100, lime_samples=300, beeswarm=20)
"""This is for a model that is slow to predict."""

COALITIONS_PER_PART = 4
LIME_SAMPLES_PER_PART = 3
MOST_VALUES_PER_SEGMENT = 10**7
"""Very many features need more coalitions. The background shrinks to keep their product with it under this."""
SMALL_BACKGROUND = 4
"""LIME of signals and the deletion check take their replacements from about this many training segments."""
SEGMENTS_FOR_SPREAD = 2000
PROPOSED_CLASSES = 5
_ONE_SIGMA_QUANTILES = (0.16, 0.5, 0.84)


@dataclass(frozen=True, eq=False)
class SegmentShap:
    """The SHAP values of one segment. For each class, `base` plus the `values` should equal `score`."""

    values: Floats
    """The shape is (parts, classes)."""
    base: Floats
    score: Floats
    unit: str
    method: str


class FoldExplainer:
    """Explains the calls of one fold's model. A segment is known by its row, and a class by its number."""

    def __init__(self, fitted: Fitted) -> None:
        settings = fitted.problem.settings
        self._fitted = fitted
        self._uses_tree_shap = settings.classifier.trees and fitted.preparation.mixer is None
        self.parts: Parts = SignalParts(fitted) if fitted.problem.on_signals else FeatureParts(fitted)
        self._part_count = len(self.parts.columns)

        predicts_quickly = settings.classifier.quick and settings.selection != "umap-fft"
        self.effort = PUBLISHED_EFFORT if predicts_quickly else REDUCED_EFFORT
        self._coalitions = max(self.effort.coalitions, COALITIONS_PER_PART * self._part_count)
        self._lime_samples = max(self.effort.lime_samples, LIME_SAMPLES_PER_PART * self._part_count)
        self.background = self._choose_background()
        self._small_background = self._balanced_training_rows(SMALL_BACKGROUND)

    def explain(self, row: int, probabilities: Floats, label: str, sampled: bool) -> Case:
        """Return what a run keeps of one segment.

        Args:
            row: The segment.
            probabilities: What the model gave each class for it.
            label: Why it is offered to the user. Only a segment with a label gets LIME.
            sampled: Whether it belongs to the beeswarm.
        """
        called = int(probabilities.argmax())
        attribution = self.shap_values(row, probabilities)
        score_masked = partial(self._probability_masked, row, called)
        deletion = deletion_check(attribution.values[None, :, called], probabilities[[called]], score_masked, side=1)
        return Case(
            values=attribution.values.tolist(),
            base=attribution.base.tolist(),
            score=attribution.score.tolist(),
            unit=attribution.unit,
            method=attribution.method,
            row=row,
            label=label,
            sampled=sampled,
            called=called,
            deletion=_stored_deletion(deletion),
            columns=self.parts.columns,
            sizes=self.parts.sizes(row).tolist(),
            lime=_stored_lime(self.lime(row, called)) if label else None,
        )

    def shap_values(self, row: int, probabilities: Floats) -> SegmentShap:
        """Return a segment's SHAP values: exact ones for trees, and KernelSHAP's estimate for other models."""
        if self._uses_tree_shap:
            return self._tree_shap(row, probabilities)
        predict_masked = partial(self.parts.predict_swapped, row, background=self.background)
        values, base = kernel_shap(predict_masked, probabilities, self._part_count, self._coalitions)
        tried = min(self._coalitions, 2**self._part_count - 2)
        method = f"KernelSHAP used {len(self.background)} background segments and {tried} coalitions."
        return SegmentShap(values, base, probabilities, "probability", method)

    def lime(self, row: int, called: int) -> Surrogate:
        """Fit LIME to the probability of the class that a segment was called.

        Features get Gaussian noise and a cosine kernel, as in EpilepsyNet-XAI. The parts of a signal are swapped.
        """
        parts = self.parts
        score_masked = partial(self._probability_masked, row, called)
        if not isinstance(parts, FeatureParts):
            return fit_by_masking(score_masked, self._part_count, self._lime_samples, side=1)

        centre, spread = _centre_and_spread(parts.values(sample(self._fitted.trained_on, SEGMENTS_FOR_SPREAD)))
        (segment,) = parts.values([row])
        standardised = np.divide(segment - centre, spread, out=np.zeros(len(segment)), where=spread > 0)

        def score_noisy(noise: Floats) -> Floats:
            copies = (segment + noise * spread).astype(np.float32)
            return parts.predict(copies)[:, called]

        return fit_by_noise(score_noisy, standardised, self._lime_samples, score_masked)

    def _choose_background(self) -> Rows:
        affordable = MOST_VALUES_PER_SEGMENT // (self._coalitions * self._part_count)
        size = int(np.clip(affordable, 2, self.effort.background))
        background = sample(self._fitted.trained_on, size)
        if len(background) <= REDUCED_EFFORT.background:
            # So few segments, drawn at random, might all be of one class.
            return self._balanced_training_rows(len(background))
        return background

    def _balanced_training_rows(self, count: int) -> Rows:
        """Return about `count` training segments, with as many of each class."""
        rows = self._fitted.trained_on
        return rows[evenly(self._fitted.problem.labels[rows], count)]

    def _probability_masked(self, row: int, called: int, kept: Masks) -> Floats:
        """Return the probability of the call under each mask. A mask that repeats is predicted only once."""
        distinct_masks, positions = np.unique(kept, axis=0, return_inverse=True)
        probabilities = self.parts.predict_swapped(row, distinct_masks, self._small_background)
        return np.asarray(probabilities[positions.ravel(), called])

    @cached_property
    def _tree_explainer(self) -> shap.TreeExplainer:
        return shap.TreeExplainer(self._fitted.estimator)

    def _tree_shap(self, row: int, probabilities: Floats) -> SegmentShap:
        """Return TreeSHAP's values, which are in log-odds for boosted trees and in probability for a forest."""
        assert isinstance(self.parts, FeatureParts)
        segment = self.parts.values([row])
        with warnings.catch_warnings(action="ignore"):
            (values,) = self._tree_explainer.shap_values(segment, check_additivity=False)
            base = np.ravel(self._tree_explainer.expected_value)

        margin_options = dict(self._fitted.problem.settings.classifier.margin_options)
        if margin_options:
            model: Any = self._fitted.estimator
            score = np.ravel(model.predict(segment, **margin_options))
            unit = "log-odds"
        else:
            score = probabilities
            unit = "probability"

        if values.ndim == 1:
            # Of two classes, boosted trees score only the second. The first has the opposite log-odds.
            values = np.column_stack([-values, values])
            base = np.r_[-base, base]
            score = np.r_[-score, score]
        return SegmentShap(values, base, score, unit, "The method is TreeSHAP.")


def explain_fold(fitted: Fitted, fold: int, test: Rows, probabilities: Values) -> list[dict[str, Any]]:
    """Explain some of the segments that a fold held out.

    Every fold explains the segments that the settings name. The first also explains a sample for the beeswarm, and
    each class's typical call and worst mistake.

    Args:
        fitted: The fold's model.
        fold: The fold's number, from 0.
        test: The rows of the segments that it held out.
        probabilities: The model's output for those, with the shape (segments, classes).

    Returns:
        One `Case` for each explained segment, as the plain dictionary that a run stores.
    """
    problem = fitted.problem
    explainer = FoldExplainer(fitted)
    # From here on a segment is known by its position in `test`. The user's numbers start at 1.
    requested = np.flatnonzero(np.isin(test + 1, problem.settings.rows))
    labels = dict.fromkeys(requested.tolist(), "Yours")
    sampled: list[int] = []
    if fold == 0:
        for position, label in _propose(problem.labels[test], probabilities).items():
            labels.setdefault(position, label)
        sampled = evenly(problem.labels[test], explainer.effort.beeswarm).tolist()

    cases = []
    for position in dict.fromkeys([*labels, *sampled]):
        case = explainer.explain(
            row=int(test[position]),
            probabilities=probabilities[position].astype(np.float64),
            label=labels.get(position, ""),
            sampled=position in sampled,
        )
        cases.append(dict(case))
    return cases


def _propose(true_classes: Rows, probabilities: Values) -> dict[int, str]:
    """Return the position and label of each class's typical right call and worst mistake, from the last class back."""
    probability_of_truth = probabilities[np.arange(len(true_classes)), true_classes]
    worst_first = np.argsort(probability_of_truth, kind="stable")
    is_right = probabilities.argmax(axis=1) == true_classes
    last_class_first = range(probabilities.shape[1])[::-1]
    proposals = {}
    for class_number in last_class_first[:PROPOSED_CLASSES]:
        members = worst_first[true_classes[worst_first] == class_number]
        right_calls = members[is_right[members]]
        mistakes = members[~is_right[members]]
        if right_calls.size:
            proposals[int(right_calls[len(right_calls) // 2])] = "Typical"
        if mistakes.size:
            proposals[int(mistakes[0])] = "Worst mistake"
    return proposals


def _centre_and_spread(values: Values) -> tuple[Floats, Floats]:
    """Return each feature's median, and a standard deviation from its quantiles, which outliers do not inflate."""
    low, centre, high = np.quantile(values, _ONE_SIGMA_QUANTILES, axis=0)
    # A feature that is nearly always the same has equal quantiles, and gets the ordinary standard deviation.
    return centre, np.where(high > low, (high - low) / 2, values.std(axis=0))


def _stored_deletion(deletion: Deletion) -> StoredDeletion:
    return cast(StoredDeletion, asdict(deletion))


def _stored_lime(surrogate: Surrogate) -> StoredLime:
    return StoredLime(
        weights=surrogate.weights.tolist(),
        fit=surrogate.fit,
        stability=surrogate.stability,
        deletion=_stored_deletion(surrogate.deletion),
    )
