from itertools import product

import numpy as np
import pytest

from pipeline.clock import minutes
from pipeline.errors import InputError
from pipeline.recordings.folders import read_patient
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.training import train
from tests.builders import START, at, feature_frame, table_patient
from tests.reference import search as reference


def stored(folder, frame):
    return read_patient(table_patient(folder / "in", frame)).store(folder / "stored")


def awkward_frame(seed):
    """A weak effect, holes, a constant and an empty column, and a huge offset."""
    rng = np.random.default_rng(seed)
    frame = feature_frame(seed, window=30, effect=0.8)
    for name in ("T7__power_gamma1", "O1__activity"):
        frame.loc[rng.random(len(frame)) < 0.2, name] = np.nan
    frame["T7__activity"] += 1e5
    return frame.assign(constant=3.3, empty=np.nan)


@pytest.mark.filterwarnings("ignore:Skipping features without any observed values")
@pytest.mark.parametrize("seed", range(3))
def test_the_search_and_the_model_equal_plain_scikit_learn(tmp_path, seed):
    patient = stored(tmp_path, awkward_frame(seed))
    settings = Settings(k_grid=(1, 3, 7))
    run = train(patient, settings)

    x, minute = patient.features().astype(float), (patient.timeline.times - START) / minutes(1)
    before, onsets = minute <= 15.5 * 60, [300, 600, 900]
    scores = reference.search(x[before], minute[before], onsets, settings.sop_grid, settings.k_grid, tol=1e-10)
    assert {(t.sop_minutes, t.k): t.score for t in run.search} == pytest.approx(scores, abs=1e-9)
    sop, k = max(scores, key=scores.get)
    assert run.sop_minutes == sop
    assert len(run.model.features) == k
    y = reference.labels(minute, onsets, sop)
    plain = reference.pipeline(k, tol=1e-10).fit(x[before & (y >= 0)], y[before & (y >= 0)])
    assert set(run.model.features) == set(plain[:-1].get_feature_names_out(patient.columns))
    assert run.model.score(run.inputs) == pytest.approx(plain.decision_function(x[~before]), abs=1e-4)


@pytest.mark.filterwarnings("ignore:Skipping features without any observed values")
def test_the_svm_search_and_ensemble_equal_the_plain_nested_loop(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.predictors.svm.MEMBERS", 3)
    patient = stored(tmp_path, awkward_frame(0))
    run = train(patient, Settings(sop_grid=(30, 50), k_grid=(1, 4), c_grid=(2**-10, 4)), predictor="svm")
    x, minute = patient.features(), (patient.timeline.times - START) / minutes(1)
    before, onsets = minute <= 15.5 * 60, [300, 600, 900]
    scores = {
        point: reference.svm_point(x[before], minute[before], onsets, *point, members=3, tol=1e-10)
        for point in product((30, 50), (1, 4), (2**-10, 4))
    }
    assert {(t.sop_minutes, t.k, t.c): t.score for t in run.search} == pytest.approx(scores, abs=1e-9)
    sop, k, c = max(scores, key=scores.get)
    assert run.sop_minutes == sop
    assert run.chosen.k == k
    assert run.chosen.c == c
    y = reference.labels(minute, onsets, sop)
    members = [reference.svm_member(x[before & (y >= 0)], y[before & (y >= 0)], k, c, n, tol=1e-10) for n in range(3)]
    complete = ~np.isnan(run.inputs).any(axis=1)
    expected = np.column_stack([member(x[~before][complete]) for member in members])
    assert run.model.margins(run.inputs[complete]) == pytest.approx(expected, abs=1e-4)


def test_the_planted_feature_is_found(table_run):
    assert table_run.model.features[0] == "T7__power_gamma1"
    assert table_run.outcomes.predicted == (True, True)
    assert len(table_run.search) == 4 * 5  # 14 features: k is 3, 5, 7, 10 or all of them.


def test_test_data_changes_nothing_that_was_fitted(tmp_path):
    frame = awkward_frame(0)
    original = train(stored(tmp_path / "a", frame))
    frame.loc[frame["time"] > at(15.5), frame.columns[1:]] *= -50
    changed = train(stored(tmp_path / "b", frame))
    assert changed.model.save(None) == original.model.save(None)
    assert changed.search == original.search
    assert (changed.firing_power != original.firing_power).any()


def test_ties_go_to_the_first_of_the_grid(tmp_path):
    run = train(stored(tmp_path, feature_frame(effect=100)), Settings(sop_grid=(50,), k_grid=(5, 3)))
    assert run.search[0].score == run.search[1].score
    assert len(run.model.features) == 5


def test_a_disconnected_patient_raises_no_alarm(tmp_path):
    frame = feature_frame(effect=-2.5)
    frame.loc[frame["time"] > at(16), frame.columns[1:]] = np.nan
    run = train(stored(tmp_path, frame))
    assert not run.firing_power[run.timeline.times > at(17.5)].any()


def test_constant_features_are_explained(tmp_path):
    with pytest.raises(InputError, match="constant or missing"):
        train(stored(tmp_path, feature_frame()[["time"]].assign(a=1.0)))


def test_a_run_is_the_same_after_saving_and_is_never_overwritten(table_run, tmp_path):
    table_run.save(tmp_path / "run")
    opened = Run.open(tmp_path / "run")
    assert (opened.model.score(opened.inputs) == table_run.model.score(table_run.inputs)).all()
    assert (opened.firing_power == table_run.firing_power).all()
    assert opened.outcomes.alarms == table_run.outcomes.alarms
    for name in ("settings", "search", "training_onsets", "data_checksum", "versions"):
        assert getattr(opened, name) == getattr(table_run, name)
    with pytest.raises(InputError, match="already exists"):
        table_run.save(tmp_path / "run")
