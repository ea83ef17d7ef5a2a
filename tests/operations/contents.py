"""Filling a real data folder, and reading all of it back. These run inside `ictalens shell`."""

import hashlib
import json
import re

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from studyapp.coding import actions as coding
from studyapp.conjectures.models import Conjecture
from studyapp.core import actions as core
from studyapp.core.backups.saving import stored_files
from studyapp.core.models import GeneratedPassword, Membership
from studyapp.interviews.models import Interview, Participant, Source, Step
from studyapp.runs.models import Run
from studyapp.transcripts.models import Recording
from tests.builders import feature_frame, table_patient
from tests.studyapp.privacy import steps
from tests.world import make_world


def fill():
    world = make_world(table_patient(settings.HOME.parent / "input", feature_frame(window=120).round(1)))
    # The last coding is removed, so that undoing that needs its ID to be free.
    coding.remove_coding(world.owner, coding.apply_code(world.owner, world.answer, 0, 1, "😀", "smile"))


def everything():
    """Every row, and every stored file but those that name where an upload lies."""
    skipped = ("sessions", "contenttypes")
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label not in skipped]
    found = {model._meta.label: list(model._base_manager.order_by("pk").values_list()) for model in models}
    found["key"] = str(settings.SECRET_KEY)
    for path in stored_files():
        if path.name != "patient.json":
            found[path.relative_to(settings.HOME).as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    print(
        json.dumps(
            found, default=lambda value: bytes(value).hex() if isinstance(value, memoryview | bytes) else str(value)
        )
    )


def carry_on():
    """A new coding, and then undoing the removal that came before the backup."""
    owner, mate = (User.objects.get(username=name) for name in ("own", "mate"))
    source = Source.unscoped.get(kind="answer")
    coding.apply_code(mate, source, 2, 6, "That", "later")
    core.undo(owner, source.study)
    print(json.dumps(sorted(source.quotations.values_list("codings__code__name", flat=True))))


def opened():
    """What a user would find, worked out again from the stored files where it can be."""
    from analysis.classification import score_segments
    from analysis.score import score_run

    client = _as_owner()
    source = Source.unscoped.get(kind="answer")
    runs = {}
    for run in Run.objects.filter(parent=None):
        assert client.get(run.get_absolute_url()).status_code == 200
        if run.segments:
            assert client.get(f"{run.get_absolute_url()}segment_lime.json").status_code == 200
            runs[f"segments {run.model}"] = round(score_segments(run.open())["accuracy"], 3)
            continue
        result = run.open()
        if result.model:
            patient = run.dataset.open()
            votes = result.model.votes(patient, patient.rows_of(result.timeline), lambda share: None)
            assert (votes == result.votes).mean() > 0.99, run
        runs[f"{run.patient} {run.model}"] = score_run(result).predicted
    for step in Step.unscoped.all():
        assert step.shows == ("explanation" if step.run_id else "picture" if step.picture_id else "text")
    report = client.get(f"{source.study.get_absolute_url()}report.html")
    found = {
        "runs": runs,
        "quotations": [q.text for q in source.quotations.all() if q.is_sound()],
        "verdicts": [conjecture.status for conjecture in Conjecture.unscoped.order_by("pk")],
        "audio": [recording.path.stat().st_size for recording in Recording.unscoped.all()],
        "report": report.status_code,
    }
    print(json.dumps(found))


def _as_owner():
    client = Client(headers={"Host": "localhost"})
    GeneratedPassword.objects.all().delete()
    client.force_login(Membership.objects.filter(role="owner").first().user)
    return client


def _print_backups_named_on(page):
    print(json.dumps(re.findall(r"backups/(before-[\w-]+\.zip)", page.text)))


def approve_with_nothing_ticked():
    client = _as_owner()
    interview = Interview.unscoped.get()
    _print_backups_named_on(steps.before_and_after(client, interview))
    steps.anonymise(client, interview)


def withdraw_the_participant():
    client = _as_owner()
    participant = Participant.unscoped.get()
    _print_backups_named_on(client.get(steps.address_of("withdraw", participant)))
    steps.withdraw(client, participant)
