"""This module compares two runs seizure by seizure, because seizures are independent and windows are not."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.chance.surrogates import seizure_chances
from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, p_of_all
from analysis.conjectures.material import Material
from analysis.inference import StudentEstimate, binomial_tail, significant
from analysis.score import score_run
from pipeline.clock import Time
from pipeline.errors import InputError
from pipeline.periods import Phase
from pipeline.run import Run

FEWEST_PAIRS = 3
SMALLEST_ERROR = 1e-9
"""A floor under standard errors, so that equal values do not divide by zero."""
WORSE_OR_AS_GOOD = """Separation is measured for each test seizure: the share of preictal windows that are called
preictal, minus that share among the interictal windows before them. A retrain is clearly worse if a paired t-test over
at least three seizures puts its loss of separation above {margin:g}. It is as good if the test puts the loss below
{margin:g} and the retrain is above chance."""
NO_SKILL = "The original model is not above chance, so there is no skill to explain."

BySeizure = dict[Time, float]
"""A value for each test seizure, by its onset."""


@dataclass(frozen=True)
class Difference:
    """The mean of paired differences. With fewer than three pairs it has no interval and no p-values."""

    mean: float | None = None
    interval: list[float] | None = None
    p_above: float | None = None
    p_below: float | None = None
    """The one-sided p-values of the claims that the true difference is above the margin, and below it."""


def chance_p_value(run: Run) -> float | None:
    """Return one p-value that is significant exactly when the run is above chance."""
    score = score_run(run)
    return p_of_all(score.p_value, score.p_value_rising)


def separation(run: Run) -> BySeizure:
    """Return how much more often the model says "preictal" in each preictal period than in the time before it.

    A seizure with no interictal time in its stretch is left out.
    """
    periods = run.periods
    separations = {}
    for seizure in periods.targets:
        rows = periods.stretch_rows(seizure)
        interictal_power = run.firing_power[rows][periods.phase[rows] == Phase.INTERICTAL]
        if interictal_power.size:
            # The last Firing Power of a preictal period is the share of its windows that were positive.
            preictal_power = run.firing_power[periods.preictal_rows(seizure)][-1]
            separations[seizure.onset] = float(preictal_power - interictal_power.mean())
    return separations


def skill(run: Run, marks: NDArray[np.bool_]) -> BySeizure:
    """Score each test seizure 1 if a marked window is in its preictal period and else 0, minus the chance of that.

    Args:
        run: The run whose timeline and test seizures are used.
        marks: Which of its windows have an alarm, or a warning.
    """
    chances = seizure_chances(run, marks=run.timeline.times[marks])
    skills = {}
    for seizure, chance in zip(run.periods.targets, chances, strict=True):
        hit = marks[run.periods.preictal_rows(seizure)].any()
        skills[seizure.onset] = float(hit) - chance
    return skills


def difference(
    first: Mapping[Any, float], second: Mapping[Any, float], margin: float, *, by_sign: bool = False, overlap: float = 0
) -> Difference:
    """Test `first` minus `second` against a margin with a paired t-test, over the keys that both have.

    Args:
        first: A value for each unit, such as a seizure or a fold.
        second: The values to subtract.
        margin: The smallest difference that matters.
        by_sign: Whether a sign test must pass too. Hits and misses are too far from normal for a t-test alone, and a
            sign test alone can disagree with the mean.
        overlap: The share of the variance that averaging does not remove, for units that are not independent.
    """
    differences = np.array([first[unit] - second[unit] for unit in first if unit in second])
    pairs = len(differences)
    if pairs == 0:
        return Difference()
    mean = float(differences.mean())
    if pairs < FEWEST_PAIRS:
        return Difference(mean)

    standard_error = float(differences.std(ddof=1)) * math.sqrt(1 / pairs + overlap)
    estimate = StudentEstimate(mean, max(standard_error, SMALLEST_ERROR), pairs - 1)
    p_above = estimate.p_above(margin)
    p_below = estimate.p_below(margin)
    if by_sign:
        p_above = max(p_above, _sign_test(differences > margin))
        p_below = max(p_below, _sign_test(differences < margin))
    return Difference(mean, estimate.interval(), p_above, p_below)


def _sign_test(agreeing: NDArray[np.bool_]) -> float:
    return binomial_tail(int(agreeing.sum()), len(agreeing), 0.5)


def too_few_seizures(run: Run) -> str:
    """Say that the run has too few test seizures for a verdict, and how many to try."""
    count = len(run.periods.targets)
    if count == 0:
        problem = "There is no test seizure to judge by."
    elif count == 1:
        problem = "One test seizure is too few to tell."
    else:
        problem = f"The {count} test seizures are too few to tell."
    return f"{problem} Test it again on {max(5, 2 * count)} or more."


def why_inconclusive(run: Run, p_original: float | None) -> str:
    """Say why a test that explains the run's skill may have no verdict, given the run's `chance_p_value`."""
    if not significant(p_original):
        return f"{NO_SKILL} More test seizures may show some."
    return too_few_seizures(run)


def compare_with_subset(material: Material, plan: Plan, kept: Collection[str]) -> Finding:
    """Retrain on only the `kept` columns, which the plan's "only" or "without" leaves, and judge what is lost."""
    columns = [name for name in material.patient.columns if name in kept]
    if not columns:
        raise InputError(f"Without {plan.without}, no feature is left. Leave out less.")
    label = f"{plan.only} only" if plan.only else f"without {plan.without}"
    retrain = material.retrain(label, columns)
    p_original = chance_p_value(material.run)
    return subset_finding(
        plan,
        measure="The retrain's loss of separation between preictal and interictal EEG",
        loss=difference(separation(material.run), separation(retrain), plan.margin),
        p_original=p_original,
        p_retrain=chance_p_value(retrain),
        needs=why_inconclusive(material.run, p_original),
    )


def subset_finding(
    plan: Plan, *, measure: str, loss: Difference, p_original: float | None, p_retrain: float | None, needs: str
) -> Finding:
    """Judge the claim that some features are enough ("only") or needed ("without").

    Args:
        plan: The plan, which says which of the two claims is made.
        measure: The name of what was lost.
        loss: The original's score minus the retrain's.
        p_original: The p-value of the original being above chance.
        p_retrain: The p-value of the retrain being above chance.
        needs: The sentence for an inconclusive verdict.
    """
    change = f"with only {plan.only}" if plan.only else f"without {plan.without}"
    worse = f"The model does clearly worse {change}."
    as_good = f"The model does about as well {change}."
    p_worse = p_of_all(p_original, loss.p_above)
    p_as_good = p_of_all(p_original, p_retrain, loss.p_below)
    return Finding(
        measure,
        loss.mean,
        loss.interval,
        p_for=p_as_good if plan.only else p_worse,
        p_against=p_worse if plan.only else p_as_good,
        if_supported=as_good if plan.only else worse,
        if_refuted=worse if plan.only else as_good,
        needs=needs,
    )
