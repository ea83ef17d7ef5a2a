import pytest
from django.urls import reverse

from pipeline.errors import InputError
from studyapp.coding import actions
from studyapp.coding.models import Code, Quotation
from studyapp.coding.views import CodedAnswer
from studyapp.interviews.actions import save_answer
from tests.studyapp.conftest import ANSWER


def edit(world, text):
    world.answer = save_answer(world.owner, world.interview, world.question, text, base=world.answer.revision)
    world.quotation.refresh_from_db()
    return world.quotation


def test_overlapping_codes_mark_each_piece(world):
    actions.apply_code(world.owner, world.answer, 17, 31, " muscle to me.", "hedge")
    assert CodedAnswer(world.answer).pieces() == [
        ("😀 ", []),
        ("That looks like ", ["artefact"]),
        ("muscle", ["artefact", "hedge"]),
        (" to me.", ["hedge"]),
    ]


def test_a_code_is_found_in_any_letter_case_and_applied_once(world):
    again = actions.apply_code(world.owner, world.answer, 2, 24, ANSWER[2:24], " ARTEFACT ")
    assert (again, Code.objects.of(world.study).count()) == (world.coding, 1)


def test_a_selection_from_a_stale_page_is_refused(world, client):
    edit(world, "Well. " + ANSWER)
    values = {"start": 2, "end": 6, "words": "That", "code": "new"}
    response = client.post(reverse("apply_code", args=[world.study.pk, world.answer.pk]), values)
    assert response.status_code == 400
    assert Code.objects.of(world.study).count() == 1


def test_a_quotation_moves_with_its_words_and_keeps_them_if_they_are_edited(world):
    moved = edit(world, "Well… " + ANSWER)
    assert (moved.start, moved.end, moved.detached) == (8, 30, False)
    touched = edit(world, "That looks like sleep.")
    assert (touched.text, touched.detached) == ("That looks like muscle", True)
    assert CodedAnswer(world.answer).pieces() == [("That looks like sleep.", [])]
    restored = edit(world, "That looks like muscle.")
    assert (restored.start, restored.detached) == (0, False)


def test_a_quotation_outlives_its_codes_only_for_a_conjecture(world):
    actions.remove_coding(world.owner, actions.apply_code(world.owner, world.answer, 0, 1, "😀", "mood"))
    actions.remove_coding(world.owner, world.coding)
    assert list(Quotation.objects.of(world.study)) == [world.quotation]


def test_a_theme_shows_its_quotations_with_the_explanation_they_were_about(world, client):
    actions.apply_code(world.owner, world.answer, 25, 30, "to me", "ungrouped")
    page = client.get(world.theme.get_absolute_url()).text
    assert "That looks like muscle" in page
    assert "to me" not in page
    figure = reverse("figure", args=[world.run.pk, "time_plot", "svg"])
    assert figure in page
    assert b"<svg" in client.get(figure).content


def test_deleting_a_theme_keeps_its_codes_and_a_used_code_stays(world):
    actions.delete(world.owner, world.theme)
    with pytest.raises(InputError, match="in use"):
        actions.delete(world.owner, world.code)
    assert Code.objects.of(world.study).get().theme is None
