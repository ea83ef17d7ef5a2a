import re
from dataclasses import replace

import numpy as np
import pytest

from explanations.methods import flips, moments
from explanations.moments import counterfactual, dice, what_if
from pipeline.alarms import firing_power
from pipeline.errors import InputError
from pipeline.periods import Phase
from tests.builders import FEATURE_MODELS, at
from tests.reference.stepwise import stepwise

every_model = pytest.mark.parametrize("model", FEATURE_MODELS)


def with_changes(run, time, changes):
    """The window at `time`, before and after."""
    both = run.inputs[[moments.row_at(run, time)] * 2].astype(float)
    for change in changes:
        position = run.model.features.index(change.column)
        assert run.model.statistics.lowest[position] <= change.needed <= run.model.statistics.highest[position]
        both[1, position] = change.needed
    return run.model.calls_preictal(both).tolist()


@pytest.mark.parametrize("model", ["logistic", "svm", "xgboost"])
def test_the_smallest_changes_equal_the_stepwise_search(simulated, model):
    run, step = simulated.run(model), 0.05
    doubtful = run.inputs[np.argsort(np.abs(run.model.score(run.inputs)))[[0, 20, 60]]].astype(float)
    expected = np.array([stepwise(run.model.calls_preictal, window, run.model.statistics, step) for window in doubtful])
    ours, found = flips.distances(run.model, doubtful), np.isfinite(expected)
    assert found.sum() >= 3
    assert (ours[found] <= expected[found] + 1e-3).all()
    if model != "xgboost":  # Steps can jump over a narrow leaf.
        assert (ours[found] > expected[found] - step).all()


def test_each_change_flips_as_it_is_written_and_a_smaller_one_does_not(table_run):
    calls = set()
    for time in table_run.timeline.times[::37]:
        found = counterfactual.explain(table_run, moments.ending_at(table_run, time))
        preictal = found.called == "preictal"
        for change in found.changes:
            written = replace(change, needed=float(re.match(r"[\d.]+", change.exactly)[0]))
            smaller = replace(change, needed=change.actual + 0.99 * (change.needed - change.actual))
            assert with_changes(table_run, time, [written]) == [preictal, not preictal]
            assert with_changes(table_run, time, [smaller]) == [preictal] * 2 or abs(change.standard_deviations) < 0.01
            calls.add(found.called)
    assert calls == {"preictal", "interictal"}


def moved(run, rows, shift, share=1):
    values, position, seen = run.inputs.astype(float), run.model.features.index(shift.column), run.model.statistics
    own = values[rows, position]
    limits = np.minimum(own, seen.lowest[position]), np.maximum(own, seen.highest[position])
    values[rows, position] = (own + share * shift.change).clip(*limits)
    return run.model.calls_preictal(values)


@every_model
def test_a_moments_shifts_do_what_they_claim(simulated, model):
    run, checked = simulated.run(model), 0
    calls = run.model.calls_preictal(run.inputs)
    for moment in moments.propose(run):
        found, rows = what_if.explain(run, moment), moment.rows(run)
        for shift in found.top:
            changed = (moved(run, rows, shift) != calls) & (calls == (found.called == "preictal"))
            assert changed.sum() == shift.result >= found.windows / 2
        for shift in found.alarm or ():
            around = slice(rows.start, rows.stop + 1200)
            power = firing_power(run.timeline, moved(run, around, shift), run.sop_minutes)
            assert power[around].max() <= 0.7 < run.firing_power[around].max()
        checked += len(found.top) + len(found.alarm or ())
        row = moments.row_at(run, found.nearest_time)
        assert (run.periods.phase[row], calls[row]) == (Phase.INTERICTAL, False)
    assert checked


def test_the_shift_against_an_alarm_is_the_smallest(table_run):
    moment = moments.propose(table_run)[0]
    shift, everywhere = what_if.explain(table_run, moment).alarm[0], slice(None)
    assert (moment.label, shift.column, shift.change < 0) == ("False alarm", "T7__power_gamma1", True)
    less = firing_power(table_run.timeline, moved(table_run, everywhere, shift, 0.98), table_run.sop_minutes)
    assert less[moment.rows(table_run).start :][:700].max() > 0.7


@pytest.mark.parametrize("model", ["logistic", "svm", "xgboost"])
def test_dices_alternatives_flip_and_leave_the_random_state_alone(simulated, model):
    run = simulated.run(model)
    np.random.seed(1)
    found = dice.explain(run)
    assert np.random.random() == np.random.RandomState(1).random()
    assert len({frozenset(c.column for c in changes) for changes in found.alternatives}) == len(found.alternatives) > 1
    for changes in found.alternatives:
        assert len(set(with_changes(run, found.time, changes))) == 2


def test_none_within_these_limits_is_a_normal_answer(table_run):
    stubborn = replace(table_run, model=replace(table_run.model, intercepts=np.array([1e6])))
    for found in (dice.explain(stubborn), dice.explain(table_run, seconds=0), what_if.explain(stubborn)):
        assert found.sections[0][1] == ["None within these limits."]


def test_a_moment_in_a_gap_or_without_features_is_explained(table_run):
    with pytest.raises(InputError, match="Nothing was recorded at 2020-03-29 13:15:00"):
        moments.parse(table_run, str(at(17.25)))
    dead = counterfactual.explain(replace(table_run, inputs=table_run.inputs * np.nan))
    assert (dead.called, dead.changes) == ("missing", [])
