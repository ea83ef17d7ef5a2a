"""The scores of many patients, one run each, taken together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtrc

from analysis.chance.baselines import who_wins
from analysis.chance.surrogates import SIGNIFICANCE, is_above_chance, tail_probability
from analysis.score import Score, exact_interval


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
    sensitivity_interval: list[float] | None
    """The exact 95% interval of `predicted` over `test_seizures`."""
    forecast_sensitivity_mean: float | None
    time_in_warning_mean: float | None
    circadian: dict[str, Any] | None
    """The model beside the circadian forecaster, over the patients whose training onsets are known."""
    patients_passing_random_predictor: int
    patients_passing_t_test: int
    """These two are comparisons with the literature, not verdicts."""


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment of those that are defined."""
    ranked = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, position) in enumerate(ranked):
        adjusted[position] = highest = max(highest, min((len(ranked) - rank) * p, 1.0))
    return adjusted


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
        sensitivity_interval=exact_interval(predicted, len(steady)) if steady else None,
        forecast_sensitivity_mean=_mean_and_sd([score.forecast.sensitivity for score in scores])[0],
        time_in_warning_mean=_mean_and_sd([score.time_in_warning for score in scores])[0],
        circadian=_against_the_clock([score for score in scores if score.forecast_winner]),
        patients_passing_random_predictor=_passing([score.p_value_random_predictor for score in scores]),
        patients_passing_t_test=_passing([score.p_value_t_test for score in scores]),
    )


def _passing(p_values: Sequence[float | None]) -> int:
    return sum(p is not None and p < SIGNIFICANCE for p in p_values)


def _against_the_clock(scores: Sequence[Score]) -> dict[str, Any] | None:
    if not scores:
        return None
    sides = [score.forecast for score in scores], [score.circadian for score in scores]
    ours, clock = (
        {name: float(np.mean([getattr(each, name) for each in side])) for name in ("sensitivity", "time_in_warning")}
        for side in sides
    )
    winners = [score.forecast_winner for score in scores]
    return {
        "patients": len(scores),
        "model": ours | {"wins": winners.count("model")},
        "circadian": clock | {"wins": winners.count("circadian")},
        "winner": who_wins(
            (ours["sensitivity"], clock["sensitivity"]), (ours["time_in_warning"], clock["time_in_warning"])
        ),
    }


def _mean_and_sd(values: Sequence[float | None]) -> tuple[float | None, float | None]:
    defined = [value for value in values if value is not None]
    return (float(np.mean(defined)), float(np.std(defined))) if defined else (None, None)
