from argparse import ArgumentParser
from dataclasses import asdict, fields
from typing import Any

from django.db import transaction

from analysis.conjectures import TESTS, Plan
from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.conjectures.models import Conjecture
from studyapp.conjectures.templatetags.conjectures import effect, evidence
from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import study_named
from studyapp.runs.cohorts import latest_runs
from studyapp.runs.models import Patient, Seal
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
        from studyapp.runs.actions import numbered_run

        plan = Plan(**{f.name: options[f.name] for f in fields(Plan) if options[f.name] is not None})
        run = numbered_run(options["run"])
        with transaction.atomic():
            user = first_account()
            own, claim = study_named(user, study), claim.strip() or plan.entry.title
            alike = [
                c for c in Conjecture.objects.of(own).filter(run=run, cohort=cohort) if c.plan in ({}, asdict(plan))
            ]
            found = [c for c in alike if c.registered] or [c for c in alike if c.claim == claim]
            conjecture = found[0] if found else actions.raise_conjecture(user, own, claim, run, cohort)
            if cohort:  # A command's cohort is every patient here, so they join the study.
                alike_runs = latest_runs(Patient.objects.filter(simulated=run.subject.simulated)).filter(
                    model=run.model
                )
                share(user, own, [each.subject for each in alike_runs])
            document = {
                "conjecture": conjecture.pk,
                "study": own.name,
                "test": plan.test,
                "rule": conjecture.rule_of(plan),
            }
            if options["register"]:
                if not conjecture.registered:
                    actions.register(user, conjecture, plan)
                return self.report(
                    document | {"verdict": None}, f"{conjecture} is registered. {conjecture.rule_of(plan)}"
                )
            for seal in Seal.objects.of(own).filter(opened=None) if options["open"] else ():
                if cohort or seal.patient == run.patient:
                    actions.open_seal(user, conjecture, seal)
            attempt = actions.new_attempt(user, conjecture, plan)
        with self.step("Testing") as progress:
            attempt = actions.perform(user, attempt, progress)
        result = attempt.result
        if result is None:
            raise InputError("The data was sealed while it was being tested.")
        rows = [[row.patient, row.verdict, effect(row)] for row in result.patients]
        lines = [f"{attempt.status}. {result.sentence}", evidence(result), *result.details]
        return self.report(
            document | result.to_json(), "\n".join(filter(None, [command.as_table(rows) * cohort, *lines]))
        )
