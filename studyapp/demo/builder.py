"""This module builds the demo from `fixtures/demo_study.toml`. Whatever exists already is reused."""

import tomllib
from collections.abc import Callable
from importlib import resources
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from analysis.conjectures import Plan
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.settings import Settings
from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.coding.models import Code, Quotation
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import create_study
from studyapp.core.models import Study
from studyapp.interviews import actions as interviews
from studyapp.interviews import conducting
from studyapp.interviews.drafting import RATING
from studyapp.interviews.guides import Item, StepContent, create_guide
from studyapp.interviews.models import Event, Guide
from studyapp.privacy.anonymising import approve
from studyapp.runs.actions import import_patient
from studyapp.runs.models import Run
from studyapp.runs.sharing import share
from studyapp.runs.training import train

Table = dict[str, Any]
"""The fixture, or one of its TOML tables."""

_DEFAULT_EFFECT = 2.0


def build(user: User, say: Callable[[str], None]) -> Study:
    """Return the demo study, and build it first if it does not exist.

    Args:
        user: The owner of the study and its patients.
        say: This is called with a line of progress before each slow stage.
    """
    fixture = tomllib.loads(resources.files("fixtures").joinpath("demo_study.toml").read_text(encoding="utf-8"))
    if study := Study.objects.filter(name=fixture["name"]).first():
        return study

    runs = {}
    for patient in fixture["patients"]:
        say(f"Simulating and training {patient['name']}")
        runs[patient["name"]] = _simulate_and_train(user, patient, fixture["channels"])

    say("Writing the study and testing its conjectures")
    with transaction.atomic():
        study = create_study(user, fixture["name"])
        share(user, study, [run.subject for run in runs.values()])
        steps = [_step_content(step, runs) for step in fixture["steps"]]
        guide = create_guide(user, study, fixture["guide"], steps)
        for script in fixture["interviews"]:
            _hold_interview(user, guide, script)
        _build_theory(user, study, fixture)
        for claim in fixture["conjectures"]:
            _test_conjecture(user, guide, claim, runs[claim["patient"]])
    return study


def _simulate_and_train(user: User, patient: Table, channels: list[str]) -> Run:
    """Import a simulated patient, and return their logistic run with the default settings."""
    effect = patient.get("effect", _DEFAULT_EFFECT)
    recipe = Recipe(Truth(patient["truth"]), patient["seed"], tuple(channels), effect=effect)
    dataset = import_patient(user, patient["name"], Simulation(recipe).source())
    return train(dataset.patient, "logistic", Settings())


def _step_content(step: Table, runs: dict[str, Run]) -> StepContent:
    """Describe one step of the guide. A step that shows an explanation also asks for a rating."""
    questions = [Item(step["question"])]
    if "kind" in step:
        questions.append(RATING)
    run = runs[step["patient"]] if "patient" in step else None
    return StepContent(step["title"], questions, text=step.get("text", ""), run=run, kind=step.get("kind", ""))


def _hold_interview(user: User, guide: Guide, script: Table) -> None:
    """Enter an invented interview's answers, codes and ratings, then finish it and approve it for quoting."""
    interview = interviews.start_interview(
        user, guide, script["pseudonym"], script["group"], invented=True, may_quote=True, may_share=True
    )
    ratings = iter(script["ratings"])
    for step, answer in zip(guide.steps.all(), script["answers"], strict=True):
        open_question, *rating_questions = step.questions.all()
        source = interviews.save_text(user, interview, open_question, answer["text"])
        for code_name, words in answer.get("codes", {}).items():
            start = source.text.index(words)
            coding.apply_code(user, source, start, start + len(words), words, code_name)
        for question in rating_questions:
            option = next(ratings) - 1  # Ratings count from 1, and options from 0.
            interviews.save_response(user, interview, question, [option])
    conducting.record_event(user, interview, Event.Kind.FINISH)
    coding.set_finished(user, interview, finished=True)
    approve(user, interview)  # Invented words name nobody.


def _build_theory(user: User, study: Study, fixture: Table) -> None:
    """Group the codes into themes, and link those. The fixture's links name themes by their positions."""
    themes = []
    for entry in fixture["themes"]:
        theme = codebook.create(user, study, entry["name"], Code.Kind.THEME, description=entry["description"])
        codebook.describe(user, theme, theme.name, lesson=entry["lesson"], core=entry.get("core", False))
        members = Code.objects.of(study).filter(name__in=entry["codes"])
        codebook.move(user, study, list(members), theme)
        themes.append(theme)
    for origin, kind, target in fixture["links"]:
        codebook.link(user, themes[origin], kind, themes[target])


def _test_conjecture(user: User, guide: Guide, entry: Table, run: Run) -> None:
    """Raise a conjecture from its quotation and test it. If the fixture asks, add the result to the guide."""
    quotation = Quotation.objects.of(guide.study).get(text=entry["quotation"])
    conjecture = conjectures.raise_conjecture(
        user, guide.study, entry["claim"], run, quotation=quotation, step=quotation.step
    )
    attempt = conjectures.new_attempt(user, conjecture, Plan(entry["test"]))
    attempt = conjectures.perform(user, attempt)
    if entry.get("follow_up"):
        conjectures.make_step(user, attempt, guide)
