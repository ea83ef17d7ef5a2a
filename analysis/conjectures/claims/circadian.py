"""Whether false alarms return at one time of day, and whether the time of day forecasts as well as the model."""

from dataclasses import replace

import numpy as np

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import difference, more_seizures, skill
from pipeline.clock import minutes
from pipeline.forecast import circadian_warning
from pipeline.periods import Phase
from pipeline.run import Run

RULE = """False alarms under 3 h apart form a cluster. Supported if they are more concentrated in the day than under
95% of random moves of each cluster to other interictal time, and refuted if resampling ten or more clusters puts the
concentration below 0.3. With “forecaster”: supported if both a paired t-test and a sign test put the model's gain in
seizures forecast beyond chance below {margin:g}, and refuted if both put it above."""
DRAWS, SPREAD, FEWEST_TO_REFUTE = 4000, 0.3, 10


def test(material: Material, plan: Plan) -> Finding:
    run = material.run
    found = _against_the_clock(run, plan.margin) if plan.forecaster else _same_hour(run)
    if run.circadian is None:
        return found
    ours, clock, count = run.forecast, run.circadian, len(run.periods.targets)
    told = (
        f"The model forecasts {ours.forecast} of {count} seizures with {ours.warning_hours:.2f} h in warning, and the "
        f"circadian forecaster {clock.forecast} with {clock.warning_hours:.2f} h."
    )
    return replace(found, details=[*found.details, told])


def _same_hour(run: Run) -> Finding:
    measure, times = "Concentration of false alarms in the day (0 spread, 1 at one time)", run.timeline.times
    interictal, day = run.periods.phase == Phase.INTERICTAL, minutes(24 * 60)
    phases, false = np.exp(2j * np.pi * ((times - np.datetime64(0, "D")) / day % 1)), run.alarm & interictal
    when = times[false]
    if len(when) < 2 or when[-1] - when[0] < day / 2:
        return Finding(measure, needs="This needs false alarms on at least two days. Record longer.")
    cluster = np.r_[0, np.cumsum(np.diff(when) >= minutes(180))]
    sizes = np.bincount(cluster)
    sums = np.bincount(cluster, phases[false].real) + 1j * np.bincount(cluster, phases[false].imag)
    rng, shape = np.random.default_rng(0), (DRAWS, len(sizes))
    effect = float(abs(sums.sum()) / len(when))
    moved = np.abs((np.abs(sums) * rng.choice(phases[interictal], shape)).sum(axis=1)) / len(when)
    drawn = rng.integers(len(sizes), size=shape)
    resampled = np.abs(sums[drawn].sum(axis=1)) / sizes[drawn].sum(axis=1)
    hour = int(np.angle(sums.sum()) / 2 / np.pi * 24 % 24 * 60)
    clock = f"{hour // 60:02}:{hour % 60:02}"
    return Finding(
        measure,
        effect,
        np.quantile(resampled, [0.025, 0.975]).tolist() if len(sizes) > 2 else None,
        p_for=float((1 + (moved >= effect - 1e-9).sum()) / (DRAWS + 1)),
        p_against=float((1 + (resampled >= SPREAD).sum()) / (DRAWS + 1)) if len(sizes) >= FEWEST_TO_REFUTE else None,
        if_supported=f"False alarms return at about {clock}, day after day.",
        if_refuted="False alarms are spread over the day.",
        needs=f"{len(sizes)} clusters of false alarms are too few to tell. Twice as many days may settle it.",
        details=[f"{len(when)} false alarms in {len(sizes)} clusters, centred on {clock}."],
    )


def _against_the_clock(run: Run, margin: float) -> Finding:
    measure = "The model's gain over the clock in seizures forecast beyond chance, as a share"
    if not run.training_onsets:
        return Finding(measure, needs="The circadian forecaster needs the training seizures' onsets. Import them.")
    clock = circadian_warning(run.timeline.times, run.training_onsets)
    gain = difference(skill(run, run.firing_power > run.settings.threshold), skill(run, clock), margin, by_sign=True)
    return Finding(
        measure,
        gain.mean,
        gain.interval,
        p_for=gain.p_below,
        p_against=gain.p_above,
        if_supported="Warning at the times of day of earlier seizures does about as well as the model, or better.",
        if_refuted="The model does clearly better than warning at the times of day of earlier seizures.",
        needs=more_seizures(run),
    )
