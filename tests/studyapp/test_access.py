"""Every URL, as each kind of visitor."""

import copy
import re
from itertools import product

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from analysis.conjectures import Plan
from studyapp.coding import actions as coding
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import create_study, set_role
from studyapp.core.models import Change
from studyapp.interviews.models import Source
from studyapp.privacy.people import save_identity
from studyapp.runs.models import DataChange, Patient
from studyapp.runs.sealing import seal
from studyapp.runs.tasks import start_training
from tests.world import ANSWER

VISITORS = (
    *("anonymous", "participant", "outsider", "staff"),
    *("viewer", "coder", "interviewer", "owner", "patients_owner", "superuser"),
)
"""`staff` is an outsider with a staff account, and `participant` has opened their link.

`owner` owns the study. `patients_owner` owns it too, and its patient and segments.
"""
ACCOUNTS, MEMBERS, CODERS, INTERVIEWERS, OWNERS, OWNERS_OF_DATA = (VISITORS[n:] for n in (2, 4, 5, 6, 7, 8))
OPEN_TO = {
    VISITORS: "icon login admin_login admin:login welcome screen screen_state screen_event screen_shown screen_answer",
    ACCOUNTS: "logout password studies cohort cohort_table train imports features segment_sets",
    MEMBERS: """patient patient_timeline patient_eeg patient_eeg_page run corners time_plot counterfactual moment
        moment_edf run_eeg run_eeg_page panel figure segment_set draft_guide_for_run
        job members remove_member study participants ratings ratings_chart guide export_guide next_version
        arrange_step picture interview transcript assign_turn seals open_seal conjectures conjecture
        coding on_screen apply_code correct change_coding undo code_options codebook code theory theory_figure memos
        add_memo memo search like_code quotation like_quotation analysis saturation saturation_figure agreement
        disagreements history study_patients""",
    CODERS: "recording raise_conjecture",
    INTERVIEWERS: """participant add_participant draft_guide add_step edit_step add_transcript add_own_transcript
        anonymise console console_state console_event console_shown console_answer console_notes follow_up
        quick_conjecture quick_code upload_audio audio_piece
        change_guide change_interview change_transcript change_recording""",
    OWNERS: "exchange export export_report withheld change_study change_conjecture",
    ("owner", "patients_owner"): "withdraw",
    OWNERS_OF_DATA: """training patient_access segment_set_access change_patient change_segment_set change_run
        take_out_patient take_out_segments admin:runs_patient_history admin:runs_patient_change admin:runs_run_history
        admin:runs_run_change admin:conjectures_conjecture_history admin:conjectures_conjecture_change""",
    ("staff", "patients_owner", "superuser"): """admin:index admin:logout admin:password_change
        admin:password_change_done admin:jsi18n admin:app_list admin:runs_patient_changelist admin:runs_run_changelist
        admin:conjectures_conjecture_changelist admin:view_on_site""",
    ("superuser",): """admin:auth_user_changelist admin:auth_user_add admin:auth_user_history admin:auth_user_delete
        admin:auth_user_change admin:auth_user_password_change admin:runs_datachange_changelist
        admin:runs_datachange_history admin:runs_datachange_change""",
    (): """admin:autocomplete admin:runs_patient_add admin:runs_patient_delete admin:runs_run_add admin:runs_run_delete
        admin:conjectures_conjecture_add admin:conjectures_conjecture_delete admin:runs_datachange_add
        admin:runs_datachange_delete""",
}
EXPECTED = {name: visitors for visitors, names in OPEN_TO.items() for name in names.split()}


def routes(patterns=None, keys=(), space=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*keys, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, own, f"{pattern.namespace}:" if pattern.namespace else space)
        elif pattern.name:
            yield space + pattern.name, own
        else:  # The admin redirects an object's address to its form, and adds a missing slash.
            assert space == "admin:", pattern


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
    other = Patient.objects.get_or_create(name=f"{world.patient.name} 2", owner=world.owner)[0]
    rows |= {
        "seal": seal(world.owner, world.study, other),
        "training": start_training(world.owner, [world.patient], "svm"),
    }
    values = {f"{name}_id": row.pk for name, row in rows.items()} | {"number": 0, "token": world.interview.token}
    values |= {"kind": "coefficients", "file_format": "svg", "part": "chart"} | replaced
    values |= {"uidb64": "MQ", "app_label": "runs", "from_study_id": world.study.pk, "id": world.teammate.pk}
    values |= {"content_type_id": ContentType.objects.get_for_model(Patient).pk}
    objects = {"user": User.objects.create_user(f"spare{other.pk}"), "run": world.run, "conjecture": world.conjecture}
    objects["datachange"] = DataChange.objects.first()
    for name, keys in routes():
        values["object_id"] = objects.get([*name.split("_"), ""][1], world.patient).pk
        yield reverse(name, kwargs={key: values[key] for key in keys}), keys, name


def statuses(client, url):
    """Also whether a row was written. Nothing lasts."""
    cookies, queries = copy.deepcopy(client.cookies), []

    def noted(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(noted):
        found = client.get(url), client.post(url)
        transaction.set_rollback(True)
    client.cookies = cookies
    return *found, any(re.match(r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session)', sql) for sql in queries)


def read(response):
    return b"".join(response).decode(errors="replace")


def client_of(world, visitor):
    client = Client()
    if visitor == "participant":
        assert client.get(reverse("screen", args=[world.interview.token])).status_code == 200
    elif visitor == "patients_owner":
        client.force_login(world.owner)
    elif visitor != "anonymous":
        flags = {"is_staff": visitor in ("staff", "superuser"), "is_superuser": visitor == "superuser"}
        client.force_login(User.objects.create_user(visitor, **flags))
    if visitor in VISITORS[4:8]:
        set_role(world.owner, world.study, visitor, visitor)
    return client


def is_refusal(response):
    return response.status_code in (403, 404) or "/login/?next=" in response.headers.get("Location", "")


def test_every_url_as_each_visitor(world):
    clients, wrong = {visitor: client_of(world, visitor) for visitor in VISITORS}, []
    found = list(urls(world))
    assert {name for *_, name in found} == set(EXPECTED)
    for (url, keys, name), (visitor, client) in product(found, clients.items()):
        get, post, wrote = statuses(client, url)
        answer = post if get.status_code == 405 else get
        if visitor not in EXPECTED[name]:
            # The admin sends those who may not see an object back to its first page.
            gone = name.startswith("admin:") and answer.headers.get("Location") == "/admin/"
            right = (gone or (is_refusal(answer) and (is_refusal(post) or post.status_code == 405))) and not wrote
        elif get.status_code == 405:
            right = post.status_code < 500  # An empty form. The test of roles below fills them in.
        else:
            # This patient has no EEG, and tables and guides are no images.
            usual = (400,) if re.search("eeg|edf|cohort_|export", name) else (200, 302)
            right = get.status_code in usual and not is_refusal(get) and post.status_code < 500
        if visitor in VISITORS[:4] and "token" not in keys:
            right &= not re.search("muscle to me|It is muscle|Doubt|planted", read(get) + read(post))
        wrong += [] if right else [(name, visitor, get.status_code, post.status_code, wrote)]
    assert wrong == []


def test_a_wrong_link_opens_nothing_and_no_stored_file_is_served(world, client):
    token = world.interview.token
    for url, keys, name in urls(world, token=token[:-1] + "01"[token[-1] == "0"]):
        if "token" in keys and name != "welcome":
            assert [answer.status_code for answer in statuses(Client(), url)[:2]] == [410, 410], url
    stored = [world.recording.path, world.run.folder / "run.json"]
    for path, root in product(stored, ("/", "/media/", "/static/", "/static/../", "/static/%2e%2e/")):
        assert client.get(root + path.relative_to(settings.HOME).as_posix()).status_code == 404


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
    assert not any("Surname" in read(client.get(url)) for url, *_ in urls(world))
    assert "Surname" not in admin_client.get(world.participant.get_absolute_url()).text


def test_ones_own_study_is_no_door_to_another(world, client):
    client.force_login(world.outsider)
    own = create_study(world.outsider, "Mine")
    for url, keys, _ in urls(world, study_id=own.pk):
        if "study_id" in keys and set(keys) - {"study_id", "number", "file_format"}:
            assert statuses(client, url)[1].status_code == 404, url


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


def test_a_script_that_is_logged_out_is_told_so(world):
    response = Client().get(reverse("time_plot", args=[world.run.pk]), headers={"Accept": "application/json"})
    assert response.status_code == 401
