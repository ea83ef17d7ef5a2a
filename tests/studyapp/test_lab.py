import io
import zipfile

import docx
import pytest
from django.core.management import CommandError
from django.urls import reverse

from analysis.conjectures import Plan
from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.conjectures.models import Attempt
from studyapp.interviews.models import Guide, Participant
from studyapp.privacy.anonymising import approve
from studyapp.runs.models import MarkedMoment, Run
from tests.builders import at, feature_frame, table_patient
from tests.world import ANSWER

ONSETS = tuple(range(9, 82, 9))


def attempt(world, test="muscle"):
    return actions.perform(world.owner, actions.new_attempt(world.owner, world.conjecture, Plan(test)))


def test_attempts_are_counted_once_each_and_adjust_each_other(command, tmp_path):
    command("import_patient", table_patient(tmp_path / "p", onsets=ONSETS))
    run = command("train", "p", "--sop", 40, "--k", 3)["runs"][0]["run"]
    line = "conjecture", run, "--test", "channels", "--only"
    first, again, other = (command(*line, name) for name in ("T7", "T7", "O1"))
    assert [(r["verdict"], r["attempts"]) for r in (first, again, other)] == [
        *[("supported", 1)] * 2,
        ("refuted", 2),
    ]
    assert Attempt.unscoped.first().result["p_for"] == pytest.approx(2 * first["p_for"])
    assert (Attempt.unscoped.count(), first["standing"]) == (3, "exploratory")


@pytest.mark.parametrize("how", ["sealed", "sealed too late", "added"])
def test_only_data_that_nobody_could_see_confirms(command, tmp_path, how):
    frame = feature_frame(onsets=ONSETS)
    early = frame[frame.time < at(46)], ONSETS[:5]
    command("import_patient", table_patient(tmp_path / "a" / "p", *(early if how == "added" else (frame, ONSETS))))
    seal = "seal", "p", "--study", "S", "--last", 4
    if how == "sealed":
        command(*seal)
    run = command("train", "p", "--sop", 40, "--k", 3)["runs"][0]["run"]
    if how == "sealed too late":
        command(*seal)
    line = "conjecture", run, "--test", "muscle", "--study", "S"
    if how != "added":
        with pytest.raises(CommandError, match="Register it first"):
            command(*line, "--open")
    assert command(*line, "--register")["verdict"] is None
    before = command(*line)
    assert (before["standing"], before["verdict"]) == ("exploratory", "inconclusive")
    if how == "added":
        command("import_patient", table_patient(tmp_path / "b" / "p", frame, ONSETS), "--replace")
    after = command(*line, "--open")
    late = how == "sealed too late"
    assert (after["standing"], after["verdict"]) == ("exploratory" if late else "confirmatory", "supported")
    judged_after = Attempt.unscoped.last().rows[0]["after"]
    assert judged_after is None if late else str(at(45)) < judged_after < str(at(47))


def test_registering_freezes_the_test(world, client):
    url, form = world.conjecture.get_absolute_url(), {"test": "sleep", "margin": 0.2, "only": "left over"}
    assert client.post(url, form | {"register": ""}).status_code == 302
    with pytest.raises(InputError, match="frozen"):
        attempt(world)
    client.post(url, {"test": "drift", "margin": 0.5})
    assert str(world.conjecture.attempts.get()) == "sleep, margin 0.2"
    assert "differs by 0.2 or more" in client.get(url).text


def test_a_cohort_of_imported_output(world, client, command, real_data):
    run = next(r["run"] for r in command("import_output", real_data / "pinto2023")["runs"] if r["patient"] == "93402")
    found = command("conjecture", run, "--test", "circadian", "--cohort", "--study", "Study")
    verdicts = {row["patient"]: row["verdict"] for row in found["patients"]}
    assert (len(verdicts), verdicts["93402"], verdicts["402"]) == (40, "supported", "inconclusive")
    # Its last seizure comes after its last window.
    assert "forecasts 2 of 2" in next(row for row in found["patients"] if row["run"] == run)["details"][-1]
    MarkedMoment.objects.create(run_id=run, start="2000-01-11T01:00:00", end="2000-01-11T02:00:00", label="Trusted")
    assert "Trusted (1)" in client.get(Attempt.unscoped.get().get_absolute_url()).text
    with pytest.raises(CommandError, match="no model to retrain"):
        command("conjecture", run, "--test", "muscle")


def test_a_result_becomes_the_next_step_and_stays_in_the_next_guide(world, client):
    done = attempt(world)
    client.post(reverse("follow_up", args=[world.study.pk, done.pk]), {"interview": world.interview.pk})
    world.interview.refresh_from_db()
    step = world.interview.steps()[2]
    assert (step.guide.version, Guide.unscoped.get(version=1).steps.count()) == (2, 3)
    assert "Inconclusive (exploratory)" in step.text
    assert step.guide.in_use
    chart = client.get(reverse("console_shown", args=[world.study.pk, world.interview.pk, step.pk, "chart"])).json()
    assert {line["label"] for line in chart["lines"]} >= {"Slow bands only", "This model"}
    assert "version 2" in client.get(reverse("conjectures", args=[world.study.pk])).text


def test_a_conjecture_can_come_from_a_moment(world, client):
    moment = client.get(reverse("moment", args=[world.run.pk]))
    url = reverse("raise_conjecture", args=[world.study.pk])
    assert url in moment.text
    query = {"run": world.run.pk, "at": moment.context["moment"].key}
    page = client.post(url, {"claim": "Odd.", "run": world.run.pk}, query_params=query, follow=True)
    assert (page.context["conjecture"].moment, Run.objects.count()) == (query["at"], 1)


@pytest.mark.parametrize("ending", ["html", "docx"])
def test_the_report_has_the_study_within_consent(world, command, tmp_path, ending):
    def written():
        warnings = command("report", "study", "--out", tmp_path / f"r.{ending}")["warnings"]
        content = (tmp_path / f"r.{ending}").read_bytes()
        if ending == "docx":
            assert docx.Document(io.BytesIO(content)).inline_shapes
            content = zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml")
        return content.decode(), warnings

    attempt(world)
    world.conjecture.claim = "It is <b>muscle</b>."
    world.conjecture.save()
    approve(world.owner, world.interview)
    text, warnings = written()
    expected = "(40 min)", "2 of 2", "Doubt", ANSWER[2:24], "&lt;b&gt;muscle", "Inconclusive (exploratory)", "COREQ"
    assert ([part for part in expected if part not in text], warnings) == ([], [])
    Participant.unscoped.update(may_quote=False)
    text, warnings = written()
    assert (ANSWER[2:24] in text, ">P1" in text, "&gt;muscle" in text) == (False, False, False)
    assert warnings == ["Left out, without consent to quote: P1."]
