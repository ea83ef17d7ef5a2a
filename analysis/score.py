"""The score of a run says how well its alarms predicted the test seizures, and how that compares with chance."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from analysis.chance.baselines import random_predictor, surrogate_t_test, who_wins
from analysis.chance.surrogates import is_above_chance, seizure_chances
from analysis.chance.trend import rising_chances
from analysis.inference import exact_interval, rate_interval, tail_probability
from pipeline.forecast import Forecast
from pipeline.outcomes import AlarmKind
from pipeline.run import Run


@dataclass(frozen=True)
class Score:
    """How well a predictor did over its test period. A ratio with nothing under it is None, never 0."""

    sop_minutes: float
    features: list[str]
    test_seizures: int
    predicted: int
    sensitivity: float | None
    sensitivity_interval: list[float] | None
    """The exact (Clopper–Pearson) 95% interval of the sensitivity."""
    false_alarms: int
    late_alarms: int
    test_hours: float
    fpr_per_hour: float | None
    """False alarms over the interictal hours in which one could have been raised."""
    fpr_interval: list[float] | None
    """The 95% interval of a Poisson rate. False alarms cluster, so it is on the narrow side."""
    time_in_warning: float
    """The share of the test time with Firing Power above the threshold."""
    chances: list[float]
    """Each test seizure's chance of being predicted by luck, if alarms come at a steady rate."""
    chances_rising: list[float]
    """The same chances, if alarms grow more frequent with the time since the last seizure."""
    p_value: float | None
    p_value_rising: float | None
    """The probabilities of predicting this many seizures or more, given the steady and the rising chances."""
    above_chance: bool
    forecast: Forecast
    """The model's score as a forecast, where any warning in a preictal period counts."""
    circadian: Forecast | None
    """The score of a forecast from the training seizures' times of day alone, if those are known."""
    forecast_winner: str | None
    """Which of the two forecasts is better: "model", "circadian" or "neither"."""
    random_predictor_sensitivity: float | None
    p_value_random_predictor: float | None
    p_value_t_test: float | None
    """These last three are for comparison with the literature only."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = dict(data)
        fields["forecast"] = Forecast(**data["forecast"])
        fields["circadian"] = Forecast(**data["circadian"]) if data["circadian"] else None
        return cls(**fields)


def score_run(run: Run) -> Score:
    """Score a run's alarms over its test period.

    Args:
        run: A trained predictor's run, or imported output.

    Returns:
        The counts, rates and chance tests. Without a test seizure, the sensitivity and the p-values are None.
    """
    outcomes = run.outcomes
    seizures = len(outcomes.predicted)
    predicted = sum(outcomes.predicted)
    false_alarms = len(outcomes.of_kind(AlarmKind.FALSE))
    hours_at_risk = run.timeline.hours_of(int(outcomes.at_risk.sum()))
    fpr_per_hour = false_alarms / hours_at_risk if hours_at_risk else None

    steady = seizure_chances(run)
    rising = rising_chances(run, steady)
    p_value = tail_probability(steady, predicted) if seizures else None
    p_value_rising = tail_probability(rising, predicted) if seizures else None

    random_sensitivity = p_value_random = None
    if seizures and fpr_per_hour is not None:
        random_sensitivity, p_value_random = random_predictor(predicted, seizures, fpr_per_hour, run.sop_minutes)

    forecast = run.forecast
    circadian = run.circadian
    winner = None
    if circadian and seizures:
        winner = who_wins(
            extra_seizures=forecast.forecast - circadian.forecast,
            extra_warning=forecast.warning_hours - circadian.warning_hours,
        )

    return Score(
        sop_minutes=run.sop_minutes,
        features=list(run.model.features) if run.model else [],
        test_seizures=seizures,
        predicted=predicted,
        sensitivity=predicted / seizures if seizures else None,
        sensitivity_interval=exact_interval(predicted, seizures) if seizures else None,
        false_alarms=false_alarms,
        late_alarms=len(outcomes.of_kind(AlarmKind.LATE)),
        test_hours=run.timeline.hours,
        fpr_per_hour=fpr_per_hour,
        fpr_interval=rate_interval(false_alarms, hours_at_risk) if hours_at_risk else None,
        time_in_warning=forecast.time_in_warning,
        chances=steady,
        chances_rising=rising,
        p_value=p_value,
        p_value_rising=p_value_rising,
        above_chance=is_above_chance(p_value, p_value_rising),
        forecast=forecast,
        circadian=circadian,
        forecast_winner=winner,
        random_predictor_sensitivity=random_sensitivity,
        p_value_random_predictor=p_value_random,
        p_value_t_test=surrogate_t_test(predicted, steady, run.settings.seed) if seizures else None,
    )
