"""Simulated EEG is reproducible, looks like EEG, and holds the planted truth and nothing more."""

import shutil
from dataclasses import replace

import edfio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from analysis.score import score_run
from pipeline.clock import minutes, seconds, seconds_between, to_time
from pipeline.features.catalogue import Column
from pipeline.recordings.folders import read_patient
from pipeline.recordings.recording import end_of
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.training import train

SMALL = Recipe(seed=11, channels=("Fp1", "T7", "O1"), planted=("T7",), seizures=5, hours_apart=5, rate=128)
SIMULATION = Simulation(SMALL)


def excerpt(simulation, channel, start, length=1200):
    recording = next(r for r in simulation.recordings if r.start <= start < end_of(r))
    first = seconds_between(recording.start, start)
    return recording.read(first, min(first + length, recording.seconds))(channel)


def band_power(samples, low, high):
    hz, density = signal.welch(samples, SMALL.rate, nperseg=512)
    return density[(hz >= low) & (hz < high)].sum()


@given(first=st.integers(0, 200 * 128), length=st.integers(1, 100 * 128))
def test_any_block_is_the_same_as_that_part_of_a_longer_one(first, length):
    recording = SIMULATION.recordings[1]
    block = recording.read(first / 128, (first + length) / 128)("Fp1")
    assert block == pytest.approx(recording.read(0, 300)("Fp1")[first : first + length], abs=1e-3)


def test_the_seed_decides_everything():
    def samples(recipe):
        return Simulation(recipe).recordings[0].read(0, 60)("T7")

    assert (samples(SMALL) == samples(replace(SMALL, channels=("T7",)))).all()
    assert abs(np.corrcoef(samples(SMALL), samples(replace(SMALL, seed=12)))[0, 1]) < 0.2


def test_it_looks_like_eeg():
    awake = to_time(SMALL.start)
    night = next(s for s in SIMULATION.history.vigilance if s.label == "asleep" and s.end - s.start > minutes(300))
    rest = excerpt(SIMULATION, "O1", awake)
    deep = excerpt(SIMULATION, "O1", night.start + minutes(25))
    assert 10 < rest.std() < 40
    assert band_power(rest, 9, 11) > 5 * band_power(rest, 6, 8)
    assert band_power(rest, 1, 3) > 10 * band_power(rest, 15, 17)
    assert band_power(deep, 0.5, 4) > 4 * band_power(rest, 0.5, 4)
    assert (excerpt(SIMULATION, "Fp1", awake) > 80).mean() > 20 * (rest > 80).mean()  # Blinks.
    assert excerpt(SIMULATION, "T7", SIMULATION.history.seizures[0].onset, 40).std() > 70
    assert len(SIMULATION.recordings) > 2


@pytest.mark.parametrize(
    ("truth", "slow", "fast"), [(Truth.BROADBAND, 4, 4), (Truth.MUSCLE, 1, None), (Truth.NOTHING, 1, 1)]
)
def test_each_truth_changes_what_it_says_and_no_more(truth, slow, fast):
    planted = Simulation(replace(SMALL, truth=truth))
    plain = Simulation(replace(SMALL, truth=Truth.NOTHING))
    start = planted.history.seizures[1].onset - minutes(40)
    changed = excerpt(planted, "T7", start)
    unchanged = excerpt(plain, "T7", start)
    assert band_power(changed, 0.5, 8) / band_power(unchanged, 0.5, 8) == pytest.approx(slow, rel=0.01)
    if fast:
        assert band_power(changed, 13, 19) / band_power(unchanged, 13, 19) == pytest.approx(fast, rel=0.01)
    else:
        assert band_power(changed, 30, 47) > 5 * band_power(unchanged, 30, 47)
    assert (excerpt(planted, "O1", start) == excerpt(plain, "O1", start)).all()
    assert (excerpt(planted, "T7", start - minutes(60)) == excerpt(plain, "T7", start - minutes(60))).all()


@pytest.mark.parametrize("seed", range(5))
def test_waking_seizures_follow_waking(seed):
    history = Simulation(replace(SMALL, truth=Truth.WAKING, seed=seed)).history
    for seizure in history.seizures:
        woke = max(s.start for s in history.vigilance if s.label == "awake" and s.start < seizure.onset)
        assert minutes(10) <= seizure.onset - woke <= minutes(20)


@pytest.fixture(scope="module")
def from_edf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    SIMULATION.write_edf(folder / "edf")
    patient = read_patient(folder / "edf").store(folder / "stored")
    return folder / "edf", patient, train(patient)


def test_written_imported_and_trained_it_is_predicted_from_the_planted_channel(from_edf):
    _, patient, run = from_edf
    score = score_run(run)
    assert score.predicted == 2
    assert score.test_seizures == 2
    assert score.above_chance
    # A broadband change moves about 20 features of a channel, and the search may keep 30.
    planted = np.array([Column.parse(name).channel == "T7" for name in score.features])
    influence = np.abs(run.model.statistics.standardise(run.inputs) * run.model.weights).mean(axis=0)
    assert planted[:15].all()
    assert planted[influence.argmax()]
    assert patient.origin.simulated
    assert patient.timeline.history == SIMULATION.history


def test_changing_samples_after_a_time_changes_nothing_before_it(from_edf, tmp_path):
    folder, patient, run = from_edf
    cut = run.outcomes.alarms[0].time + seconds(2.5)  # Mid-window, and just after an alarm.
    shutil.copytree(folder, tmp_path / "edf")
    for path in (tmp_path / "edf").glob("*.edf"):
        edf = edfio.read_edf(path, lazy_load_data=False)
        first = max(round(seconds_between(to_time(edf.startdatetime), cut) * SMALL.rate), 0)
        for channel in edf.signals:
            channel.digital[first:] = channel.digital[first:] * 3 + 500
        edf.write(path)
    changed = read_patient(tmp_path / "edf").store(tmp_path / "stored")
    rerun = train(changed)

    before = patient.timeline.times <= cut
    np.testing.assert_array_equal(changed.features()[before], patient.features()[before])
    assert (changed.features()[~before] != patient.features()[~before]).any(axis=1).all()
    before = run.timeline.times <= cut
    np.testing.assert_array_equal(rerun.firing_power[before], run.firing_power[before])
    np.testing.assert_array_equal(rerun.alarm[before], run.alarm[before])
    assert (rerun.alarm != run.alarm).any()
