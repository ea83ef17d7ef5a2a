"""The kinds of run and of step, each behind its one interface."""

import uuid

import pytest
from django.db import IntegrityError, transaction
from django.urls import reverse

from studyapp.interviews import guides
from studyapp.interviews.steps import STEP_KINDS, StepKind
from studyapp.interviews.steps.display import Display
from studyapp.runs.kinds import RUN_KINDS
from studyapp.runs.models import Run
from studyapp.runs.sealing import seal
from tests.builders import output_patient


@pytest.fixture
def runs(world, admins_world, command, tmp_path):
    """One run of each kind, by the kind's key."""
    imported = command("import_output", output_patient(tmp_path / "theirs"), "--sop", 30)["runs"][0]
    classified = command("classify", "planted", "--model", "xgboost", "--holdout")
    return {
        "trained": world.run,
        "imported": Run.objects.get(pk=imported["run"]),
        "classifier": Run.objects.get(pk=classified["run"]),
    }


def test_every_kind_of_run_answers_the_whole_interface(runs, client):
    assert list(runs) == list(RUN_KINDS)
    for key, run in runs.items():
        kind = run.kind
        assert type(kind).__name__ == RUN_KINDS[key].class_name
        assert run in Run.objects.filter(RUN_KINDS[key].condition)
        assert run.score.to_json() == run.whole_score
        assert kind.place("") in kind.places()
        assert len(kind.score_row()) == len(kind.score_headings)
        assert kind.explain(next(kind.scenes()).explanation)
        assert kind.method()
        assert client.get(run.get_absolute_url()).status_code == 200


def test_a_classifier_has_no_pages_of_a_timeline(runs, client):
    for page in ("time_plot", "moment", "moment_edf", "run_eeg", "run_eeg_page"):
        assert client.get(reverse(page, args=[runs["classifier"].pk])).status_code == 400


def test_the_database_refuses_a_run_of_no_kind_or_of_two(runs):
    patient, dataset, segments = runs["trained"].patient, runs["trained"].dataset, runs["classifier"].segments
    for links in ({}, {"dataset": dataset}, {"patient": patient, "segments": segments}):
        with pytest.raises(IntegrityError), transaction.atomic():
            Run.objects.create(key=uuid.uuid4(), model="logistic", whole_score={}, **links)


def test_a_sealed_run_has_no_score(world):
    seal(world.owner, world.study, world.patient)
    assert Run.objects.get(pk=world.run.pk).score is None


def test_a_step_takes_the_kind_that_its_content_implies(world):
    contents = [
        guides.StepContent("Words", []),
        guides.StepContent("Photo", [], picture_id=world.picture.pk),
        guides.StepContent("Plot", [], run=world.run, kind="time_plot"),
    ]
    steps = list(guides.create_guide(world.owner, world.study, "Kinds", contents).steps.all())
    assert [step.shows for step in steps] == ["text", "picture", "explanation"]
    assert guides.edit_step(world.owner, steps[2], contents[0]).shows == "text"


class Pause(Display):
    @property
    def title(self):
        return "Pause"


def test_a_new_kind_of_step_is_one_class_and_one_entry(world, client, monkeypatch):
    monkeypatch.setitem(STEP_KINDS._entries, "pause", StepKind("pause", "Pause", __name__, class_name="Pause"))
    guide = guides.create_guide(world.owner, world.study, "With a pause", [])
    editor = reverse("add_step", args=[world.study.pk, guide.pk])
    assert 'value="pause"' in client.get(editor).text
    client.post(editor, {"title": "Rest", "shows": "pause", "form-TOTAL_FORMS": 0, "form-INITIAL_FORMS": 0})
    assert guides.next_version(world.owner, guide).steps.get().explanation == "Pause"
