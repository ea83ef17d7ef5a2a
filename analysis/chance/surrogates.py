"""The exact chance test keeps the alarms where they are, and moves the seizure."""

import numpy as np
from numpy.typing import NDArray

from analysis.inference import significant
from pipeline.clock import Times
from pipeline.run import Run
from pipeline.timeline import Seizure


def seizure_chances(run: Run, states: NDArray[np.int_] | None = None, marks: Times | None = None) -> list[float]:
    """Return, for each test seizure, the share of its possible positions that would count as predicted.

    Args:
        run: The run whose alarms and test seizures are used.
        states: A state for each window, such as asleep or awake. If given, a position counts only if its preictal
            period begins and ends in the same states as the true one.
        marks: Times, in order, that stand in for the alarms.
    """
    alarms = run.timeline.times[run.alarm] if marks is None else marks
    chances = []
    for seizure in run.periods.targets:
        starts = _possible_starts(run, seizure)
        if states is not None:
            starts = _matched_on_state(run, starts, states)
        alarms_before_start = np.searchsorted(alarms, starts)
        alarms_up_to_end = np.searchsorted(alarms, starts + run.periods.sop, "right")
        chances.append(float((alarms_up_to_end > alarms_before_start).mean()))
    return chances


def _possible_starts(run: Run, seizure: Seizure) -> Times:
    """Return where the preictal period could start: from one SOP into the seizure's stretch, up to the true start."""
    periods = run.periods
    stretch = run.timeline.times[periods.stretch_rows(seizure)]
    true_start = periods.preictal(seizure).start
    earliest = stretch[:1] + periods.sop
    earlier = stretch[(stretch >= earliest) & (stretch < true_start)]
    return np.append(earlier, true_start)


def _matched_on_state(run: Run, starts: Times, states: NDArray[np.int_]) -> Times:
    """Keep the starts whose period begins and ends in the same states as the true one, which is the last."""
    edge_rows = np.searchsorted(run.timeline.times, [starts, starts + run.periods.sop])
    edge_states = states.take(edge_rows, mode="clip")
    true_states = edge_states[:, -1:]
    return starts[(edge_states == true_states).all(axis=0)]


def is_above_chance(p_value: float | None, p_value_rising: float | None) -> bool:
    """Return whether both chance tests pass: the one for a steady alarm rate and the one that allows for a rise."""
    return significant(p_value) and significant(p_value_rising)
