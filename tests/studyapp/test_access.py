"""Every URL, as each kind of visitor."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from analysis.conjectures import Plan
from studyapp.coding import actions as coding
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import create_study, set_role
from studyapp.core.models import Change
from studyapp.interviews.models import Source
from studyapp.interviews.people import save_identity
from studyapp.runs.models import Patient
from studyapp.runs.sealing import seal
from studyapp.runs.tasks import start_training
from tests.studyapp.conftest import ANSWER, make_world

PUBLIC = {"/login/", "/favicon.ico"}
CLOSED_TO = {"owner": set(), "interviewer": {"exchange", "export", "export_report"}}
CLOSED_TO["coder"] = CLOSED_TO["interviewer"] | {
    *("participant", "add_participant", "draft_guide", "add_step", "edit_step"),
    *("add_transcript", "add_own_transcript", "anonymise"),
}
CLOSED_TO["viewer"] = CLOSED_TO["coder"] | {"recording", "raise_conjecture"}


def routes(patterns=None, names=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*names, *pattern.pattern.converters)
        if not isinstance(pattern, URLResolver):
            yield pattern.name, own
        elif pattern.app_name != "admin":
            yield from routes(pattern.url_patterns, own)


def urls(world, **replaced):
    """Each URL with the names of its arguments. A new kind of argument fails until it is known here."""
    done = (
        conjectures.perform(world.owner, conjectures.new_attempt(world.owner, world.conjecture, Plan("drift")))
        if world.run.score
        else None
    )
    waiting = conjectures.raise_conjecture(world.owner, world.study, "All of them.", world.run, cohort=True)
    attempt = conjectures.new_attempt(world.owner, waiting, Plan("sleep"), queued=True)
    rows = vars(world) | {"member": world.teammate, "job": attempt.job, "attempt": done or attempt}
    other = Patient.objects.get_or_create(name=f"{world.patient.name} 2")[0]
    rows |= {"seal": seal(world.owner, world.study, other), "training": start_training([world.patient], "svm")}
    values = {f"{name}_id": row.pk for name, row in rows.items()} | {"number": 0, "token": world.interview.token}
    values |= {"kind": "coefficients", "file_format": "svg", "part": "chart"} | replaced
    return [(reverse(name, kwargs={key: values[key] for key in keys}), keys) for name, keys in routes()]


def statuses(user, url):
    client = Client()
    with transaction.atomic():
        if user:
            client.force_login(user)
        found = client.get(url), client.post(url)
        transaction.set_rollback(True)
    return found


def read(response):
    return b"".join(response).decode(errors="replace")


def test_every_url_as_stranger_outsider_and_each_role(world):
    members = {role: User.objects.create_user(role) for role in ("owner", "interviewer", "coder", "viewer")}
    for role in members:
        set_role(world.owner, world.study, role, role)
    for url, keys in urls(world):
        if url not in PUBLIC and "token" not in keys:
            assert all(r.status_code == 302 and r.url.startswith("/login/") for r in statuses(None, url)), url
        if {"study_id", "job_id"} & set(keys):
            get, post = statuses(world.outsider, url)
            assert (get.status_code in (404, 405), post.status_code) == (True, 404), url
        name = resolve(url).url_name
        for role, member in list(members.items())[: 4 if "study_id" in keys else 1]:
            get, post = statuses(member, url)
            refused = name in CLOSED_TO[role] or (name.startswith("console") and role in ("coder", "viewer"))
            # This patient has no EEG, and tables and guides are no images.
            usual = (400,) if re.search("eeg|edf|cohort_|export", name) else (200, 302)
            assert get.status_code in (405, *((403, 404) if refused else usual)), (url, role)
            assert post.status_code < 500, (url, role)


def test_a_viewer_changes_nothing_and_a_coder_only_the_coding(world, client):
    study, own = world.study.pk, [world.study.pk, world.interview.pk]
    coding_writes = [
        (reverse("apply_code", args=[study, world.answer.pk]), {"start": 0, "end": 1, "words": "😀", "name": "x"}),
        (reverse("codebook", args=[study]), {"name": "y", "kind": "theme"}),
        (reverse("add_memo", args=[study]), {"text": "z"}),
        (reverse("coding", args=own), {"finished": ""}),
    ]
    others = [
        (reverse("study", args=[study]), {"pseudonym": "P2", "guide": world.guide.pk}),
        (reverse("interview", args=own), {"do": "revoke"}),
        (reverse("next_version", args=[study, world.guide.pk]), {}),
        (reverse("recording", args=[study, world.recording.pk]), {"delete": ""}),
        (reverse("withdraw", args=[study, world.participant.pk]), {"pseudonym": "P1"}),
        (reverse("members", args=[study]), {"username": "mate", "role": "owner"}),
    ]
    client.force_login(world.teammate)
    for role, refused in (("viewer", coding_writes + others), ("coder", others)):
        set_role(world.owner, world.study, "mate", role)
        assert [write for write in coding_writes + others if client.post(*write).status_code == 403] == refused


def test_only_owners_see_names(world, client, admin_client):
    save_identity(world.owner, world.participant, "Surname", "ward 3")
    assert "Surname" in client.get(world.participant.get_absolute_url()).text
    client.force_login(world.teammate)
    assert not any("Surname" in read(client.get(url)) for url, _ in urls(world))
    assert "Surname" not in admin_client.get(world.participant.get_absolute_url()).text


def test_ones_own_study_is_no_door_to_another(world):
    own = create_study(world.outsider, "Mine")
    for url, keys in urls(world, study_id=own.pk):
        if "study_id" in keys and set(keys) - {"study_id", "number", "file_format"}:
            assert statuses(world.outsider, url)[1].status_code == 404, url


def test_the_admin_shows_and_tests_only_ones_own_conjectures(world, client):
    url = reverse("admin:conjectures_conjecture_changelist")
    assert "It is muscle." in client.get(url).text
    client.force_login(world.outsider)
    assert "It is muscle." not in client.get(url).text
    assert client.get(f"{url}{world.conjecture.pk}/change/").status_code == 302
    client.post(url, {"action": "test", "test": "sleep", "margin": 0.1, "_selected_action": world.conjecture.pk})
    assert not world.conjecture.attempts.exists()


def test_actions_check_membership_themselves(world):
    with pytest.raises(PermissionDenied):
        coding.remove_coding(world.outsider, world.coding)
    assert world.quotation.codings.count() == 1


def test_a_query_without_a_study_fails():
    with pytest.raises(RuntimeError, match=r"\.of\(study\)"):
        Source.objects.all()


def test_every_write_is_logged_without_anyones_words(world):
    log = Change.objects.of(world.study).order_by("pk")
    assert {"create_study", "start_interview", "save_text", "add_transcript", "upload_audio", "apply_code"} <= {
        entry.action for entry in log
    }
    assert "muscle" in ANSWER
    assert "muscle" not in str(list(log.values()))


def test_markup_in_any_field_stays_text_on_every_page(table_folder, client):
    world = make_world(table_folder, lambda plain: f'..<blink x="1">{{{{7}}}}{plain}')
    client.force_login(world.owner)
    pages = [client.get(url) for url, _ in urls(world)] + [client.get("/admin/conjectures/conjecture/")]
    html = [page.text for page in pages if page["Content-Type"].startswith("text/html")]
    assert not any("<blink" in page for page in html)
    assert sum("&lt;blink" in page for page in html) >= 18


def test_a_script_that_is_logged_out_is_told_so(world):
    response = Client().get(reverse("time_plot", args=[world.run.pk]), headers={"Accept": "application/json"})
    assert response.status_code == 401
