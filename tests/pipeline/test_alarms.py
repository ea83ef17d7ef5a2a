import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.alarms import firing_power, raise_alarms
from pipeline.clock import minutes
from pipeline.errors import InputError
from pipeline.periods import Periods, Phase, lead_seizures, split
from pipeline.settings import Settings
from tests.builders import at, run_with_alarms, timeline


@given(seed=st.integers(0, 1000), sop=st.sampled_from([5, 20, 30]), share=st.floats(0.5, 1))
def test_firing_power_and_alarms_equal_a_plain_loop(seed, sop, share):
    rng = np.random.default_rng(seed)
    line = timeline(4, window=30, gaps=[(start, start + rng.uniform(0, 0.4)) for start in rng.uniform(0, 3, 3)])
    positive = rng.random(len(line.times)) < share
    power, alarms = [], []
    for time in line.times:
        power.append(positive[(line.times > time - minutes(sop)) & (line.times <= time)].sum() / (sop * 2))
        if power[-1] > 0.7 and (not alarms or time - alarms[-1] > minutes(sop + 10)):
            alarms.append(time)
    actual = firing_power(line, positive, sop)
    assert actual.tolist() == power
    assert list(line.times[raise_alarms(line, actual, sop, Settings())]) == alarms


def test_a_lead_seizure_follows_four_and_a_half_hours_without_any_seizure():
    seizures = timeline(30, [1, 5, 9, 13.5, (18, 18.5), 22.75]).history.seizures
    assert [s.onset for s in lead_seizures(seizures, Settings())] == [at(1), at(13.5), at(18)]


def test_the_edges_of_each_phase():
    line = timeline(12, [(5, 5.1), 8], window=60)
    phase = dict(zip(line.times, Periods(line, Settings(), 30).phase, strict=True))
    expected = {
        Phase.INTERICTAL: [259, 337, 439, 511],
        Phase.PREICTAL: [260, 290],
        Phase.EXCLUDED: [291, 336, 440, 470, 510],  # The second seizure is no lead seizure.
    }
    for wanted, at_minutes in expected.items():
        assert [phase[at(minute / 60)] for minute in at_minutes] == [wanted] * len(at_minutes)


def test_the_first_three_usable_seizures_train():
    line = timeline(32, [5, 7, 12, 18, 24, 30], gaps=[(11, 12)])
    training, first_test_row = split(line, Settings())
    assert [seizure.onset for seizure in training] == [at(5), at(18), at(24)]
    assert line.times[first_test_row - 1] == at(24.5)


def test_too_few_seizures_are_explained():
    with pytest.raises(InputError) as error:
        split(timeline(20, [5, 7, 12, 18], gaps=[(11, 12)]), Settings())
    assert "needs 4 lead seizures" in str(error.value)
    assert "has 2" in str(error.value)
    assert "before: 2020-03-29 03:00:00" in str(error.value)
    assert "No recorded preictal time: 2020-03-29 08:00:00" in str(error.value)


def test_alarms_are_true_false_late_or_unscored():
    outcomes = run_with_alarms(timeline(12, [5, 11]), [1, 4.5, 5.25, 10.9]).outcomes
    assert [alarm.kind for alarm in outcomes.alarms] == ["false", "true", "unscored", "late"]
    assert outcomes.predicted == (True, False)
