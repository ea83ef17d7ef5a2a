"""Every URL, as each kind of visitor."""

import re

import pytest
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from studyapp.coding import actions as coding
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import create_study
from studyapp.core.models import Change
from studyapp.interviews.models import Answer
from studyapp.runs.models import Patient
from studyapp.runs.sealing import seal
from studyapp.runs.tasks import start_training
from tests.studyapp.conftest import ANSWER, make_world

PUBLIC = {"/login/", "/favicon.ico"}


def routes(patterns=None, names=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*names, *pattern.pattern.converters)
        if not isinstance(pattern, URLResolver):
            yield pattern.name, own
        elif pattern.app_name != "admin":
            yield from routes(pattern.url_patterns, own)


def urls(world, **replaced):
    """Each URL with the names of its arguments. A new kind of argument fails until it is known here."""
    conjectures.start_retrains(world.owner, world.conjecture)
    world.conjecture.refresh_from_db()
    rows = vars(world) | {"member": world.teammate, "job": world.conjecture.job}
    other = Patient.objects.get_or_create(name=f"{world.patient.name} 2")[0]
    rows |= {"seal": seal(world.owner, world.study, other), "training": start_training([world.patient], "svm")}
    values = (
        {f"{name}_id": row.pk for name, row in rows.items()}
        | {"number": 2, "kind": "coefficients", "file_format": "svg"}
        | replaced
    )
    return [(reverse(name, kwargs={key: values[key] for key in keys}), keys) for name, keys in routes()]


def statuses(user, url):
    client = Client()
    with transaction.atomic():
        if user:
            client.force_login(user)
        found = client.get(url), client.post(url)
        transaction.set_rollback(True)
    return found


def test_every_url_as_stranger_outsider_and_member(world):
    for url, keys in urls(world):
        if url not in PUBLIC:
            assert all(r.status_code == 302 and r.url.startswith("/login/") for r in statuses(None, url)), url
        if {"study_id", "job_id"} & set(keys):
            get, post = statuses(world.outsider, url)
            assert (get.status_code in (404, 405), post.status_code) == (True, 404), url
        for member in (world.owner, world.teammate):
            get, post = statuses(member, url)
            # This patient has no EEG, and the cohort table is no image.
            assert get.status_code in ((400,) if re.search("eeg|edf|cohort", url) else (200, 302, 405)), url
            assert post.status_code in (200, 302, 400), url


def test_ones_own_study_is_no_door_to_another(world):
    own = create_study(world.outsider, "Mine")
    for url, keys in urls(world, study_id=own.pk):
        if "study_id" in keys and len(keys) > 1:
            assert statuses(world.outsider, url)[1].status_code == 404, url


def test_the_admin_shows_and_tests_only_ones_own_conjectures(world, client):
    url = reverse("admin:conjectures_conjecture_changelist")
    assert "It is muscle." in client.get(url).text
    client.force_login(world.outsider)
    assert "It is muscle." not in client.get(url).text
    assert client.get(f"{url}{world.conjecture.pk}/change/").status_code == 302
    client.post(url, {"action": "start_retrains", "_selected_action": world.conjecture.pk})
    world.conjecture.refresh_from_db()
    assert world.conjecture.job is None


def test_actions_check_membership_themselves(world):
    with pytest.raises(PermissionDenied):
        coding.remove_coding(world.outsider, world.coding)
    assert world.quotation.codings.count() == 1


def test_a_query_without_a_study_fails():
    with pytest.raises(RuntimeError, match=r"\.of\(study\)"):
        Answer.objects.all()


def test_every_write_is_logged_without_anyones_words(world):
    log = Change.objects.of(world.study).order_by("pk")
    assert [entry.action for entry in log] == [
        *("create_study", "add_member", "create_guide", "start_interview", "save_answer"),
        *("apply_code", "describe_theme", "group_code", "raise_conjecture"),
    ]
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
