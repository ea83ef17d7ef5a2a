"""Building the demo from its fixture. Whatever exists already is reused."""

import tomllib
from collections.abc import Callable
from importlib import resources
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from analysis.conjectures import Plan
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.settings import Settings
from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.coding.models import Code, Quotation
from studyapp.conjectures import actions as conjectures
from studyapp.conjectures.models import Conjecture
from studyapp.core.actions import create_study
from studyapp.core.models import Study
from studyapp.interviews import actions as interviews
from studyapp.interviews import conducting
from studyapp.interviews.drafting import RATING
from studyapp.interviews.guides import Item, StepContent, create_guide
from studyapp.interviews.models import Event, Guide
from studyapp.privacy.anonymising import approve
from studyapp.runs.models import Run
from studyapp.runs.sharing import share

Fixture = dict[str, Any]


def build(user: User, say: Callable[[str], None]) -> Study:
    fixture = tomllib.loads(resources.files("fixtures").joinpath("demo_study.toml").read_text(encoding="utf-8"))
    if study := Study.objects.filter(name=fixture["name"]).first():
        return study
    runs = {patient["name"]: _run(user, patient, fixture["channels"], say) for patient in fixture["patients"]}
    say("Writing the study and testing its conjectures")
    with transaction.atomic():
        study = create_study(user, fixture["name"])
        share(user, study, [run.subject for run in runs.values()])
        steps = [
            StepContent(
                s["title"],
                [Item(s["question"]), *[RATING] * ("kind" in s)],
                s.get("text", ""),
                runs.get(s.get("patient")),
                s.get("kind", ""),
            )
            for s in fixture["steps"]
        ]
        guide = create_guide(user, study, fixture["guide"], steps)
        for interview in fixture["interviews"]:
            _hold(user, guide, interview)
        _build_theory(user, study, fixture)
        for entry in fixture["conjectures"]:
            attempt = conjectures.new_attempt(user, _raise(user, study, entry, runs), Plan(entry["test"]))
            attempt = conjectures.perform(user, attempt)
            if entry.get("follow_up"):
                conjectures.make_step(user, attempt, guide)
    return study


def _run(user: User, patient: Fixture, channels: list[str], say: Callable[[str], None]) -> Run:
    from pipeline.recordings.simulator.simulation import Simulation
    from studyapp.runs import actions, training

    say(f"Simulating and training {patient['name']}")
    recipe = Recipe(Truth(patient["truth"]), patient["seed"], tuple(channels), effect=patient.get("effect", 2.0))
    dataset = actions.import_patient(user, patient["name"], Simulation(recipe).source())
    return training.train(dataset.patient, "logistic", Settings())


def _hold(user: User, guide: Guide, script: Fixture) -> None:
    consents = {"may_quote": True, "may_share": True}
    interview = interviews.start_interview(user, guide, script["pseudonym"], script["group"], True, **consents)
    for step, given in zip(guide.steps.all(), script["answers"], strict=True):
        question, *rating = step.questions.all()
        answer = interviews.save_text(user, interview, question, given["text"])
        for code, words in given.get("codes", {}).items():
            start = answer.text.index(words)
            coding.apply_code(user, answer, start, start + len(words), words, code)
        for item in rating:
            interviews.save_response(user, interview, item, [script["ratings"].pop(0) - 1])
    conducting.record_event(user, interview, Event.Kind.FINISH)
    coding.set_finished(user, interview, True)
    approve(user, interview)  # Invented words name nobody.


def _build_theory(user: User, study: Study, fixture: Fixture) -> None:
    themes = []
    for entry in fixture["themes"]:
        theme = codebook.create(user, study, entry["name"], "theme", description=entry["description"])
        themes.append(codebook.describe(user, theme, theme.name, lesson=entry["lesson"], core=entry.get("core", False)))
        codebook.move(user, study, list(Code.objects.of(study).filter(name__in=entry["codes"])), theme)
    for origin, kind, target in fixture["links"]:
        codebook.link(user, themes[origin], kind, themes[target])


def _raise(user: User, study: Study, entry: Fixture, runs: dict[str, Run]) -> Conjecture:
    quotation = Quotation.objects.of(study).get(text=entry["quotation"])
    return conjectures.raise_conjecture(
        user, study, entry["claim"], runs[entry["patient"]], quotation=quotation, step=quotation.step
    )
