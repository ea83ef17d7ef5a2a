import json
from dataclasses import replace
from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import pytest
import shap as library
import xgboost
from sklearn.inspection import partial_dependence

from explanations.data import to_json
from explanations.drawing.figures import render
from explanations.features import coefficients, head_map, ice, shap, shap_totals
from explanations.kinds import KINDS, Trait
from explanations.methods import moments
from explanations.moments import drivers, lime, patches, waterfall
from pipeline.errors import InputError
from pipeline.recordings.channels import TEN_TWENTY
from pipeline.training import train
from tests.builders import FEATURE_MODELS, QUICK, run_with_alarms, timeline
from tests.reference.stepwise import Wrapped, as_logistic

every_model = pytest.mark.parametrize("model", FEATURE_MODELS)


def inputs_at(run, times):
    return run.inputs[np.searchsorted(run.timeline.times, times)].astype(float)


def true_alarm(run):
    return next(moment for moment in moments.propose(run) if moment.label == "True alarm")


@every_model
def test_the_planted_channel_leads_every_attribution(simulated, model):
    run = simulated.run(model)
    moment = true_alarm(run)
    surrogate = lime.explain(run, moment).surrogate
    for column in (
        shap.explain(run).columns[0],
        coefficients.explain(run).weights[0].column,
        waterfall.explain(run, moment).columns[0],
        next(iter(drivers.explain(run, moment).features)),
        run.model.features[surrogate.weights.argmax()],
    ):
        assert column.startswith("T7__")
    assert next(iter(shap_totals.explain(run).channels)) == "T7"
    assert head_map.explain(run).focus_electrodes == ["T7"]
    assert surrogate.deletion.top > surrogate.deletion.random
    assert surrogate.stability > 0.9


def test_limes_top_patches_are_on_the_planted_channel(simulated):
    run = simulated.run("cnn")
    found = patches.explain(run, true_alarm(run), simulated.patient)
    top = np.argsort(-found.weights, axis=None)[:3] // patches.SLICES
    assert [found.page.traces[row].name for row in top] == ["T7"] * 3
    assert found.surrogate.fit > 0.7
    assert found.surrogate.deletion.top > found.surrogate.deletion.random
    assert b"<svg" in render(found, "svg")


@every_model
def test_shap_values_add_up_to_the_score_that_made_the_calls(simulated, model):
    run = simulated.run(model)
    ours = shap.explain(run)
    total = ours.values.sum(axis=1) + ours.base_value
    assert total == pytest.approx(run.model.score(inputs_at(run, ours.times)), abs=1e-4)
    called = run.votes[np.searchsorted(run.timeline.times, ours.times)].mean(axis=1) > 0.5
    assert ((total > 1e-6) == called).all()
    assert ours.additivity_error < 1e-4


def test_linear_shap_and_lime_equal_the_shap_library(table_run):
    model, ours = table_run.model, shap.explain(table_run)
    explainer = library.LinearExplainer(as_logistic(model), model.statistics.mean[None])
    expected = explainer.shap_values(inputs_at(table_run, ours.times))
    assert ours.values == pytest.approx(expected[:, [model.features.index(name) for name in ours.columns]])
    local = lime.explain(table_run)
    assert local.surrogate.weights == pytest.approx(explainer.shap_values(local.feature_values), abs=1e-3)
    assert local.surrogate.fit == pytest.approx(1)


def test_the_shap_values_of_trees_equal_the_shap_library(simulated):
    run = simulated.run("xgboost")
    model, ours = run.model, shap.explain(run)
    booster = xgboost.Booster(model_file=bytearray(model.trees))
    expected = library.TreeExplainer(booster).shap_values(model.statistics.standardise(inputs_at(run, ours.times)))
    positions = [model.features.index(name) for name in ours.columns]
    assert ours.values == pytest.approx(expected[:, positions], abs=1e-4)


def test_an_ensembles_shap_values_are_near_those_of_the_shap_library(table_patient):
    run = train(table_patient, replace(QUICK, k_grid=(2,)), predictor="svm", columns=table_patient.columns[2:6])
    model, ours = run.model, shap.explain(run)
    # With so few features, KernelExplainer tries every coalition and is exact.
    explainer = library.KernelExplainer(model.score, model.statistics.mean[None])
    exact = explainer.shap_values(inputs_at(run, ours.times[:200]), l1_reg=False, silent=True)
    exact = exact[:, [model.features.index(name) for name in ours.columns]]
    assert np.abs(ours.values[:200] - exact).mean() < 0.02 * np.abs(exact).mean()


def test_an_ensembles_shap_values_are_near_those_of_all_orders(table_patient):
    run = train(table_patient, replace(QUICK, k_grid=(2,)), predictor="svm", columns=table_patient.columns[2:6])
    model, ours = run.model, shap.explain(run)
    x, orders = inputs_at(run, ours.times), list(permutations(range(len(model.features))))
    exact = np.zeros(x.shape)
    for order in orders:
        for step, position in enumerate(order):
            before, after = (
                model.score(np.where(np.isin(range(len(order)), order[:n]), x, model.statistics.mean))
                for n in (step, step + 1)
            )
            exact[:, position] += (after - before) / len(orders)
    exact = exact[:, [model.features.index(name) for name in ours.columns]]
    assert np.abs(ours.values - exact).mean() < 0.02 * np.abs(exact).mean()


@every_model
def test_ice_and_pdp_equal_scikit_learn(simulated, model):
    run = simulated.run(model)
    ours = ice.explain(run, windows=40, curves=40)
    plain = as_logistic(run.model) if model in ("logistic", "svm") else Wrapped(run.model)
    method = "decision_function" if model == "svm" else "predict_proba"
    for feature in ours.features[:3]:
        position = run.model.features.index(feature.column)
        options = {"custom_values": {position: feature.grid}, "kind": "both", "response_method": method}
        expected = partial_dependence(plain, inputs_at(run, ours.times), [position], **options)
        assert feature.individual == pytest.approx(expected["individual"][0], abs=1e-9)
        assert feature.average == pytest.approx(expected["average"][0], abs=1e-9)


@pytest.mark.parametrize(
    ("focus", "electrodes"),
    [
        ("left temporal", "F7 T7 P7"),
        ("R Occipital", "O2"),
        ("T3, F7", "T7 F7"),
        ("parietal", "P3 Pz P4"),
        ("unclear", ""),
    ],
)
def test_a_focus_is_placed_on_the_head(focus, electrodes):
    assert head_map.focus_electrodes(focus) == electrodes.split()


def test_electrodes_are_apart_with_odd_numbers_on_the_left():
    points = np.array([head_map.position(name) for name in TEN_TWENTY])
    assert np.sort(np.linalg.norm(points[:, None] - points, axis=2))[:, 1].min() > 0.25
    assert [x < 0 for x, _ in points] == [name[-1] in "1357" for name in TEN_TWENTY]


@pytest.mark.parametrize(
    "kind", [kind for kind in KINDS.values() if kind.needs in (Trait.TIMELINE, Trait.FEATURES)], ids=lambda k: k.key
)
def test_each_kind_draws_names_as_text_and_writes_its_data(table_run, kind):
    names = tuple(f"$\\broken{{<script>__{n}" for n in range(len(table_run.model.features)))
    model = replace(table_run.model, statistics=replace(table_run.model.statistics, features=names))
    inputs = np.where(np.random.default_rng(0).random(table_run.inputs.shape) < 0.1, np.nan, table_run.inputs)
    explanation = kind.explain(replace(table_run, model=model, inputs=inputs))
    svg = ElementTree.fromstring(render(explanation, "svg", "$x^{ <b>--"))
    assert not [element for element in svg.iter() if element.tag.endswith("script")]
    assert json.loads(to_json(explanation))


def test_a_kind_that_does_not_apply_says_why(simulated, table_run):
    for run, key, reason in (
        (run_with_alarms(timeline(6, [5]), []), "shap", "imported output"),
        (simulated.run("cnn"), "shap", "reads raw EEG"),
        (table_run, "patches", "reads features"),
        (table_run, "eeg", "without raw EEG"),
    ):
        with pytest.raises(InputError, match=reason):
            KINDS[key].explain(run)
