"""How well a run did. A ratio with nothing under it is None, never 0."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from scipy.special import betaincinv, gammaincinv

from analysis.chance.baselines import random_predictor, surrogate_t_test, who_wins
from analysis.chance.surrogates import is_above_chance, seizure_chances, tail_probability
from analysis.chance.trend import rising_chances
from pipeline.forecast import Forecast
from pipeline.outcomes import AlarmKind
from pipeline.run import Run


@dataclass(frozen=True)
class Score:
    """How well a predictor did over its test period, and how that compares with chance."""

    sop_minutes: float
    features: list[str]
    test_seizures: int
    predicted: int
    sensitivity: float | None
    sensitivity_interval: list[float] | None
    """The exact (Clopper–Pearson) 95% interval."""
    false_alarms: int
    late_alarms: int
    test_hours: float
    fpr_per_hour: float | None
    fpr_interval: list[float] | None
    """The 95% interval of a Poisson rate. False alarms cluster, so it is on the narrow side."""
    time_in_warning: float
    chances: list[float]
    chances_rising: list[float]
    p_value: float | None
    p_value_rising: float | None
    above_chance: bool
    forecast: Forecast
    circadian: Forecast | None
    """The model as a forecast, and the forecast that the training seizures' times of day give by themselves."""
    forecast_winner: str | None
    random_predictor_sensitivity: float | None
    p_value_random_predictor: float | None
    p_value_t_test: float | None
    """For comparison with the literature only."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = dict(data)
        fields["forecast"] = Forecast(**data["forecast"])
        fields["circadian"] = Forecast(**data["circadian"]) if data["circadian"] else None
        return cls(**fields)


def score_run(run: Run) -> Score:
    outcomes = run.outcomes
    seizures, predicted = len(outcomes.predicted), sum(outcomes.predicted)
    false_alarms = len(outcomes.of_kind(AlarmKind.FALSE))
    hours_at_risk = run.timeline.hours_of(int(outcomes.at_risk.sum()))
    steady = seizure_chances(run)
    rising = rising_chances(run, steady)
    p_value, p_rising = (tail_probability(c, predicted) if seizures else None for c in (steady, rising))
    fpr = false_alarms / hours_at_risk if hours_at_risk else None
    analytic = random_predictor(predicted, seizures, fpr, run.sop_minutes) if seizures and fpr is not None else None
    ours, clock, winner = run.forecast, run.circadian, None
    if clock and seizures:
        winner = who_wins((ours.forecast, clock.forecast), (ours.warning_hours, clock.warning_hours))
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
        fpr_per_hour=fpr,
        fpr_interval=_rate_interval(false_alarms, hours_at_risk) if hours_at_risk else None,
        time_in_warning=ours.time_in_warning,
        chances=steady,
        chances_rising=rising,
        p_value=p_value,
        p_value_rising=p_rising,
        above_chance=is_above_chance(p_value, p_rising),
        forecast=ours,
        circadian=clock,
        forecast_winner=winner,
        random_predictor_sensitivity=analytic[0] if analytic else None,
        p_value_random_predictor=analytic[1] if analytic else None,
        p_value_t_test=surrogate_t_test(predicted, steady, run.settings.seed) if seizures else None,
    )


def _rate_interval(count: int, hours: float) -> list[float]:
    return [float(gammaincinv(count, 0.025)) / hours if count else 0.0, float(gammaincinv(count + 1, 0.975)) / hours]


def exact_interval(hits: int, tries: int) -> list[float]:
    low = float(betaincinv(hits, tries - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, tries - hits, 0.975)) if hits < tries else 1.0
    return [low, high]
