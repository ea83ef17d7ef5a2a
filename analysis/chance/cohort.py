"""The scores of many patients, one run each, taken together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc
from statsmodels.stats.multitest import multipletests

from analysis.chance.surrogates import SIGNIFICANCE, is_above_chance, tail_probability
from analysis.score import Score


@dataclass(frozen=True)
class Cohort:
    """Means and population SDs are over the patients for whom the figure is defined."""

    patients: int
    test_seizures: int
    predicted: int
    expected_by_chance: float
    false_alarms: int
    sensitivity_mean: float | None
    sensitivity_sd: float | None
    fpr_per_hour_mean: float | None
    fpr_per_hour_sd: float | None
    p_value: float | None
    p_value_rising: float | None
    above_chance: bool
    patients_above_chance: int
    patients_above_chance_holm: int
    p_value_of_count: float | None
    """The binomial probability of so many patients above chance, if each had a 5% chance."""


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment among the p-values that are defined."""
    defined = [p for p in p_values if p is not None]
    adjusted = iter(multipletests(defined, method="holm")[1].tolist() if defined else [])
    return [None if p is None else next(adjusted) for p in p_values]


def summarise(scores: Sequence[Score]) -> Cohort:
    predicted = sum(score.predicted for score in scores)
    steady = [chance for score in scores for chance in score.chances]
    rising = [chance for score in scores for chance in score.chances_rising]
    p_value, p_rising = (tail_probability(c, predicted) if c else None for c in (steady, rising))
    above = sum(score.above_chance for score in scores)
    tested = sum(score.p_value is not None for score in scores)
    adjusted = map(is_above_chance, holm([s.p_value for s in scores]), holm([s.p_value_rising for s in scores]))
    sensitivity, sensitivity_sd = _mean_and_sd([score.sensitivity for score in scores])
    fpr, fpr_sd = _mean_and_sd([score.fpr_per_hour for score in scores])
    return Cohort(
        patients=len(scores),
        test_seizures=len(steady),
        predicted=predicted,
        expected_by_chance=sum(steady),
        false_alarms=sum(score.false_alarms for score in scores),
        sensitivity_mean=sensitivity,
        sensitivity_sd=sensitivity_sd,
        fpr_per_hour_mean=fpr,
        fpr_per_hour_sd=fpr_sd,
        p_value=p_value,
        p_value_rising=p_rising,
        above_chance=is_above_chance(p_value, p_rising),
        patients_above_chance=above,
        patients_above_chance_holm=sum(adjusted),
        p_value_of_count=float(bdtrc(above - 1, tested, SIGNIFICANCE)) if tested else None,
    )


def _mean_and_sd(values: Sequence[float | None]) -> tuple[float | None, float | None]:
    defined = [value for value in values if value is not None]
    return (float(np.mean(defined)), float(np.std(defined))) if defined else (None, None)
