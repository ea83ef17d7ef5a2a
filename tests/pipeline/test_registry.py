"""Every registry's entries lead to code that exists, and the origin of a patient is stored as it always was."""

import json

import pytest

from analysis.conjectures import TESTS
from explanations.kinds import KINDS
from pipeline.errors import InputError
from pipeline.origin import Origin
from pipeline.predictors import PREDICTORS
from pipeline.recordings.layouts import LAYOUTS
from pipeline.registry import Entry, Registry
from pipeline.segments.settings import CLASSIFIERS


@pytest.mark.parametrize(
    ("registry", "function"),
    [(PREDICTORS, "fit"), (KINDS, "explain"), (TESTS, "test"), (LAYOUTS, "read")],
)
def test_each_entry_names_a_module_with_its_function(registry, function):
    for entry in registry.values():
        assert callable(getattr(entry.load(), function)), entry.key


def test_each_classifier_names_a_builder_of_its_own():
    builders = [classifier.fit for classifier in CLASSIFIERS.values()]
    assert all(map(callable, builders))
    assert len(set(builders)) == len(CLASSIFIERS)


def test_a_stored_run_tells_which_predictor_made_it():
    signatures = {(kind.saved_as, kind.searches_c) for kind in PREDICTORS.values()}
    assert len(signatures) == len(PREDICTORS)


def test_an_unknown_key_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no model called “tree”\. Choose from: logistic, svm"):
        PREDICTORS.named("tree")


def test_a_key_cannot_be_registered_twice():
    with pytest.raises(ValueError, match="twice"):
        Registry("thing", Entry("a", "One", "json"), Entry("a", "Another", "json"))


def test_an_origin_is_read_and_written_without_change(simulated, table_patient):
    for patient in (simulated.patient, table_patient):
        stored = json.loads((patient.folder / "patient.json").read_text())["origin"]
        assert json.loads(json.dumps(Origin.from_json(stored).to_json())) == stored
