"""How well a run did. A ratio with nothing under it is None, never 0."""

from dataclasses import dataclass

from scipy.special import betaincinv

from analysis.chance.surrogates import is_above_chance, seizure_chances, tail_probability
from analysis.chance.trend import rising_chances
from pipeline.outcomes import AlarmKind
from pipeline.run import Run


@dataclass(frozen=True)
class Score:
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
    time_in_warning: float
    chances: list[float]
    chances_rising: list[float]
    p_value: float | None
    p_value_rising: float | None
    above_chance: bool


def score_run(run: Run) -> Score:
    outcomes = run.outcomes
    seizures, predicted = len(outcomes.predicted), sum(outcomes.predicted)
    false_alarms = len(outcomes.of_kind(AlarmKind.FALSE))
    hours_at_risk = run.timeline.hours_of(int(outcomes.at_risk.sum()))
    steady = seizure_chances(run)
    rising = rising_chances(run, steady)
    p_value, p_rising = (tail_probability(c, predicted) if seizures else None for c in (steady, rising))
    return Score(
        sop_minutes=run.sop_minutes,
        features=list(run.model.features) if run.model else [],
        test_seizures=seizures,
        predicted=predicted,
        sensitivity=predicted / seizures if seizures else None,
        sensitivity_interval=_exact_interval(predicted, seizures) if seizures else None,
        false_alarms=false_alarms,
        late_alarms=len(outcomes.of_kind(AlarmKind.LATE)),
        test_hours=run.timeline.hours,
        fpr_per_hour=false_alarms / hours_at_risk if hours_at_risk else None,
        time_in_warning=float((run.firing_power > run.settings.threshold).mean()),
        chances=steady,
        chances_rising=rising,
        p_value=p_value,
        p_value_rising=p_rising,
        above_chance=is_above_chance(p_value, p_rising),
    )


def _exact_interval(hits: int, tries: int) -> list[float]:
    low = float(betaincinv(hits, tries - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, tries - hits, 0.975)) if hits < tries else 1.0
    return [low, high]
