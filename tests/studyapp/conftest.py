import io
import json
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from pipeline.recordings.folders import read_patient
from pipeline.settings import Settings
from studyapp.coding import actions as coding
from studyapp.conjectures import actions as conjectures
from studyapp.core import actions as core
from studyapp.interviews import actions as interviews
from studyapp.interviews import drafting, guides
from studyapp.runs import actions as runs
from studyapp.runs import training

ANSWER = "😀 That looks like muscle to me."


@pytest.fixture(autouse=True)
def home(settings, tmp_path, db):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return settings.HOME


@pytest.fixture
def command():
    """Run a command with --json, and return its document."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
        return json.loads(out.getvalue())

    return run


@pytest.fixture
def work():
    """Do the queued jobs as a worker would."""
    from django_tasks_db.models import DBTaskResult

    def run():
        for queued in DBTaskResult.objects.ready():
            queued.task.call(*queued.args_kwargs["args"])
            queued.set_successful(None)

    return run


def make_world(table_folder, name=lambda plain: plain):
    """A study with one of everything. `name` chooses each piece of text that a user would type."""
    w = SimpleNamespace()
    w.owner, w.teammate, w.outsider = (User.objects.create_user(n, is_staff=True) for n in ("own", "mate", "out"))
    dataset = runs.import_patient(name("planted"), read_patient(table_folder))
    w.patient, w.run = (
        dataset.patient,
        training.train(dataset.patient, "logistic", Settings(sop_grid=(40,), k_grid=(3,))),
    )
    w.study = core.create_study(w.owner, name("Study"))
    core.add_member(w.owner, w.study, "mate")
    steps = [*drafting.draft_steps([w.run]), guides.StepContent(name("Step"), [name("Question")], name("Text"))]
    w.guide = guides.create_guide(w.owner, w.study, name("Guide"), steps)
    w.interview = interviews.start_interview(w.owner, w.guide, name("P1"), name("Neurologist"))
    w.step = w.guide.steps.get(kind="time_plot")
    w.question = w.step.questions.first()
    w.answer = interviews.save_answer(w.owner, w.interview, w.question, name(ANSWER))
    words = name(ANSWER)[2:24]
    w.coding = coding.apply_code(w.owner, w.answer, 2, 24, words, name("artefact"))
    w.quotation, w.code = w.coding.quotation, w.coding.code
    w.theme = coding.create_theme(w.owner, w.study, name("Doubt"), name("Description"))
    coding.group_code(w.owner, w.code, w.theme)
    w.conjecture = conjectures.raise_conjecture(w.owner, w.quotation, name("It is muscle."), w.run)
    return w


@pytest.fixture
def world(table_folder, client):
    made = make_world(table_folder)
    client.force_login(made.owner)
    return made
