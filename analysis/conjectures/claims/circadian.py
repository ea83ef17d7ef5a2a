"""This test asks whether false alarms return at one time of day, or whether the clock forecasts as well as the model.

A time of day is handled as a unit vector in the complex plane, which turns once in 24 h. The length of the mean of such
vectors is their concentration: 1 if all the times are the same, and 0 if they are spread evenly over the day.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import difference, skill, too_few_seizures
from pipeline.clock import Times, minutes
from pipeline.forecast import circadian_warning
from pipeline.periods import Phase
from pipeline.run import Run

RULE = """False alarms under 3 h apart form a cluster. The claim is supported if the alarms are more concentrated at one
time of day than in 95% of trials that move each cluster to a random interictal time. It is refuted if there are ten or
more clusters, and resampling them puts the concentration below 0.3. With “forecaster”, it is supported if both a paired
t-test and a sign test put the model's gain in seizures forecast beyond chance below {margin:g}, and refuted if both put
it above."""
DRAWS = 4000
LOW_CONCENTRATION = 0.3
FEWEST_CLUSTERS_FOR_AN_INTERVAL = 3
FEWEST_CLUSTERS_TO_REFUTE = 10
_CLUSTER_GAP = minutes(180)
_DAY = minutes(24 * 60)
_TIE = 1e-9


def test(material: Material, plan: Plan) -> Finding:
    """Judge the claim that the plan makes, and say how the model compares with the circadian forecaster."""
    run = material.run
    finding = _test_forecaster(run, plan.margin) if plan.forecaster else _test_time_of_day(run)
    circadian = run.circadian
    if circadian is None:
        return finding
    model = run.forecast
    comparison = (
        f"The model forecasts {model.forecast} of {len(run.periods.targets)} seizures, with "
        f"{model.warning_hours:.2f} h in warning. Warning at the times of day of earlier seizures forecasts "
        f"{circadian.forecast}, with {circadian.warning_hours:.2f} h in warning."
    )
    return replace(finding, details=[*finding.details, comparison])


def _day_vectors(times: Times) -> NDArray[np.complex128]:
    share_of_day = (times - np.datetime64(0, "D")) / _DAY % 1
    return np.exp(2j * np.pi * share_of_day)


@dataclass(frozen=True)
class _Clusters:
    """False alarms in clusters, which are taken to be independent of each other."""

    sizes: NDArray[np.int_]
    vectors: NDArray[np.complex128]
    """The sum of each cluster's day vectors."""

    @classmethod
    def of(cls, alarm_times: Times) -> Self:
        # Each alarm gets the number of its cluster, which rises by one after each long gap.
        cluster = np.r_[0, np.cumsum(np.diff(alarm_times) >= _CLUSTER_GAP)]
        vectors = _day_vectors(alarm_times)
        return cls(np.bincount(cluster), np.bincount(cluster, vectors.real) + 1j * np.bincount(cluster, vectors.imag))

    def __len__(self) -> int:
        return len(self.sizes)

    def concentration(self) -> float:
        return float(abs(self.vectors.sum()) / self.sizes.sum())

    def mean_time_of_day(self) -> str:
        hours = np.angle(self.vectors.sum()) / 2 / np.pi * 24 % 24
        hour, minute = divmod(int(hours * 60), 60)
        return f"{hour:02}:{minute:02}"

    def concentrations_if_moved(self, times: Times, rng: np.random.Generator) -> NDArray[np.float64]:
        """Return the concentration in each of many trials that move every cluster to one of `times` at random."""
        directions = rng.choice(_day_vectors(times), (DRAWS, len(self)))
        moved = np.abs(self.vectors) * directions
        return np.abs(moved.sum(axis=1)) / self.sizes.sum()

    def concentrations_if_resampled(self, rng: np.random.Generator) -> NDArray[np.float64]:
        """Return the concentration in each of many bootstrap samples of the clusters."""
        drawn = rng.integers(len(self), size=(DRAWS, len(self)))
        return np.abs(self.vectors[drawn].sum(axis=1)) / self.sizes[drawn].sum(axis=1)


def _test_time_of_day(run: Run) -> Finding:
    """Judge whether false alarms return at the same time of day."""
    measure = "The concentration of false alarms in the day (0 if evenly spread, 1 if all at one time)"
    interictal = run.periods.phase == Phase.INTERICTAL
    alarm_times = run.timeline.times[run.alarm & interictal]
    if len(alarm_times) < 2 or alarm_times[-1] - alarm_times[0] < _DAY / 2:
        return Finding(measure, needs="This test needs false alarms on at least two days. Record for longer.")

    clusters = _Clusters.of(alarm_times)
    concentration = clusters.concentration()
    rng = np.random.default_rng(0)
    moved = clusters.concentrations_if_moved(run.timeline.times[interictal], rng)
    resampled = clusters.concentrations_if_resampled(rng)
    interval = p_against = None
    if len(clusters) >= FEWEST_CLUSTERS_FOR_AN_INTERVAL:
        interval = np.quantile(resampled, [0.025, 0.975]).tolist()
    if len(clusters) >= FEWEST_CLUSTERS_TO_REFUTE:
        p_against = _monte_carlo_p_value(resampled >= LOW_CONCENTRATION)

    time_of_day = clusters.mean_time_of_day()
    in_clusters = "one cluster" if len(clusters) == 1 else f"{len(clusters)} clusters"
    return Finding(
        measure,
        concentration,
        interval,
        p_for=_monte_carlo_p_value(moved >= concentration - _TIE),
        p_against=p_against,
        if_supported=f"False alarms return at about {time_of_day}, day after day.",
        if_refuted="False alarms are spread over the day.",
        needs=f"With {in_clusters} of false alarms, there are too few to tell. Twice as many days may settle it.",
        details=[f"The {len(alarm_times)} false alarms come in {in_clusters}, and centre on {time_of_day}."],
    )


def _monte_carlo_p_value(as_extreme: NDArray[np.bool_]) -> float:
    """Return the share of draws that are as extreme, counting the observed data as one more."""
    return float((1 + as_extreme.sum()) / (1 + len(as_extreme)))


def _test_forecaster(run: Run, margin: float) -> Finding:
    """Judge whether warning at the training seizures' times of day does as well as the model."""
    measure = "The model's gain over the clock in the share of seizures forecast beyond chance"
    if not run.training_onsets:
        return Finding(measure, needs="The circadian forecaster needs the training seizures' onsets. Import them.")
    model_warning = run.firing_power > run.settings.threshold
    clock_warning = circadian_warning(run.timeline.times, run.training_onsets)
    gain = difference(skill(run, model_warning), skill(run, clock_warning), margin, by_sign=True)
    return Finding(
        measure,
        gain.mean,
        gain.interval,
        p_for=gain.p_below,
        p_against=gain.p_above,
        if_supported="Warning at the times of day of earlier seizures does about as well as the model, or better.",
        if_refuted="The model does clearly better than warning at the times of day of earlier seizures.",
        needs=too_few_seizures(run),
    )
