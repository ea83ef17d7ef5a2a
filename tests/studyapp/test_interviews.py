import io
import re

import pptx
import pypdf
import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from pipeline.errors import InputError
from studyapp.core.models import Study
from studyapp.interviews import actions, guides
from studyapp.interviews.drafting import draft_steps
from studyapp.interviews.models import Guide, Interview
from studyapp.interviews.responses import Tally, tallies_of
from studyapp.runs.models import Run
from tests.builders import output_patient


@pytest.fixture
def save(world, client):
    question = world.guide.steps.first().questions.first()

    def post(text, base, revision, editor):
        url = reverse("console_answer", args=[world.study.pk, world.interview.pk, question.pk])
        response = client.post(url, {"text": text, "base": base, "revision": revision, "editor": editor})
        stored = world.interview.sources.filter(question=question).first()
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
    own = [world.study.pk, world.interview.pk]
    client.post(reverse("console_event", args=own), {"kind": "step", "value": 0})
    assert (
        ">\n\n  é😀 &lt;/textarea&gt;\n</textarea>"
        in client.get(reverse("console_state", args=own)).json()["questions"]["html"]
    )
    assert save("x" * 100_001, 1, 2, "a")[0] == 400


def test_the_console_lists_the_titles_in_the_participants_order(world, client):
    client.force_login(world.owner)
    titles = [step.title for step in world.interview.steps()]
    Interview.objects.of(world.study).update(order=world.interview.order[::-1])
    state = client.get(reverse("console_state", args=[world.study.pk, world.interview.pk])).json()
    assert state["titles"] == titles[::-1]


def test_choices_are_counted_and_only_complete_rankings_are_averaged(world):
    items = [guides.Item("Which?", "choice", ["A", "B"]), guides.Item("Rank them.", "ranking", ["A", "B"])]
    guide = guides.create_guide(world.owner, world.study, "Options", [guides.StepContent("Options", items)])
    choice, ranking = guide.steps.get().questions.all()
    answers = [(0, [0, 1]), (0, [0, 1]), (1, [1, 0]), (None, [0, 0]), (0, [0, None])]
    for number, (chosen, ranks) in enumerate(answers):
        interview = actions.start_interview(world.owner, guide, f"Q{number}")
        actions.save_response(world.owner, interview, choice, [chosen])
        actions.save_response(world.owner, interview, ranking, ranks)
    assert tallies_of(world.study) == [
        Tally("Which?", "choice", 4, [("A", "3"), ("B", "1")]),
        Tally("Rank them.", "ranking", 3, [("A", "1.3"), ("B", "1.7")]),
    ]


def step_form(**values):
    return {"title": "Mine", "form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 0, "form-0-text": "A long question?"} | values


def test_a_used_guide_is_fixed_and_its_next_version_can_be_edited(world, client):
    with pytest.raises(InputError, match="cannot change"):
        guides.remove_step(world.owner, world.step)
    copy = guides.next_version(world.owner, world.guide)
    first, second, third = copy.steps.all()
    client.post(reverse("arrange_step", args=[world.study.pk, second.pk]), {"up": ""})
    client.post(reverse("arrange_step", args=[world.study.pk, third.pk]), {"remove": ""})
    more = {
        "form-1-text": "Order?",
        "form-1-kind": "ranking",
        "form-1-options": "A\r\n\r\nB",
        "groups": ["Neurologist"],
    }
    client.post(reverse("edit_step", args=[world.study.pk, copy.pk, first.pk]), step_form(**more))
    assert ([step.title for step in copy.steps.all()], str(copy)) == (["Plot", "Mine"], "Guide, version 2")
    assert [(q.text, q.options) for q in first.questions.all()] == [("A long question?", []), ("Order?", ["A", "B"])]
    assert [len(actions.start_interview(world.owner, copy, name, name).order) for name in ("neurologist", "Nurse")] == [
        2,
        1,
    ]
    assert [step.title for step in world.interview.steps()] == ["Opening", "Plot", "Weights"]


@pytest.mark.usefixtures("admins_world")
def test_a_step_that_cannot_be_shown_is_refused_and_what_was_typed_stays(world, client, command, tmp_path):
    (imported,) = command("import_output", output_patient(tmp_path / "other"), "--sop", 30)["runs"]
    url = reverse("add_step", args=[world.study.pk, guides.next_version(world.owner, world.guide).pk])
    for values, message in (
        ({"run": imported["run"], "kind": "shap"}, "imported output"),
        ({"run": world.run.pk}, "both a run and an explanation"),
        ({"run": world.run.pk, "kind": "counterfactual", "moment": "1999-01-01T10:00"}, "Nothing was recorded"),
        ({"upload": io.BytesIO(b"<svg/>")}, "not a picture"),
    ):
        page = client.post(url, step_form(**values)).text
        assert message in page
        assert "A long question?" in page


def test_a_drop_outs_order_goes_to_the_next_of_the_group(world):
    guide = guides.create_guide(world.owner, world.study, "Blocks", [guides.StepContent(n, [], block=n) for n in "ab"])

    def start(name, group="x"):
        return actions.start_interview(world.owner, guide, name, group)

    first, second, other = start("1"), start("2"), start("3", "y")
    assert first.order == other.order == second.order[::-1]
    actions.drop_out(world.owner, first)
    assert (start("4").slot, start("5").slot) == (0, 2)


def test_a_drafted_guide_exports_to_powerpoint_and_pdf(world, client):
    guide = guides.create_guide(
        world.owner, world.study, "Full", [*draft_steps([world.run]), guides.StepContent.of(world.guide.steps.first())]
    )
    kinds = [step.kind for step in guide.steps.all()]
    assert kinds[1:9] == ["", "summary", "coefficients", "time_plot", "shap", "ice", "drivers", "what_if"]
    deck, pdf = (
        io.BytesIO(client.get(reverse("export_guide", args=[world.study.pk, guide.pk, f])).content)
        for f in ("pptx", "pdf")
    )
    slides, pages = list(pptx.Presentation(deck).slides), pypdf.PdfReader(pdf).pages
    assert len(slides) == len(pages) == len(kinds) + 1
    assert [any(shape.shape_type == 13 for shape in slide.shapes) for slide in slides[1:-1]] == [
        bool(k) for k in kinds[:-1]
    ]
    assert "account for the alarms" in slides[5].notes_slide.notes_text_frame.text
    assert "What do you notice" in pages[5].extract_text()
    assert b"Surname" not in world.picture.content


def test_a_link_reaches_its_own_current_step_and_nothing_else(world, command, tmp_path):
    actions.save_text(world.owner, world.interview, world.step, "A private note")
    base, guest = reverse("screen", args=[world.interview.token]), Client()
    state = guest.get(f"{base}state").text
    assert "Question" in state
    assert not re.search("private|Probe|muscle|P1|Opening|Weights", state + guest.get(base).text)
    opening, plot, weights = world.interview.order
    assert guest.get(f"{base}steps/{plot}/chart?feature=T7__power_delta&with=1").json()["right"] is None
    foreign = guides.next_version(world.owner, world.guide).steps.all()[1]
    for path in (
        f"steps/{opening}/picture",
        f"steps/{weights}/figure",
        f"steps/{foreign.pk}/chart",
        f"steps/{plot}/moment",
    ):
        assert guest.get(base + path).status_code == 404
    text = {"text": "x", "base": 0, "revision": 1, "editor": "g"}
    for path, values, status in (
        ("event", {"kind": "pointer", "value": "[0.5, 0.5]"}, 204),
        ("event", {"kind": "step", "value": 2}, 403),
        ("event", {"kind": "pointer", "value": "[NaN, {}]"}, 400),
        ("event", {"kind": "dance"}, 400),
        ("event", {"kind": "code"}, 400),
        (f"answers/{world.rating.pk}", {"value": "[4]"}, 204),
        (f"answers/{world.rating.pk}", {"value": "[5]"}, 400),
        (f"answers/{foreign.questions.last().pk}", {"value": "[1]"}, 404),
        (f"answers/{world.question.pk}", text, 404),
        (f"notes/{plot}", text, 404),
    ):
        assert guest.post(base + path, values).status_code == status, path
    assert not guest.cookies
    actions.set_pace(world.owner, world.interview, True)
    assert guest.get(f"{base}steps/{opening}/picture").status_code == 200
    assert "private" not in guest.get(f"{base}state").text
    assert guest.get(f"{base[:-2]}x/state").status_code == 410
    Interview.objects.of(world.study).update(link_expires=timezone.now())
    assert guest.get(f"{base}state").status_code == 410
    actions.issue_link(world.owner, world.interview, 8)
    fresh = reverse("screen", args=[world.interview.token])
    assert (guest.get(fresh).status_code, guest.get(base).status_code) == (200, 410)
    actions.revoke_link(world.owner, world.interview)
    assert guest.get(fresh).status_code == 410


def test_all_40_real_patients_can_be_browsed_and_used_in_an_interview(real_data, command, client, admin_user):
    client.force_login(admin_user)
    command("import_output", real_data / "pinto2023")
    runs, cohort = list(Run.objects.all()), client.get("/").text
    assert len(runs) == 40
    values = {"new_study": "All", "title": "All", "runs": [run.pk for run in runs]}
    client.post(reverse("draft_guide_for_run", args=[runs[0].pk]), values)
    study = Study.objects.get()
    client.post(study.get_absolute_url(), {"pseudonym": "P1", "guide": Guide.objects.of(study).get().pk})
    interview = Interview.objects.of(study).get()
    plots = {step.run: step for step in interview.steps() if step.kind == "time_plot" and not step.moment}
    for run in runs:
        assert f'href="{run.get_absolute_url()}"' in cohort
        assert (
            client.get(run.get_absolute_url()).status_code
            == client.get(run.patient.get_absolute_url()).status_code
            == 200
        )
        chart = client.get(reverse("console_shown", args=[study.pk, interview.pk, plots[run].pk, "chart"])).json()
        assert {m["label"]: len(m["times"]) for m in chart["marks"]}["False alarm"] == run.score.false_alarms
