"""`import ictalens`, used as a researcher would in a notebook."""

import base64
import gc
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache

import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import ictalens
from analysis.conjectures import TESTS
from analysis.notebook.tables import tables_of
from analysis.score import score_run
from explanations.kinds import KINDS, Trait
from pipeline.recordings.folders import read_patient
from tests import builders

QUICK = {"sop_grid": 40, "k_grid": 7, "epochs": 1}
OPTIONS_OF_TESTS = {"channels": {"only": ["T7"]}, "features": {"without": "power_gamma1"}, "settings": {"sop": 30}}
MARKUP = "<script>alert(1)</script>$x^$"


@pytest.fixture(scope="module")
def patient(table_folder):
    return ictalens.read_patient(str(table_folder))


@pytest.fixture(scope="module")
def run(patient):
    return ictalens.train(patient, **QUICK)


@pytest.fixture(scope="module")
def classifier():
    return ictalens.train(ictalens.Segments("rhythms", builders.rhythms()), "xgboost", folds=3)


@pytest.fixture(scope="module")
def run_on_eeg():
    """Each model's run on a small simulated patient, trained on first use."""
    simulated = ictalens.simulate(seed=77, channels=["T7", "O1"], planted="T7", seizures=4, hours_apart=5, rate=64)
    return cache(lambda model: ictalens.train(simulated, model, **QUICK))


def assert_is_a_result(result):
    assert len(repr(result)) < 250
    assert "\n" not in repr(result)
    bundle = result._repr_mimebundle_(include=None, exclude=None)
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert "<img" in bundle["text/html"]
    assert isinstance(result.to_frame(), pd.DataFrame)


def test_the_import_is_lazy_and_the_steps_need_no_django(table_folder):
    script = f"""
import sys
sys.modules["django"] = None
import ictalens
assert "train" in dir(ictalens)
assert "numpy" not in sys.modules
run = ictalens.train(ictalens.read_patient({str(table_folder)!r}), sop_grid=40, k_grid=3)
for result in (ictalens.score(run), ictalens.explain(run, "shap"), ictalens.test(run, "drift")):
    result._repr_html_()
"""
    subprocess.run([sys.executable, "-c", script], cwd=builders.ROOT, check=True)


def test_every_export_exists_and_is_documented():
    lazily_exported = [name for names in ictalens._NAMES_BY_MODULE.values() for name in names]
    assert sorted(lazily_exported) == sorted(ictalens.__all__)
    for name in ictalens.__all__:
        assert getattr(ictalens, name).__doc__, name
    with pytest.raises(AttributeError, match="read_patient"):
        ictalens.read_patients  # noqa: B018


def test_data_runs_and_scores_are_results(patient, run, classifier):
    cohort = ictalens.Cohort({"one": run, 2: run})
    runs = [run, classifier, cohort]
    for result in [patient, ictalens.cut_phases(patient), *runs, *map(ictalens.score, runs)]:
        assert_is_a_result(result)
        assert not result.to_frame().empty
    assert cohort[2] is run


def test_the_tables_hold_what_went_in_and_what_came_out(patient, run, classifier):
    features = builders.feature_frame()
    assert np.allclose(patient.to_frame("T7__power_beta")["T7__power_beta"], features["T7__power_beta"])
    windows = run.to_frame()
    alarms_by_phase = windows["phase"][windows["alarm"]].value_counts()
    assert alarms_by_phase["preictal"] == 2
    assert alarms_by_phase["interictal"] == ictalens.score(run).false_alarms
    assert ictalens.score(run).data == score_run(run.data)
    assert ictalens.score(run).to_frame().loc[0, "sensitivity"] == 1
    calls = classifier.to_frame()
    assert (calls["label"] == calls["called"]).mean() == ictalens.score(classifier).accuracy


@pytest.mark.parametrize("key", KINDS)
def test_every_kind_of_explanation_is_a_result(key, request):
    kind = KINDS[key]
    if kind.of_segments:
        explained = request.getfixturevalue("classifier")
    else:
        explained = request.getfixturevalue("run_on_eeg")("cnn" if kind.needs is Trait.NETWORK else "logistic")
    assert key in explained.explanations().index
    at = explained.places()["at"][0] if kind.takes_place else None
    explanation = ictalens.explain(explained, key, at)
    assert_is_a_result(explanation)
    assert not explanation.to_frame().empty


def test_tables_of_explanations_are_labelled(run, classifier):
    shap = ictalens.explain(run, "shap").to_frame()
    assert shap.abs().mean().idxmax() == "T7__power_gamma1"
    assert shap.index.isin(run.to_frame().index).all()
    calls = classifier.to_frame()
    confusion = ictalens.explain(classifier, "segment_confusion").to_frame()
    for (label, called), count in calls.value_counts(["label", "called"]).items():
        assert confusion.loc[label, called] == count
    correlation = ictalens.explain(classifier, "segment_correlation").to_frame()
    assert list(correlation.index) == list(correlation.columns)
    assert set(ictalens.explain(classifier, "segment_pca").to_frame().index) == set(calls["label"])


def test_a_new_kind_of_single_values_has_a_table():
    @dataclass
    class Latency:
        minutes: float

    assert tables_of(Latency(3.5))["values"].to_dict("records") == [{"minutes": 3.5}]


def test_a_moment_can_be_named_by_its_label_or_its_time(run):
    true_alarm = run.places().query("label == 'True alarm'").iloc[0]
    names = ["true alarm", true_alarm["at"], true_alarm["end"], true_alarm["end"].to_datetime64()]
    assert len({ictalens.explain(run, "drivers", at).data.when for at in names}) == 1


@pytest.mark.parametrize("key", TESTS)
def test_every_test_of_a_conjecture_gives_a_verdict(key, run):
    result = ictalens.test(run, key, **OPTIONS_OF_TESTS.get(key, {}))
    assert_is_a_result(result)
    assert result.verdict in ("supported", "refuted", "inconclusive")
    assert result.to_frame().loc[0, "verdict"] == result.verdict
    for retrain in result.retrains.values():
        assert retrain.data.predictor == "logistic"


def test_attempts_multiply_the_p_values(classifier):
    first = ictalens.test(classifier, "features", without="delta")
    third = ictalens.test(classifier, "features", without="delta", attempts=3)
    assert_is_a_result(third)
    assert third.data.p_against == pytest.approx(min(3 * first.data.p_against, 1))
    assert list(third.retrains) == ["3 folds, without delta"]


def test_an_estimator_is_retrained_as_itself(patient):
    own = ictalens.train(patient, LogisticRegression(), **QUICK)
    (retrain, *_) = ictalens.test(own, "channels", only="T7").retrains.values()
    assert isinstance(retrain.data.model.estimator, LogisticRegression)


def test_a_cohort_says_to_whom_a_test_does_not_apply(run, tmp_path):
    imported = ictalens.read_output(str(builders.output_patient(tmp_path / "P01")), sop_minutes=30)
    result = ictalens.test(ictalens.Cohort({"trained": run, "imported": imported}), "channels", only="T7")
    assert_is_a_result(result)
    assert "no model to retrain" in result.to_frame().loc["imported", "sentence"]
    assert result.patients["trained"].retrains


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda run: ictalens.train(run.patient, "forest"), "logistic, svm"),
        (lambda run: ictalens.train(run.patient, sop=30), "sop_grid, k_grid"),
        (lambda run: ictalens.train(run.patient, LogisticRegression), "not its class"),
        (lambda run: ictalens.train(ictalens.cut_phases(run.patient), "logistic"), "best, epilepsynet"),
        (lambda run: ictalens.train("P07"), "takes a patient or segments"),
        (lambda run: ictalens.score(run.patient), "a run from train"),
        (lambda run: ictalens.explain(run, "shapp"), "choose from: summary, time_plot"),
        (lambda run: ictalens.explain(run, "eeg"), "without raw EEG.*choose from"),
        (lambda run: ictalens.explain(run, "shap", at="true alarm"), "takes no `at`"),
        (lambda run: ictalens.explain(run, "lime", at="dawn"), "choose from: .*true alarm"),
        (lambda run: ictalens.explain(run, "shap").to_frame("weights"), "Choose from: values"),
        (lambda run: ictalens.test(run, "emg"), "channels, circadian"),
        (lambda run: ictalens.test(run, "channels", keep="T7"), "margin, only, without"),
        (lambda run: ictalens.test(run, "drift", attempts=0), "number of attempts"),
        (lambda run: ictalens.simulate("noise"), "broadband, muscle"),
        (lambda run: ictalens.read_patient("no such folder"), "no such folder"),
        (lambda run: ictalens.open_patient("no such folder"), "no stored patient"),
        (lambda run: ictalens.open_run("no such folder"), "no saved run"),
        (lambda run: ictalens.Cohort([run]), "takes a dict"),
        (lambda run: run.patient.to_frame("gamma"), "T7__power_delta"),
        (lambda run: run.save_figure("plot.jpg"), "svg, png, pdf"),
    ],
)
def test_a_mistake_says_what_would_be_right(mistake, message, run):
    with pytest.raises(ictalens.InputError, match=message):
        mistake(run)


def test_names_stay_text(tmp_path):
    table = pd.DataFrame({"label": [MARKUP, "other"] * 20, "power": np.arange(40.0), "entropy": np.arange(40) % 2})
    table.to_csv(tmp_path / "segments.csv", index=False)
    segments = ictalens.read_segments(tmp_path / "segments.csv")
    segments.name = f'"{MARKUP}'
    for result in (segments, ictalens.train(segments, "knn", folds=2, selection="none", explain=False)):
        assert "<script" not in result._repr_html_()
        assert 'alt="' in result._repr_html_()
        assert "&quot;&lt;script&gt;" in result._repr_html_()


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("new/a.pdf", b"%PDF")])
def test_a_figure_is_saved_in_the_format_of_its_name(name, start, run, tmp_path):
    ictalens.score(run).save_figure(str(tmp_path / name))
    assert (tmp_path / name).read_bytes().startswith(start)


def test_temporary_features_last_as_long_as_a_run_needs_them(table_folder):
    run = ictalens.train(ictalens.read_patient(table_folder / "features.parquet"), **QUICK)
    folder = run.patient.data.folder
    gc.collect()
    assert ictalens.test(run, "channels", only="T7").retrains
    del run
    gc.collect()
    assert not folder.parent.exists()


def test_a_kept_patient_is_found_again_and_never_replaced(table_folder, tmp_path, monkeypatch):
    first = ictalens.read_patient(table_folder, folder=str(tmp_path / "kept"))
    monkeypatch.setattr(type(read_patient(table_folder)), "store", None)
    moved = shutil.copytree(table_folder, tmp_path / "moved")
    assert ictalens.read_patient(moved, folder=tmp_path / "kept").data.checksum == first.data.checksum
    with pytest.raises(ictalens.InputError, match="holds other data"):
        ictalens.read_patient(moved, seizures=[builders.at(5)], folder=tmp_path / "kept")


def test_a_saved_run_opens_with_its_own_patient_only(patient, table_folder, tmp_path):
    run = ictalens.train(patient, sop_grid=np.array([30, 40]), k_grid=np.int64(3))
    run.save(str(tmp_path / "run"))
    assert ictalens.open_run(tmp_path / "run", patient).to_frame().equals(run.to_frame())
    assert not ictalens.explain(ictalens.open_run(tmp_path / "run"), "shap").to_frame().empty
    with pytest.raises(ictalens.InputError, match="was not trained on"):
        ictalens.open_run(tmp_path / "run", ictalens.read_patient(table_folder, seizures=[builders.at(5)]))


def test_one_edf_file_and_its_mne_raw_give_the_same_features(tmp_path):
    path = builders.write_edf(tmp_path / "night.edf", {"C3": builders.noise(60), "C4": builders.noise(60, seed=1)})
    onsets = ["2020-03-28 20:00:30"]
    from_file = ictalens.read_patient(str(path), seizures=onsets, channels="C3", window_seconds=10)
    from_raw = ictalens.read_raw(mne.io.read_raw_edf(path, verbose="error").pick(["C3"]), onsets, window_seconds=10)
    assert_is_a_result(from_file)
    assert "1 seizure" in repr(from_file)
    assert from_file.data.channels == ["C3"]
    pd.testing.assert_frame_equal(from_file.to_frame(), from_raw.to_frame(), rtol=1e-3, atol=1e-4)


def test_real_patients_and_output(real_data):
    run = ictalens.train(ictalens.read_patient(str(real_data / "features_53402" / "features.csv.gz")))
    assert ictalens.score(run).test_seizures == 2
    cohort = ictalens.read_cohort(str(real_data / "pinto2023"))
    assert repr(cohort) == "<Cohort: 40 patients, with 104 test seizures in 1,384 h>"
    assert ictalens.read_output(real_data / "pinto2023" / "8902").to_frame().equals(cohort[8902].to_frame())
    with pytest.raises(ictalens.InputError, match="use read_cohort"):
        ictalens.read_output(real_data / "pinto2023")
