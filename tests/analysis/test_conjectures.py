"""The tests of conjectures, on patients and runs whose truth was planted."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analysis.conjectures import Plan
from analysis.conjectures.claims.muscle import families
from analysis.conjectures.finding import Finding, across
from analysis.conjectures.material import Material
from analysis.conjectures.paired import difference
from analysis.conjectures.shifts import dependence
from analysis.score import score_run
from pipeline.errors import InputError
from pipeline.features.catalogue import catalogue
from pipeline.periods import Phase
from pipeline.recordings.folders import read_patient
from pipeline.recordings.outputs import read_outputs
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.training import train
from tests import builders
from tests.planted_runs import run_driven_by

WITHOUT_RETRAINING = ("sleep", "events", "circadian", "drift")


def verdict(test, material, **options):
    return Plan(test, **options).apply(material).judged()["verdict"]


def test_the_seven_families_hold_absolute_powers_only():
    columns = [f"T7__{feature.name}" for feature in catalogue()]
    assert {family.label: family.columns for family in families(columns)} == {
        **{f"{band} power": (f"T7__power_{band}",) for band in ("delta", "theta", "alpha", "beta")},
        "gamma power": tuple(f"T7__power_gamma{n}" for n in (1, 2, 3, 4)),
        "total power": ("T7__total_power",),
        "variance": ("T7__activity",),
    }


def test_a_table_without_absolute_power_says_that_it_is_relative():
    assert [family.label for family in families(["EEG__relative_delta", "EEG__skewness"])] == ["relative delta power"]
    with pytest.raises(InputError, match="no band power"):
        families(["heart_rate", "power_delta_squared"])


def test_only_the_planted_family_predicts_and_two_seizures_settle_nothing(table_patient, table_run):
    material = Material(table_run, table_patient)
    assert verdict("muscle", material) == "inconclusive"
    assert [label for label, run in material.retrains.items() if score_run(run).predicted == 2] == ["gamma power only"]
    for run in material.retrains.values():
        assert run.sop_minutes == table_run.sop_minutes
        assert (run.timeline.times == table_run.timeline.times).all()


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ("broadband", {"muscle": "refuted", "sleep": "refuted"}),
        ("muscle", {"muscle": "supported", "sleep": "refuted"}),
        ("waking", {"muscle": "inconclusive", "sleep": "supported"}),
    ],
)
def test_simulated_truths_get_their_verdicts(truth, expected, tmp_path):
    patient = Simulation(Recipe(Truth(truth), 7, ("F7", "T7", "O1"), seizures=8)).source().store(tmp_path / "p")
    material = Material(train(patient), patient)
    assert {test: verdict(test, material) for test in expected} == expected


@pytest.fixture(scope="module")
def gamma_at_t7(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nine")
    source = builders.table_patient(folder / "in", onsets=tuple(range(9, 82, 9)))
    (source / "patients.csv").write_text("patient,focus,side\nin,temporal,left\n")
    patient = read_patient(source).store(folder / "stored")
    return train(patient, Settings(sop_grid=(40,), k_grid=(3,))), patient


@pytest.mark.parametrize(
    ("test", "options", "expected"),
    [
        ("features", {"only": "Gamma"}, "supported"),
        ("features", {"only": "delta, theta"}, "refuted"),
        ("features", {"without": "gamma"}, "supported"),
        ("features", {"without": "hjorth"}, "refuted"),
        ("channels", {"only": "t3"}, "supported"),
        ("channels", {"without": "focus"}, "supported"),
        ("channels", {"only": "focus"}, "supported"),
        ("channels", {"only": "occipital"}, "refuted"),
        ("channels", {"only": "left"}, "supported"),
        ("settings", {"threshold": 1.0}, "refuted"),
        ("settings", {"model": "xgboost"}, "refuted"),
        ("circadian", {"forecaster": True}, "refuted"),
    ],
)
def test_retrains_find_what_was_planted(gamma_at_t7, test, options, expected):
    assert verdict(test, Material(*gamma_at_t7), **options) == expected


@pytest.mark.parametrize("model", ["logistic", "svm", "xgboost"])
def test_a_retrain_uses_the_predictor_that_made_the_run(table_patient, model, tmp_path):
    run = train(table_patient, Settings(sop_grid=(40,), k_grid=(3,), c_grid=(1,)), predictor=model)
    run.save(tmp_path / "run")
    for original in (run, Run.open(tmp_path / "run")):
        material = Material(original, table_patient)
        verdict("features", material, only="gamma")
        (retrain,) = material.retrains.values()
        assert type(retrain.model) is type(run.model)
        assert retrain.model.members == run.model.members


def test_a_better_threshold_is_supported(gamma_at_t7):
    run, patient = gamma_at_t7
    blind = train(patient, replace(run.settings, threshold=1.0))
    assert verdict("settings", Material(blind, patient), threshold=0.7) == "supported"


@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        ("sleep", {"only": "T7"}, "does not take: only"),
        ("features", {}, "either"),
        ("settings", {"sop": -1}, "must be between"),
        ("features", {"only": "kappa"}, "No feature goes by “kappa”"),
        ("channels", {"only": "right"}, "names none"),
        ("channels", {"without": "left"}, "no feature is left"),
    ],
)
def test_a_test_that_cannot_be_made_says_why(gamma_at_t7, test, options, message):
    with pytest.raises(InputError, match=message):
        verdict(test, Material(*gamma_at_t7), **options)


@pytest.mark.parametrize("test", WITHOUT_RETRAINING)
def test_a_planted_cause_is_found_and_clustered_alarms_without_one_are_not(test):
    assert [verdict(test, Material(run_driven_by(test, seed))) for seed in range(5)] == ["supported"] * 5
    false_positives = sum(verdict(test, Material(run_driven_by(None, seed))) == "supported" for seed in range(200))
    assert stats.binomtest(false_positives, 200, 0.05, "greater").pvalue > 0.025


def test_a_supported_verdict_leads_with_its_effect():
    judgement = Plan("sleep").apply(Material(run_driven_by("sleep", 0))).judged()
    assert judgement.sentence.startswith(f"Firing Power is {judgement.effect:.2f} higher in sleep")


def test_the_shift_test_equals_rolling_one_step_at_a_time():
    run = run_driven_by("events", 0)
    run = replace(
        run, timeline=builders.timeline(10, window=60), firing_power=run.firing_power[:600], alarm=run.alarm[:600]
    )
    assert (run.periods.phase == Phase.INTERICTAL).all()
    exposure = (run.firing_power + np.random.default_rng(0).normal(0, 0.3, 600) > 0.4).astype(float)
    exposure[:30] = np.nan
    slopes = np.array([np.polyfit(np.roll(exposure[30:], shift), run.firing_power[30:], 1)[0] for shift in range(570)])
    result = dependence(run, exposure, 0.01)
    assert result.effect == pytest.approx(slopes[0])
    assert result.p_value == pytest.approx((slopes >= slopes[0] - 1e-12).mean())


def test_the_paired_difference_equals_scipys():
    first, second = np.random.default_rng(0).random((2, 7))
    result = difference(dict(enumerate(first)), dict(enumerate(second)), 0.1)
    assert result.p_above == pytest.approx(stats.ttest_1samp(first - second, 0.1, alternative="greater").pvalue)
    assert result.interval == pytest.approx(list(stats.ttest_1samp(first - second, 0).confidence_interval()))


def test_attempts_and_patients_are_allowed_for():
    supporting = Finding("", 1, p_for=0.02)
    inconclusive = Finding("", 0)
    verdicts = [supporting.judged(attempts)["verdict"] for attempts in (1, 2, 3)]
    assert verdicts == ["supported", "supported", "inconclusive"]
    assert across([supporting] * 3 + [inconclusive] * 17).p_for == pytest.approx(stats.binom.sf(2, 20, 0.05))


def test_changes_of_state_before_real_seizures_are_as_common_as_chance(real_data):
    runs = read_outputs(real_data / "pinto2023", None)
    sentence = across([Plan("sleep").apply(Material(run)) for run in runs.values()]).details[0]
    assert "23 of 40 patients, where chance gives 21.7" in sentence
