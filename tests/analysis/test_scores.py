"""Scores and chance tests, against Pinto et al. 2023 and against answers worked by hand."""

from dataclasses import asdict, replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis.chance.baselines import random_predictor, surrogate_t_test
from analysis.chance.cohort import summarise
from analysis.chance.surrogates import seizure_chances
from analysis.corners import find_corners
from analysis.inference import holm, tail_probability
from analysis.score import score_run
from pipeline.clock import minutes
from pipeline.recordings.outputs import read_outputs
from tests.builders import at, run_with_alarms, timeline
from tests.reference.random_alarms import random_run


@pytest.fixture(scope="module")
def published(real_data):
    return {name: score_run(run) for name, run in read_outputs(real_data / "pinto2023").items()}


@pytest.mark.parametrize(
    ("patient", "predicted", "false_alarms", "fpr", "p"),
    [("8902", 2, 2, 0.105, 0.010), ("93402", 2, 20, 0.5, 0.046), ("101702", 0, 9, 0.692, 1), ("402", 0, 0, 0, 1)],
)
def test_the_scores_of_pinto_2023(published, patient, predicted, false_alarms, fpr, p):
    score = published[patient]
    assert score.predicted == predicted
    assert score.test_seizures == 2
    assert score.false_alarms == false_alarms
    assert round(score.fpr_per_hour, 3) == fpr
    assert round(score.p_value, 3) == p
    assert score.above_chance == (p < 0.05)


def test_the_cohort_of_pinto_2023(published):
    cohort = summarise(list(published.values()))
    assert cohort.patients == 40
    assert cohort.predicted == 13
    assert cohort.test_seizures == 104
    assert cohort.false_alarms == 390
    figures = cohort.sensitivity_mean, cohort.sensitivity_sd, cohort.fpr_per_hour_mean, cohort.fpr_per_hour_sd
    assert np.round(figures, 3).tolist() == [0.133, 0.258, 0.380, 0.425]
    assert round(cohort.p_value, 2) == 0.62
    assert round(cohort.expected_by_chance, 1) == 13.4
    assert cohort.patients_above_chance_holm == 0
    assert cohort.p_value_of_count == pytest.approx(stats.binomtest(2, 40, 0.05, "greater").pvalue)


def test_a_score_worked_by_hand():
    score = score_run(run_with_alarms(timeline(12, [5, 11], window=60, gaps=[(1.5, 3)]), [1, 4.5]))
    # 630 recorded minutes, less 71 around each seizure and the 30 recorded ones after the false alarm.
    assert score.fpr_per_hour == pytest.approx(1 / ((630 - 2 * 71 - 30) / 60))
    assert score.sensitivity == 0.5
    assert score.time_in_warning == 2 / 630
    assert score.sensitivity_interval == pytest.approx(list(stats.binomtest(1, 2).proportion_ci()))


def test_ratios_with_nothing_under_them_are_undefined():
    nothing = score_run(run_with_alarms(timeline(2), [1]))
    assert nothing.sensitivity is None
    assert nothing.p_value is None
    assert nothing.above_chance is False
    assert score_run(run_with_alarms(timeline(5, [5], start=4.5), [])).fpr_per_hour is None
    assert summarise([nothing]).sensitivity_mean is None


@given(st.lists(st.integers(1, 700), unique=True, max_size=12))
def test_chances_equal_moving_the_seizure_by_hand(alarm_minutes):
    line = timeline(12, [5, 11.5], window=60, gaps=[(7, 8)])
    alarms = [minute / 60 for minute in alarm_minutes if not 420 < minute <= 480]
    expected = []
    for first, true_start in ((at(1 / 60), at(260 / 60)), (at(331 / 60), at(650 / 60))):
        starts = [time for time in line.times if first + minutes(30) <= time <= true_start]
        hits = [any(start <= at(alarm) <= start + minutes(30) for alarm in alarms) for start in starts]
        expected.append(np.mean(hits))
    assert seizure_chances(run_with_alarms(line, alarms)) == pytest.approx(expected)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=7), st.integers(0, 7))
def test_the_tail_equals_adding_up_every_outcome(chances, hits):
    outcomes = [outcome for outcome in product([0, 1], repeat=len(chances)) if sum(outcome) >= hits]
    expected = sum(np.prod(np.where(outcome, chances, 1 - np.array(chances))) for outcome in outcomes)
    assert tail_probability(chances, hits) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shape", ["steady", "quadratic"])
def test_random_alarms_are_above_chance_at_most_one_time_in_twenty(shape):
    rng = np.random.default_rng(0)
    scores = [score_run(random_run(rng, 0.3, shape)) for _ in range(600)]
    assert np.mean([score.above_chance for score in scores]) <= 0.05
    assert not summarise(scores).above_chance
    # The steady-rate test alone is fooled by the rise.
    assert (summarise(scores).p_value < 0.001) == (shape != "steady")


def test_one_false_alarm_near_a_seizure_does_not_hide_a_real_effect():
    run = run_with_alarms(timeline(30, [10, 20, 30], window=60), [9.75, 19, 19.75, 29.75])
    assert score_run(run).above_chance


def test_holm_skips_undefined_p_values():
    assert holm([0.01, None, 0.04, 0.03]) == pytest.approx([0.03, None, 0.06, 0.06])


def test_the_forecasts_of_pinto_2023(published):
    model = published["8902"].forecast
    assert model.forecast == 2
    assert round(model.warning_hours, 2) == 1.28
    circadian = published["8902"].circadian
    assert circadian.forecast == 1
    assert round(circadian.warning_hours, 2) == 1.80
    assert published["8902"].forecast_winner == "model"
    assert {name for name, score in published.items() if score.circadian} == {"8902", "93402", "402"}
    assert published["101702"].forecast_winner is None
    assert round(summarise(list(published.values())).forecast_sensitivity_mean, 3) == 0.298
    assert list(find_corners(published).proposed.values())[:2] == ["8902", "93402"]


def test_a_cohort_compares_the_two_forecasters_in_its_json(published):
    score = published["8902"]
    assert asdict(summarise([score, published["101702"]]))["circadian"] == {
        "patients": 1,
        "model": {"sensitivity": 1, "time_in_warning": score.forecast.time_in_warning, "wins": 1},
        "circadian": {"sensitivity": 0.5, "time_in_warning": score.circadian.time_in_warning, "wins": 0},
        "winner": "model",
    }


def test_the_circadian_forecaster_wraps_around_midnight():
    run = replace(run_with_alarms(timeline(30, [4.5, 20], window=60), []), training_onsets=(at(-20.2), at(-44)))
    # Warnings cover 23:18 to 00:30 on two nights.
    assert run.circadian.forecast == 1
    assert run.circadian.warning_hours == 2 * 73 / 60


def test_the_baselines_equal_scipy():
    chance = 1 - np.exp(-0.3 / 2)
    assert random_predictor(2, 5, 0.3, 30) == pytest.approx((chance, stats.binomtest(2, 5, chance, "greater").pvalue))
    draws = (np.random.default_rng(3).random((30, 3)) < [0.1, 0.5, 0.3]).mean(axis=1)
    expected = stats.ttest_1samp(draws, 1 / 3, alternative="less").pvalue
    assert surrogate_t_test(1, [0.1, 0.5, 0.3], 3) == pytest.approx(expected)
    assert surrogate_t_test(0, [0, 0], 0) == 1
    assert surrogate_t_test(1, [0, 0], 0) == 0


def test_holm_matches_statsmodels():
    p_values = [0.04, 0.001, 0.04, 0.6, 0.013, 0.9]
    assert holm([None, *p_values]) == [None, *map(pytest.approx, multipletests(p_values, method="holm")[1])]
