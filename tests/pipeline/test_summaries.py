"""What a notebook shows for a patient, a run or a model is one short line."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pipeline.predictors.cnn import NetworkModel
from pipeline.recordings.folders import read_patient
from pipeline.segments.run import cross_validate
from pipeline.segments.settings import SegmentSettings
from pipeline.training import train
from tests.builders import QUICK, predictor, rhythms, run_with_alarms, timeline


def test_a_timeline_and_a_run_give_their_size():
    recorded = timeline(10, onsets=[5])
    assert repr(recorded) == "<Timeline: 10.0 h, 7,200 windows of 5 s, 1 seizure>"
    assert repr(recorded.history) == "<History: 1 seizure, 0 vigilance spans, 0 events>"
    run = run_with_alarms(recorded, [1, 4.5])
    assert repr(run) == "<Run: no stored model, SOP 30 min, 10.0 h tested, 1 test seizure, 2 alarms>"


def test_a_patient_gives_its_size_before_and_after_it_is_stored(table_folder, table_patient):
    size = f"27.5 h, {len(table_patient.columns)} features, 5 seizures"
    assert repr(read_patient(table_folder)) == f"<Source: patient folder, {size}>"
    assert repr(table_patient) == f"<Patient: {table_patient.folder.name}, {size}>"
    simulated = replace(table_patient, origin=replace(table_patient.origin, simulated=True))
    assert repr(simulated).endswith(", simulated>")


@pytest.mark.parametrize("model", ["logistic", "svm", "xgboost", "own"])
def test_a_trained_run_and_its_model_fit_on_one_line(table_patient, model):
    run = train(table_patient, QUICK, predictor=predictor(model))
    assert model in repr(run)
    assert len(repr(run)) < 100
    assert repr(run.model).startswith(f"<{type(run.model).__name__}: {len(run.model.features)} features")
    assert len(repr(run.model)) < 100


def test_showing_a_network_does_not_load_it():
    model = NetworkModel(("T7", "O1"), 256, np.ones(2), Path("absent"))
    assert repr(model) == "<NetworkModel: 2 channels at 256 Hz>"
    assert "networks" not in vars(model)


def test_segments_and_their_run_give_their_size():
    segments = rhythms(120)
    assert repr(segments) == f"<Segments: {segments.layout}, 120 segments, 2 classes, {len(segments.columns)} features>"
    run = cross_validate(segments, SegmentSettings("knn", selection="none"))
    assert repr(run) == "<SegmentRun: knn, grouped split, 120 segments tested, 2 classes>"
