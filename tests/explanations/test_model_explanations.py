import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression

from explanations import coefficients, counterfactual, ice, moments, shap
from explanations.figures import render, to_json
from explanations.kinds import KINDS
from pipeline.errors import InputError
from tests.builders import at, run_with_alarms, timeline


def as_scikit_learn(model):
    """The same model on unscaled features."""
    plain = LogisticRegression()
    plain.coef_, plain.classes_ = (model.coefficients / model.scale)[None], np.array([0, 1])
    plain.intercept_ = model.intercept - plain.coef_ @ model.mean
    return plain


def inputs_at(run, times):
    return run.inputs[np.searchsorted(run.timeline.times, times)].astype(float)


def test_the_planted_feature_leads_every_explanation(table_run):
    assert coefficients.explain(table_run).weights[0].label == "gamma (30–47 Hz) power at T7"
    assert shap.explain(table_run).columns[0] == ice.explain(table_run).features[0].column == "T7__power_gamma1"
    assert counterfactual.explain(table_run).changes[0].column == "T7__power_gamma1"


def test_shap_values_equal_the_shap_library_and_add_up(table_run):
    import shap as library

    model, ours = table_run.model, shap.explain(table_run)
    x, plain = inputs_at(table_run, ours.times), as_scikit_learn(model)
    expected = library.LinearExplainer(plain, model.mean[None]).shap_values(x)
    assert ours.values == pytest.approx(expected[:, [model.features.index(name) for name in ours.columns]])
    assert ours.values.sum(axis=1) + ours.base_value == pytest.approx(plain.decision_function(x))


def test_ice_and_pdp_equal_scikit_learn(table_run):
    ours = ice.explain(table_run, windows=80, curves=80)
    x, plain = inputs_at(table_run, ours.times), as_scikit_learn(table_run.model)
    for feature in ours.features:
        position = table_run.model.features.index(feature.column)
        expected = partial_dependence(plain, x, [position], custom_values={position: feature.grid}, kind="both")
        assert feature.individual == pytest.approx(expected["individual"][0])
        assert feature.average == pytest.approx(expected["average"][0])


def test_each_counterfactual_flips_the_window_and_a_smaller_change_does_not(table_run):
    model, plain, calls = table_run.model, as_scikit_learn(table_run.model), set()
    for time in table_run.timeline.times[::37]:
        found, (window,) = counterfactual.explain(table_run, time), inputs_at(table_run, [time])
        for change in found.changes:
            position = model.features.index(change.column)
            tries = np.tile(window, (3, 1))
            tries[:, position] += np.array([0, 0.99, 1]) * (change.needed - change.actual)
            preictal = found.called == "preictal"
            assert plain.predict(tries).tolist() == [preictal, preictal, not preictal]
            assert model.lowest[position] <= change.needed <= model.highest[position]
            calls.add(found.called)
    assert calls == {"preictal", "interictal"}


def test_a_moment_in_a_gap_or_without_features_is_explained(table_run):
    with pytest.raises(InputError, match="Nothing was recorded at 2020-03-29 13:15:00"):
        counterfactual.explain(table_run, at(17.25))
    dead = counterfactual.explain(replace(table_run, inputs=table_run.inputs * np.nan), at(20))
    assert (dead.called, dead.changes) == ("missing", [])


def test_moments_are_false_alarms_then_missed_seizures_then_true_alarms():
    proposed = moments.propose(run_with_alarms(timeline(12, [5, 11]), [1, 4.5]))
    assert [moment.label for moment in proposed] == ["False alarm", "Missed seizure", "True alarm"]


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_each_kind_draws_names_as_text_and_writes_its_data(table_run, kind):
    names = tuple(f"$\\broken{{<script>__{n}" for n in range(len(table_run.model.features)))
    explanation = kind.explain(replace(table_run, model=replace(table_run.model, features=names)))
    svg = ElementTree.fromstring(render(explanation, "svg", "$x^{ <b>--"))
    assert not [element for element in svg.iter() if element.tag.endswith("script")]
    assert json.loads(to_json(explanation))


def test_imported_output_has_no_model_to_explain():
    with pytest.raises(InputError, match="imported output"):
        shap.explain(run_with_alarms(timeline(6, [5]), []))
