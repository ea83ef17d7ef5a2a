"""LIME (Ribeiro et al. 2016): a weighted linear model of a real model's scores near one input.

The lime package draws the samples, weights them and fits the line. This module repeats that with several seeds, and
adds three checks: the fit on fresh samples, the agreement between the seeds, and the deletion check.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from lime.lime_tabular import LimeTabularExplainer
from sklearn.linear_model import Ridge

from explanations.methods.deletion import Deletion, MaskedScorer, deletion_check
from pipeline.predictors.protocol import Floats

SEEDS = 3
COSINE_KERNEL_WIDTH = 0.75
RIDGE_PENALTY = 1e-3
"""lime's own penalty is 1, which would shrink the weights noticeably where there are few samples."""
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Surrogate:
    """The linear model that LIME fitted, and how far it can be trusted."""

    weights: Floats
    """What each part adds to the score, averaged over the seeds."""
    fit: float
    """The R² of each seed's line on another seed's samples."""
    stability: float
    """The mean correlation between the seeds' weights."""
    deletion: Deletion

    def in_words(self, parts: str) -> str:
        """Return the three checks as sentences, in which `parts` is a plural noun such as "features"."""
        return (
            f"The simple model explains {max(self.fit, 0):.0%} of the real one's variation here (R²), and its "
            f"{SEEDS} repeats agree with a correlation of {self.stability:.2f}. {self.deletion.in_words(parts)}"
        )


@dataclass(frozen=True, eq=False)
class _Repeat:
    """One seed's samples, the real model's scores of them, and the line that lime fitted to those."""

    samples: Floats
    scores: Floats
    slopes: Floats
    intercept: float


def fit_by_masking(score_masked: MaskedScorer, parts: int, samples: int, side: int | None = None) -> Surrogate:
    """Fit LIME to copies of an input in which each part is kept or replaced with equal chance.

    Args:
        score_masked: Returns the real model's score of the input under each mask.
        parts: How many parts the input has.
        samples: How many copies each seed makes.
        side: Which side of the score speaks for the call; see `deletion_check`.

    Returns:
        A surrogate whose weights are what keeping each part adds to the score.
    """
    # To lime each part is a category, 1 for kept and 0 for replaced, that it draws as often as these rows have it.
    replaced_and_kept = np.array([np.zeros(parts), np.ones(parts)])

    def score(masks: Floats) -> Floats:
        return score_masked(masks.astype(bool))

    repeats = []
    for seed in range(SEEDS):
        explainer = _new_explainer(replaced_and_kept, seed, categorical_features=range(parts))
        repeats.append(_fit_once(explainer, np.ones(parts), score, samples, "euclidean"))
    weights = np.mean([repeat.slopes for repeat in repeats], axis=0)
    return _with_checks(weights, repeats, score_masked, side)


def fit_by_noise(
    score_noisy: Callable[[Floats], Floats], standardised: Floats, samples: int, score_masked: MaskedScorer
) -> Surrogate:
    """Fit LIME to copies of an input with Gaussian noise on each feature, weighted by their cosine distance from it.

    Args:
        score_noisy: Returns the probability of the call for each row of noise, which is in units of each feature's
            spread and is to be added to the input.
        standardised: The input's distance from each feature's centre, in the same units.
        samples: How many copies each seed makes.
        score_masked: Returns the probability of the call under each mask, for the deletion check.

    Returns:
        A surrogate whose weights are slopes, each taken in the direction in which the input lies from the feature's
        centre. So a weight above 0 means that the feature's value speaks for the call.
    """
    features = len(standardised)
    # lime scales by the mean and the standard deviation of these rows, which are 0 and 1.
    unit_spread = np.array([-np.ones(features), np.ones(features)])

    def score(copies: Floats) -> Floats:
        return score_noisy(copies - standardised)

    repeats = []
    for seed in range(SEEDS):
        explainer = _new_explainer(unit_spread, seed, sample_around_instance=True, kernel_width=COSINE_KERNEL_WIDTH)
        repeats.append(_fit_once(explainer, standardised, score, samples, "cosine"))
    slopes = np.mean([repeat.slopes for repeat in repeats], axis=0)
    weights = np.where(standardised < 0, -slopes, slopes)
    return _with_checks(weights, repeats, score_masked, side=1)


def _new_explainer(training_rows: Floats, seed: int, **options: object) -> LimeTabularExplainer:
    """Make an explainer for one use. A second use would continue its random numbers, and so not be repeatable."""
    return LimeTabularExplainer(
        training_rows,
        mode="regression",
        feature_selection="none",
        discretize_continuous=False,
        random_state=seed,
        **options,
    )


def _fit_once(
    explainer: LimeTabularExplainer, instance: Floats, score: Callable[[Floats], Floats], count: int, metric: str
) -> _Repeat:
    """Have lime explain `instance` with `count` samples, and keep the samples, which lime itself does not return."""
    batches = []

    def score_and_keep(samples: Floats) -> Floats:
        scores = np.asarray(score(samples), dtype=np.float64)
        batches.append((samples, scores))
        return scores

    # lime fits this very object, so its coefficients can be read afterwards, in the order of the parts.
    line = Ridge(alpha=RIDGE_PENALTY)
    explainer.explain_instance(
        instance, score_and_keep, num_samples=count, distance_metric=metric, model_regressor=line
    )
    ((samples, scores),) = batches
    return _Repeat(samples, scores, line.coef_, float(line.intercept_))


def _with_checks(weights: Floats, repeats: list[_Repeat], score_masked: MaskedScorer, side: int | None) -> Surrogate:
    whole_score = score_masked(np.ones((1, len(weights)), dtype=bool))
    deletion = deletion_check(weights[None], whole_score, score_masked, side)
    return Surrogate(weights, _fit_on_fresh_samples(repeats), _stability(repeats), deletion)


def _fit_on_fresh_samples(repeats: list[_Repeat]) -> float:
    """Return the R² of predicting each repeat's scores with the line of the repeat before it.

    The R² that lime reports is on the samples that it fitted, which flatters a line with many parts.
    """
    errors = []
    for number, repeat in enumerate(repeats):
        other = repeats[number - 1]
        errors.append(repeat.samples @ other.slopes + other.intercept - repeat.scores)
    variance = float(np.var([repeat.scores for repeat in repeats]))
    return float(1 - np.mean(np.square(errors)) / max(variance, _NEGLIGIBLE))


def _stability(repeats: list[_Repeat]) -> float:
    """Return the mean correlation between the repeats' slopes, or 1 where there is nothing to disagree about."""
    if len(repeats[0].slopes) == 1:
        return 1.0
    if any(repeat.scores.std() <= _NEGLIGIBLE for repeat in repeats):
        return 1.0
    correlations = [np.corrcoef(first.slopes, second.slopes)[0, 1] for first, second in combinations(repeats, 2)]
    return float(np.mean(correlations))
