"""The contract that every predictor keeps."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from analysis.score import score_run
from pipeline.errors import InputError
from pipeline.features.windows import window_features
from pipeline.patient import Patient
from pipeline.predictors import PREDICTORS, networks
from pipeline.raw import RawEeg
from pipeline.recordings.folders import read_patient
from pipeline.recordings.outputs import read_outputs, write_output
from pipeline.run import Run
from pipeline.training import train
from tests.builders import QUICK, at, noise, predictor, write_edf, write_seizures

every_model = pytest.mark.parametrize("model", [*PREDICTORS, "own"])


@every_model
def test_it_finds_the_planted_change_by_a_majority_of_its_members(simulated, model):
    run = simulated.run(model)
    score = score_run(run)
    assert score.predicted == 2
    assert score.test_seizures == 2
    assert score.above_chance is True
    assert run.votes.shape == (len(run.timeline.times), {"svm": 15, "cnn": 3}.get(model, 1))
    peak = run.firing_power.argmax()
    assert run.firing_power[peak] == (run.votes[peak - 479 : peak + 1].mean(axis=1) > 0.5).mean()


@every_model
def test_the_seed_and_the_training_period_alone_decide_the_model(simulated, model, monkeypatch):
    original, patient = simulated.run(model), simulated.patient
    test = patient.rows_of(original.timeline)
    features, windows = Patient.features, RawEeg.windows

    def spoilt_features(self, columns=None, rows=slice(None)):
        late = np.arange(len(self.timeline.times))[rows, None] >= test.start
        return features(self, columns, rows) * np.where(late, np.float32(-9), np.float32(1))

    def spoilt_windows(self, rows, *rest):
        assert rows.stop <= test.start or rows.start >= test.start
        return (block * (9 if rows.start >= test.start else 1) for block in windows(self, rows, *rest))

    with monkeypatch.context() as patched:
        patched.setattr(Patient, "features", spoilt_features)
        patched.setattr(RawEeg, "windows", spoilt_windows)
        again = train(patient, QUICK, predictor=predictor(model))
    assert (again.votes != original.votes).any()
    np.testing.assert_array_equal(again.model.votes(patient, test, lambda share: None), original.votes)


@pytest.mark.parametrize("model", PREDICTORS)
def test_a_saved_model_votes_the_same(simulated, model, tmp_path):
    simulated.run(model).save(tmp_path)
    run = Run.open(tmp_path)
    assert run.predictor == model
    first = simulated.patient.rows_of(run.timeline).start + (late := int(run.firing_power.argmax()) - 900)
    votes = run.model.votes(simulated.patient, slice(first, first + 900), lambda share: None)
    np.testing.assert_array_equal(votes, simulated.run(model).votes[late : late + 900])
    assert 0.1 < votes.mean() < 0.9


def test_a_run_of_ones_own_model_becomes_importable_output(simulated, tmp_path):
    run = simulated.run("own")
    write_output(run, tmp_path / "P")
    (imported,) = read_outputs(tmp_path / "P").values()
    assert replace(score_run(imported), features=list(run.model.features)) == score_run(run)


def test_the_cnn_takes_the_logistic_sop_unless_it_searches_its_own(simulated):
    settings = replace(QUICK, sop_grid=(5, 10), epochs=1)
    short = simulated.patient.until(simulated.patient.timeline.history.seizures[3].onset)
    taken, own = (train(short, replace(settings, own_sop=own), predictor="cnn") for own in (False, True))
    assert taken.sop_minutes == train(short, settings).sop_minutes
    assert taken.search == ()
    assert [trial.sop_minutes for trial in own.search] == [5, 10]


def test_the_published_network_has_the_papers_layers():
    network = networks.build("published", 1280, 19, 256, 0)
    convolutions = [(c.filters, c.kernel_size, c.strides[0]) for c in network.layers if hasattr(c, "filters")]
    assert convolutions == [(filters, (5, 3), stride) for filters in (32, 64, 128) for stride in (1, 2)]
    assert np.isfinite(network.train_on_batch(np.ones((2, 1280, 19), "f4"), np.array([0.0, 1.0])))


def test_a_cnn_needs_raw_eeg(table_patient):
    with pytest.raises(InputError, match="no raw EEG"):
        train(table_patient, predictor="cnn")


def test_raw_windows_are_those_of_the_features_until_the_files_move_or_change(tmp_path):
    for hour in (0, 1):
        write_edf(write_seizures(tmp_path / "in", []) / f"{hour}.edf", {"C3": noise(100, hour) + 200}, at(hour))
    patient = read_patient(tmp_path / "in").store(tmp_path / "stored")
    windows = np.concatenate(list(patient.eeg().windows(range(12, 27), ["C3", "absent"], 256)))
    assert window_features(windows[..., 0], 256) == pytest.approx(patient.features()[12:27], rel=2e-3, abs=1e-4)
    assert not windows[..., 1].any()
    write_edf(tmp_path / "in" / "1.edf", {"C3": noise(100, 5)}, at(1))
    with pytest.raises(InputError, match="has changed"):
        patient.eeg(verify=True)
    shutil.rmtree(tmp_path / "in")
    with pytest.raises(InputError, match="no longer there"):
        patient.eeg()
