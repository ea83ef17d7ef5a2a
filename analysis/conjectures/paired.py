"""Comparing two runs seizure by seizure. Seizures are the independent units; windows are not."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, stdtr, stdtrit

from analysis.chance.surrogates import seizure_chances
from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, largest, significant
from analysis.conjectures.material import Material
from analysis.score import score_run
from pipeline.clock import Time
from pipeline.errors import InputError
from pipeline.periods import Phase
from pipeline.run import Run

FEWEST = 3
LOSS = "Loss of separation between preictal and interictal windows"
WORSE_OR_AS_GOOD = """Separation is, for each test seizure, the share of preictal windows called preictal less that of
the interictal windows before them. A retrain is clearly worse if a paired t-test over at least three seizures puts
its loss above {margin:g}, and as good if it puts it below and the retrain is above chance."""
BySeizure = dict[Time, float]


@dataclass(frozen=True)
class Difference:
    mean: float | None = None
    interval: list[float] | None = None
    p_above: float | None = None
    p_below: float | None = None
    """Against the margin."""


def chance_p(run: Run) -> float | None:
    """Under 0.05 exactly when the run is above chance."""
    score = score_run(run)
    return largest(score.p_value, score.p_value_rising)


def separation(run: Run) -> BySeizure:
    periods, found = run.periods, {}
    for seizure in periods.targets:
        rows = periods.stretch_rows(seizure)
        calm = run.firing_power[rows][periods.phase[rows] == Phase.INTERICTAL]
        if calm.size:  # The last Firing Power of a preictal period is the share of its windows that were positive.
            found[seizure.onset] = float(run.firing_power[periods.preictal_rows(seizure)][-1] - calm.mean())
    return found


def skill(run: Run, marks: NDArray[np.bool_]) -> BySeizure:
    """1 if a mark falls in the preictal period and else 0, less the chance that one would."""
    periods, chances = run.periods, seizure_chances(run, marks=run.timeline.times[marks])
    own = zip(periods.targets, chances, strict=True)
    return {seizure.onset: float(marks[periods.preictal_rows(seizure)].any()) - chance for seizure, chance in own}


def difference(
    first: Mapping[Any, float], second: Mapping[Any, float], margin: float, *, by_sign: bool = False, overlap: float = 0
) -> Difference:
    """Hits and misses are too far from normal for a t-test, so those are compared `by_sign`.

    `overlap` is the share of the variance that averaging does not remove, for units that are not independent.
    """
    each = np.array([first[onset] - second[onset] for onset in first if onset in second])
    count = len(each)
    if count < FEWEST:
        return Difference(float(each.mean()) if count else None)
    mean, error = float(each.mean()), max(float(each.std(ddof=1)) * (1 / count + overlap) ** 0.5, 1e-9)
    reach = float(stdtrit(count - 1, 0.975)) * error
    below = float(stdtr(count - 1, (mean - margin) / error))
    tails = [1 - below, below]
    if by_sign:  # Both, since a typical seizure and the mean can disagree.
        signs = (each > margin).sum(), (each < margin).sum()
        tails = [max(p, float(bdtrc(n - 1, count, 0.5))) for p, n in zip(tails, signs, strict=True)]
    return Difference(mean, [mean - reach, mean + reach], *tails)


def more_seizures(run: Run, p_original: float | None = 0) -> str:
    count = len(run.periods.targets)
    if not significant(p_original):
        return (
            "The original model is not above chance, so there is no skill to explain. More test seizures may show some."
        )
    return f"Test seizures: {count}, too few to tell. Test it again on {max(5, 2 * count)} or more."


def with_a_part(material: Material, plan: Plan, kept: Collection[str]) -> Finding:
    """`kept` are the columns that the plan leaves."""
    columns = [name for name in material.patient.columns if name in kept]
    if not columns:
        raise InputError(f"Without {plan.without}, no feature is left. Leave out less.")
    run, retrain = (
        material.run,
        material.retrain(f"{plan.only} only" if plan.only else f"without {plan.without}", columns),
    )
    loss, original = difference(separation(run), separation(retrain), plan.margin), chance_p(run)
    return part_finding(plan, LOSS, loss, original, chance_p(retrain), more_seizures(run, original))


def part_finding(
    plan: Plan, measure: str, loss: Difference, original: float | None, retrain: float | None, needs: str
) -> Finding:
    """`original` and `retrain` are the p-values of being above chance."""
    how = f"With only {plan.only}" if plan.only else f"Without {plan.without}"
    worse = largest(original, loss.p_above), f"{how}, the model does clearly worse."
    as_good = largest(original, retrain, loss.p_below), f"{how}, the model does about as well."
    (p_for, supported), (p_against, refuted) = (as_good, worse) if plan.only else (worse, as_good)
    return Finding(measure, loss.mean, loss.interval, p_for, p_against, supported, refuted, needs)
