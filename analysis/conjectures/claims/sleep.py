"""This test asks whether the model follows sleep and waking rather than seizures."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analysis.chance.surrogates import seizure_chances
from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, p_of_all, p_of_any
from analysis.conjectures.material import Material
from analysis.conjectures.paired import chance_p_value
from analysis.conjectures.shifts import Dependence, dependence, recent_share, windows_in
from analysis.inference import tail_probability
from pipeline.clock import Time, minutes
from pipeline.run import Run
from pipeline.timeline import ASLEEP, AWAKE, Span

RULE = """The claim is supported if interictal Firing Power differs by {margin:g} or more between sleep and waking, or
is that much higher within half an hour of falling asleep or waking up. The effect must also stand out among circular
shifts, allowing for the three tries. The claim is refuted if neither effect reaches {margin:g}, and the run is above
chance when its seizures are moved only to times with the same state of sleep."""
_MEASURE = "The change in Firing Power from waking to sleep"
_TRANSITION_TALLY = "A change between sleep and waking in a preictal period"
_NEAR_A_TRANSITION = minutes(30)
_TRIES = 3
"""Firing Power is tested against the level of sleep, against its steps, and against the time around transitions."""
_UNKNOWN_STATE = 2
"""A window's state is 0 if awake, 1 if asleep, and otherwise this."""


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether interictal Firing Power goes with sleep, with waking, or with the transitions between them."""
    run = material.run
    spans = [span for span in run.timeline.history.vigilance if span.label in (ASLEEP, AWAKE)]
    known = windows_in(run, spans)
    asleep = windows_in(run, [span for span in spans if span.label == ASLEEP])
    transitions = [later.start for earlier, later in pairwise(spans) if earlier.label != later.label]
    tallies = {}
    if spans and run.periods.targets:
        tallies[_TRANSITION_TALLY] = _tally_preictal_transitions(run, transitions)

    sleep_share = np.where(known, recent_share(run, asleep), np.nan)
    by_level = dependence(run, sleep_share, plan.margin, either_way=True, tries=_TRIES)
    by_steps = dependence(run, sleep_share, plan.margin, either_way=True, by_steps=True, tries=_TRIES)
    if by_level is None or by_steps is None:
        needs = (
            "This test needs both sleep and waking in the interictal test time. "
            "Import a hypnogram, or record for longer."
        )
        return Finding(_MEASURE, needs=needs, tallies=tallies)

    near = windows_in(run, [Span(time - _NEAR_A_TRANSITION, time + _NEAR_A_TRANSITION) for time in transitions])
    near_share = np.where(known, recent_share(run, near), np.nan)
    by_transitions = dependence(run, near_share, plan.margin, tries=_TRIES)
    tried = [result for result in (by_level, by_steps, by_transitions) if result]
    p_for = p_of_any(*(result.p_value for result in tried))
    p_matched = _p_value_matched_on_state(run, np.where(known, asleep, _UNKNOWN_STATE))
    p_against = p_of_all(chance_p_value(run), p_matched) if p_for is None else None
    where_higher = _where_higher(by_level, by_transitions, p_for)
    return Finding(
        _MEASURE,
        by_level.effect,
        by_level.interval,
        p_for=p_for,
        p_against=p_against,
        if_supported=f"Firing Power is {where_higher}, whether or not a seizure follows.",
        if_refuted="Firing Power hardly follows sleep, and the model predicts more seizures than sleep explains.",
        needs="There are too few nights and seizures to tell. Twice as many may settle it.",
        details=_details(run, by_transitions, p_matched),
        tallies=tallies,
        chance=sum(result.chance for result in tried),
    )


def _tally_preictal_transitions(run: Run, transitions: list[Time]) -> list[float]:
    """Return 1 if any preictal period holds a transition and else 0, and the chance of that for moved seizures."""
    times = np.array(transitions, dtype=run.timeline.times.dtype)
    preictal_periods = map(run.periods.preictal, run.periods.targets)
    happened = any(((times > period.start) & (times <= period.end)).any() for period in preictal_periods)
    chance = tail_probability(seizure_chances(run, marks=times), 1)
    return [float(happened), chance]


def _p_value_matched_on_state(run: Run, states: NDArray[np.int_]) -> float | None:
    """Repeat the chance test, moving each seizure only to times with the same state of sleep."""
    if not run.periods.targets:
        return None
    return tail_probability(seizure_chances(run, states), sum(run.outcomes.predicted))


def _where_higher(by_level: Dependence, by_transitions: Dependence | None, smallest_p: float | None) -> str:
    """Describe the effect that has the smallest p-value, as in "0.48 higher in sleep"."""
    if by_transitions and smallest_p is not None and by_transitions.p_value == smallest_p:
        return f"{by_transitions.effect:.2f} higher around falling asleep and waking up"
    if by_level.effect > 0:
        return f"{by_level.effect:.2f} higher in sleep"
    return f"{-by_level.effect:z.2f} higher while awake"


def _details(run: Run, by_transitions: Dependence | None, p_matched: float | None) -> list[str]:
    sentences = []
    if by_transitions:
        direction = "higher" if by_transitions.effect >= 0 else "lower"
        sentences.append(
            f"Firing Power is {abs(by_transitions.effect):.2f} {direction} around falling asleep and waking up "
            "than at other times."
        )
    if p_matched is not None:
        sentences.append(
            f"The chance test gives p = {p_matched:.2g} when seizures are moved only to times with the same state of "
            "sleep."
        )
    if run.timeline.history.vigilance_estimated:
        sentences.append("Sleep was estimated from the same EEG, not scored.")
    return sentences
