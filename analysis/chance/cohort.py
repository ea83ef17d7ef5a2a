"""A cohort takes the scores of many patients together, with one run for each patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.chance.baselines import who_wins
from analysis.chance.surrogates import is_above_chance
from analysis.inference import SIGNIFICANCE, binomial_tail, exact_interval, holm, significant, tail_probability
from analysis.results import Result
from analysis.score import Score
from pipeline.forecast import Forecast


@dataclass(frozen=True)
class ForecasterSummary(Result):
    """The mean sensitivity and the mean share of time in warning of one forecaster, over some patients."""

    sensitivity: float
    time_in_warning: float
    wins: int
    """The number of patients for whom it is better than the other forecaster on one count and no worse on the other."""


@dataclass(frozen=True)
class CircadianComparison(Result):
    """The model beside the circadian forecaster, over the patients whose training onsets are known."""

    patients: int
    model: ForecasterSummary
    circadian: ForecasterSummary
    winner: str
    """Which is better on the means: "model", "circadian" or "neither"."""


@dataclass(frozen=True)
class Cohort:
    """The pooled score of a cohort. Means and population SDs are over the patients for whom the figure is defined."""

    patients: int
    test_seizures: int
    predicted: int
    expected_by_chance: float
    """The number of seizures that these alarms would predict by luck, on average."""
    false_alarms: int
    sensitivity_mean: float | None
    sensitivity_sd: float | None
    fpr_per_hour_mean: float | None
    fpr_per_hour_sd: float | None
    p_value: float | None
    p_value_rising: float | None
    """The chance tests over all of the cohort's seizures, for a steady and for a rising alarm rate."""
    above_chance: bool
    patients_above_chance: int
    patients_above_chance_holm: int
    p_value_of_count: float | None
    """The binomial probability of so many patients above chance, if each had a 5% chance."""
    sensitivity_interval: list[float] | None
    """The exact 95% interval of `predicted` over `test_seizures`."""
    forecast_sensitivity_mean: float | None
    time_in_warning_mean: float | None
    circadian: CircadianComparison | None
    patients_passing_random_predictor: int
    patients_passing_t_test: int
    """These last two are comparisons with the literature, not verdicts."""


def summarise(scores: Sequence[Score]) -> Cohort:
    """Pool the scores of a cohort, which must hold one score for each patient."""
    predicted = sum(score.predicted for score in scores)
    steady = [chance for score in scores for chance in score.chances]
    rising = [chance for score in scores for chance in score.chances_rising]
    seizures = len(steady)
    p_value = tail_probability(steady, predicted) if seizures else None
    p_value_rising = tail_probability(rising, predicted) if seizures else None

    patients_above_chance = sum(score.above_chance for score in scores)
    patients_tested = sum(score.p_value is not None for score in scores)
    p_value_of_count = binomial_tail(patients_above_chance, patients_tested, SIGNIFICANCE) if patients_tested else None

    sensitivity_mean, sensitivity_sd = _mean_and_sd([score.sensitivity for score in scores])
    fpr_mean, fpr_sd = _mean_and_sd([score.fpr_per_hour for score in scores])
    forecast_sensitivity_mean, _ = _mean_and_sd([score.forecast.sensitivity for score in scores])
    time_in_warning_mean, _ = _mean_and_sd([score.time_in_warning for score in scores])
    return Cohort(
        patients=len(scores),
        test_seizures=seizures,
        predicted=predicted,
        expected_by_chance=sum(steady),
        false_alarms=sum(score.false_alarms for score in scores),
        sensitivity_mean=sensitivity_mean,
        sensitivity_sd=sensitivity_sd,
        fpr_per_hour_mean=fpr_mean,
        fpr_per_hour_sd=fpr_sd,
        p_value=p_value,
        p_value_rising=p_value_rising,
        above_chance=is_above_chance(p_value, p_value_rising),
        patients_above_chance=patients_above_chance,
        patients_above_chance_holm=_count_above_chance_after_holm(scores),
        p_value_of_count=p_value_of_count,
        sensitivity_interval=exact_interval(predicted, seizures) if seizures else None,
        forecast_sensitivity_mean=forecast_sensitivity_mean,
        time_in_warning_mean=time_in_warning_mean,
        circadian=_compare_with_circadian(scores),
        patients_passing_random_predictor=sum(significant(score.p_value_random_predictor) for score in scores),
        patients_passing_t_test=sum(significant(score.p_value_t_test) for score in scores),
    )


def _count_above_chance_after_holm(scores: Sequence[Score]) -> int:
    steady = holm([score.p_value for score in scores])
    if not any(map(significant, steady)):
        return 0
    rising = holm([score.p_value_rising for score in scores])
    return sum(map(is_above_chance, steady, rising))


def _compare_with_circadian(scores: Sequence[Score]) -> CircadianComparison | None:
    """Compare the two forecasters over the patients who have both, or return None if nobody does."""
    compared = [score for score in scores if score.forecast_winner]
    if not compared:
        return None
    winners = [score.forecast_winner for score in compared]
    model_forecasts = [score.forecast for score in compared]
    circadian_forecasts = [score.circadian for score in compared if score.circadian]
    model = _summarise_forecaster(model_forecasts, wins=winners.count("model"))
    circadian = _summarise_forecaster(circadian_forecasts, wins=winners.count("circadian"))
    winner = who_wins(
        extra_seizures=model.sensitivity - circadian.sensitivity,
        extra_warning=model.time_in_warning - circadian.time_in_warning,
    )
    return CircadianComparison(len(compared), model, circadian, winner)


def _summarise_forecaster(forecasts: Sequence[Forecast], wins: int) -> ForecasterSummary:
    sensitivities = [forecast.sensitivity for forecast in forecasts if forecast.sensitivity is not None]
    times_in_warning = [forecast.time_in_warning for forecast in forecasts]
    return ForecasterSummary(float(np.mean(sensitivities)), float(np.mean(times_in_warning)), wins)


def _mean_and_sd(values: Sequence[float | None]) -> tuple[float | None, float | None]:
    """Return the mean and the population SD of the values that are defined."""
    defined = [value for value in values if value is not None]
    if not defined:
        return None, None
    return float(np.mean(defined)), float(np.std(defined))
