import pytest
from django.urls import reverse

from pipeline.errors import InputError
from studyapp.core.models import Study
from studyapp.interviews import guides
from studyapp.interviews.models import Guide, Interview
from studyapp.runs.models import Run
from tests.builders import output_patient


@pytest.fixture
def save(world, client):
    question = world.guide.steps.first().questions.first()

    def post(text, base, revision, editor):
        url = reverse("save_answer", args=[world.study.pk, world.interview.pk, question.pk])
        response = client.post(url, {"text": text, "base": base, "revision": revision, "editor": editor})
        stored = world.interview.answers.filter(question=question).first()
        return response.status_code, stored and stored.text

    return post


def test_saves_may_repeat_or_arrive_out_of_order(save):
    assert save("one two", 0, 2, "tab") == (200, "one two")
    assert save("one", 0, 1, "tab") == (200, "one two")
    assert save("one two", 0, 2, "tab") == (200, "one two")
    assert save("", 0, 3, "tab") == (200, "")


def test_a_stale_page_cannot_overwrite_another(save):
    save("first tab", 0, 1, "a")
    assert save("second tab", 0, 9, "b") == (409, "first tab")
    assert save("both", 1, 10, "b") == (200, "both")
    assert save("first again", 1, 2, "a") == (409, "both")


def test_text_is_kept_as_typed_with_lf_line_ends(save, world, client):
    assert save("\r\n  é😀\0 </textarea>\r", 0, 1, "a") == (200, "\n  é😀 </textarea>\n")
    assert ">\n\n  é😀 &lt;/textarea&gt;\n</textarea>" in client.get(world.interview.get_absolute_url()).text
    assert save("x" * 100_001, 1, 2, "a")[0] == 400


def test_a_used_guide_is_fixed_and_its_copy_can_be_edited(world, client):
    with pytest.raises(InputError, match="cannot change"):
        guides.remove_step(world.owner, world.step)
    copy = guides.copy_guide(world.owner, world.guide)
    first, second, third, *_ = copy.steps.all()
    client.post(reverse("arrange_step", args=[world.study.pk, second.pk]), {"up": ""})
    client.post(reverse("arrange_step", args=[world.study.pk, third.pk]), {"remove": ""})
    client.post(reverse("edit_step", args=[world.study.pk, copy.pk, first.pk]), {"title": "T", "questions": "A?\n\nB?"})
    assert [step.title for step in copy.steps.all()][:3] == ["Time plot: planted", "T", "SHAP values: planted"]
    assert [question.text for question in first.questions.all()] == ["A?", "B?"]
    assert world.guide.steps.first().title == "Before we start"


def test_a_step_that_cannot_be_shown_is_refused_and_what_was_typed_stays(world, client, command, tmp_path):
    (imported,) = command("import_output", output_patient(tmp_path / "other"), "--sop", 30)["runs"]
    url = reverse("add_step", args=[world.study.pk, guides.copy_guide(world.owner, world.guide).pk])
    for values, message in (
        ({"run": imported["run"], "kind": "shap"}, "imported output"),
        ({"run": world.run.pk}, "both a run and an explanation"),
        ({"run": world.run.pk, "kind": "counterfactual", "moment": "1999-01-01T10:00"}, "Nothing was recorded"),
    ):
        page = client.post(url, {"title": "Mine", "questions": "A long question?"} | values).text
        assert message in page
        assert "A long question?" in page


def test_all_40_real_patients_can_be_browsed_and_used_in_an_interview(real_data, command, client, admin_user):
    client.force_login(admin_user)
    command("import_output", real_data / "pinto2023")
    runs, cohort = list(Run.objects.all()), client.get("/").text
    assert len(runs) == 40
    for run in runs:
        assert f'href="{run.get_absolute_url()}"' in cohort
        assert client.get(run.get_absolute_url()).status_code == 200
        assert client.get(run.patient.get_absolute_url()).status_code == 200
        marks = {m["label"]: len(m["times"]) for m in client.get(reverse("time_plot", args=[run.pk])).json()["marks"]}
        assert marks["False alarm"] == run.score["false_alarms"]

    values = {"new_study": "All", "title": "All", "runs": [run.pk for run in runs]}
    client.post(reverse("draft_guide_for_run", args=[runs[0].pk]), values)
    study = Study.objects.get()
    client.post(study.get_absolute_url(), {"pseudonym": "P1", "guide": Guide.objects.of(study).get().pk})
    interview = Interview.objects.of(study).get()
    for number, run in enumerate(runs, 2):
        page = client.get(reverse("interview", args=[study.pk, interview.pk, number])).text
        assert reverse("time_plot", args=[run.pk]) in page
