"""This command tests a conjecture, or registers its test."""

from argparse import ArgumentParser
from dataclasses import asdict, fields
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from analysis.conjectures import TESTS, Plan
from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.conjectures.templatetags.conjectures import effect, evidence
from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import study_named
from studyapp.core.models import Study
from studyapp.runs.cohorts import latest_runs
from studyapp.runs.models import Patient, Run, Seal
from studyapp.runs.sharing import share


class Command(command.Command):
    help = "Test a conjecture about a run, or about every patient with a run of its model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("run", type=int, help="the run's number, as scores prints it")
        add("--test", required=True, type=str.lower, choices=TESTS)
        add("--cohort", action="store_true", help="test every patient with a run of this model")
        add("--study", default="Conjectures", help="where it is kept and counted (Conjectures)")
        add("--claim", default="", help="in your own words")
        add("--register", action="store_true", help="freeze the test and its rule, and do not run it yet")
        add("--open", action="store_true", help="first open what the study has sealed of these patients")
        add("--margin", type=float, help=f"the smallest effect that matters ({Plan.margin})")
        add("--only", metavar="A,B", help="features, channels: retrain with only these")
        add("--without", metavar="A,B", help="features, channels: retrain without these")
        add("--event", metavar="TEXT", help="events: only those whose label contains this")
        add("--forecaster", action="store_true", help="circadian: compare with the circadian forecaster")
        add("--sop", type=float, metavar="MIN", help="settings: another preictal period")
        add("--threshold", type=float, help="settings: another alarm threshold")
        add("--model", type=str.lower, help="settings: another model")

    def handle(self, study: str, cohort: bool, claim: str, **options: Any) -> None:
        from studyapp.runs.actions import numbered_run  # It loads NumPy and pandas.

        plan = _plan_from(options)
        run = numbered_run(options["run"])
        with transaction.atomic():
            user = first_account()
            conjecture = _find_or_raise(user, study_named(user, study), run, cohort, claim, plan)
            if cohort:
                _share_cohort(user, conjecture)
            if options["register"]:
                self._register(user, conjecture, plan)
                return
            if options["open"]:
                _open_seals(user, conjecture)
            attempt = actions.new_attempt(user, conjecture, plan)
        with self.step("Testing") as progress:
            attempt = actions.perform(user, attempt, progress)
        self._report_verdict(attempt, plan)

    def _register(self, user: User, conjecture: Conjecture, plan: Plan) -> None:
        if not conjecture.registered:
            actions.register(user, conjecture, plan)
        document = _describe(conjecture, plan) | {"verdict": None}
        self.report(document, f"{conjecture} is registered. {conjecture.rule_of(plan)}")

    def _report_verdict(self, attempt: Attempt, plan: Plan) -> None:
        """Print the verdict with its evidence, after a table of the patients if a cohort was tested."""
        result = attempt.result
        if result is None:
            raise InputError("The data was sealed while it was being tested.")
        lines = [f"{attempt.status}. {result.sentence}", evidence(result), *result.details]
        if attempt.conjecture.cohort:
            rows = [[outcome.patient, outcome.verdict, effect(outcome)] for outcome in result.patients]
            lines.insert(0, command.as_table(rows))
        document = _describe(attempt.conjecture, plan) | result.to_json()
        self.report(document, "\n".join(filter(None, lines)))


def _plan_from(options: dict[str, Any]) -> Plan:
    """Build the plan from the options that were given. Each has the name of one of its fields."""
    names = [field.name for field in fields(Plan)]
    return Plan(**{name: options[name] for name in names if options[name] is not None})


def _find_or_raise(user: User, study: Study, run: Run, cohort: bool, claim: str, plan: Plan) -> Conjecture:
    """Return the conjecture to test, so that repeating a command does not raise a second one.

    One that is registered with this plan comes first, then an unregistered one with this claim. Without a claim, the
    test's title stands in.
    """
    claim = claim.strip() or plan.entry.title
    candidates = list(Conjecture.objects.of(study).filter(run=run, cohort=cohort))
    for conjecture in candidates:
        if conjecture.registered and conjecture.plan == asdict(plan):
            return conjecture
    for conjecture in candidates:
        if not conjecture.registered and conjecture.claim == claim:
            return conjecture
    return actions.raise_conjecture(user, study, claim, run, cohort)


def _share_cohort(user: User, conjecture: Conjecture) -> None:
    """Add to the study every patient who has a run of this model, since that is a command's cohort."""
    run = conjecture.run
    patients = Patient.objects.filter(simulated=run.subject.simulated)
    cohort_runs = latest_runs(patients).filter(model=run.model)
    share(user, conjecture.study, [cohort_run.subject for cohort_run in cohort_runs])


def _open_seals(user: User, conjecture: Conjecture) -> None:
    """Open what the study has sealed of the conjecture's patient, or of every patient for a cohort."""
    for seal in Seal.objects.of(conjecture.study).filter(opened=None):
        if conjecture.cohort or seal.patient == conjecture.run.patient:
            actions.open_seal(user, conjecture, seal)


def _describe(conjecture: Conjecture, plan: Plan) -> dict[str, Any]:
    """Return the keys of the JSON document that do not depend on a verdict."""
    return {
        "conjecture": conjecture.pk,
        "study": conjecture.study.name,
        "test": plan.test,
        "rule": conjecture.rule_of(plan),
    }
