import random
import re
from contextlib import suppress

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.qualitative.transcripts import Turn
from pipeline.errors import InputError
from studyapp.coding import actions, codebook
from studyapp.coding.models import Code, Coding, Link, Memo, Quotation
from studyapp.core.actions import set_blind, undo
from studyapp.core.models import Snapshot, image_of
from studyapp.interviews.actions import save_text
from studyapp.transcripts import actions as transcripts
from studyapp.transcripts.models import spans
from tests.world import ANSWER

TURNS = ["The alarm came during sleep.", "That is muscle, not brain.", "Again an alarm while sleeping.", "Café talk."]


@pytest.fixture
def source(world):
    return transcripts.add_transcript(
        world.owner, world.interview, [Turn("P", n, text) for n, text in enumerate(TURNS)]
    )


def code(user, source, words, name):
    start = source.text.index(words)
    return actions.apply_code(user, source, start, start + len(words), words, name)


def page(client, world, name, *ids, **query):
    return client.get(reverse(name, args=[world.study.pk, *ids]), query)


def test_a_code_is_found_in_any_letter_case_and_a_stale_selection_is_refused(world, client):
    assert code(world.owner, world.answer, ANSWER[2:24], " ARTEFACT ") == world.coding
    values = {"start": 0, "end": 4, "words": "That", "name": "new"}
    assert client.post(reverse("apply_code", args=[world.study.pk, world.answer.pk]), values).status_code == 400
    assert Code.objects.of(world.study).count() == 2


def test_a_touched_quotation_is_flagged_until_its_words_are_back(world):
    def edit(text):
        world.answer = save_text(world.owner, world.interview, world.question, text, base=world.answer.revision)
        world.quotation.refresh_from_db()
        return world.quotation.start, world.quotation.text, world.quotation.was

    assert edit("Well… " + ANSWER) == (8, "That looks like muscle", "")
    assert edit("That looks like sleep.")[1:] == ("That looks like sleep", "That looks like muscle")
    assert edit("")[1:] == ("", "That looks like muscle")
    assert edit("That looks like muscle.") == (0, "That looks like muscle", "")


@pytest.mark.parametrize("seed", range(4))
def test_quotations_keep_their_words_under_any_corrections(world, source, seed):
    rng = random.Random(seed)
    coded = {
        code(world.owner, source, words, "x").quotation: words for words in ("alarm came", "sleep.\n\nThat is", "Café")
    }
    texts, history = list(TURNS), []
    for _ in range(25):
        source.refresh_from_db()
        history.append(source.text)
        number = rng.randrange(4)
        (turn, end), at = spans(source)[number], rng.randint(0, len(texts[number]))
        new = (
            texts[number][:at]
            + rng.choice(["😀 ", "é", "e\u0301", "\r\n", " x ", ""])
            + texts[number][at + rng.choice([0, 0, 0, 3]) :]
        )
        texts[number] = new.replace("\r\n", "\n")
        transcripts.correct(world.owner, source, turn.start, end, source.revision, new, "P")
        source.refresh_from_db()
        assert [source.text[turn.start : end] for turn, end in spans(source)] == texts
        for quotation, words in coded.items():
            quotation.refresh_from_db()
            assert source.text[quotation.start : quotation.end] == quotation.text
            assert (quotation.was or quotation.text) == words
            assert not quotation.was or source.text.count(words) != 1
    for text in reversed(history):
        undo(world.owner, world.study)
        source.refresh_from_db()
        assert source.text == text
    assert [(q.text, q.was) for q in source.quotations.order_by("pk")] == [(words, "") for words in coded.values()]


@pytest.mark.parametrize("seed", range(6))
def test_undo_restores_the_state_after_any_sequence_of_operations(world, source, seed):
    rng, user, study = random.Random(seed), world.owner, world.study

    def state():
        return [
            [image_of(row) for row in model.objects.of(study).order_by("pk")]
            for model in (Code, Coding, Quotation, Link, Memo)
        ]

    def pick(model=Code):
        return rng.choice(list(model.objects.of(study)))

    operations = [
        *[lambda: code(user, source, rng.choice(source.text.split()), rng.choice([None, *"abcd"]))] * 4,
        lambda: codebook.create(user, study, f"new {rng.random()}", "category", pick()),
        lambda: codebook.describe(user, pick(), f"named {rng.random()}", "why", core=True),
        lambda: codebook.move(user, study, [pick(), pick()], pick()),
        lambda: codebook.merge(user, pick(), pick()),
        lambda: codebook.split(user, (one := pick(Coding)).code, f"split {rng.random()}", [one.quotation_id]),
        lambda: codebook.delete(user, pick()),
        lambda: codebook.link(user, pick(), "causes", pick()),
        lambda: actions.remove_coding(user, pick(Coding)),
        lambda: actions.add_memo(user, study, pick(), "A thought"),
        lambda: actions.settle(user, study, [pick(Coding)], False),
    ]
    states = []
    for _ in range(40):
        before, kept = state(), Snapshot.objects.of(study).count()
        with suppress(InputError, IndexError):
            rng.choice(operations)()
        states += [before] * (Snapshot.objects.of(study).count() - kept)
        assert len(list(codebook.Tree(study).walk())) == Code.objects.of(study).count()
    assert len(states) > 20
    for before in reversed(states):
        undo(user, study)
        assert state() == before


def test_undo_never_takes_away_what_someone_else_built_on(world, source):
    code(world.owner, source, "alarm", "mine")
    theirs = code(world.teammate, source, "muscle", "mine")
    with pytest.raises(InputError, match="built on"):
        undo(world.owner, world.study)
    assert Coding.objects.of(world.study).filter(pk=theirs.pk).exists()


def test_blind_coding_agreement_and_settling(world, source, client):
    set_blind(world.owner, world.study, True)
    for user, words in ((world.owner, "during sleep"), (world.teammate, "sleep"), (world.teammate, "while sleeping")):
        last = code(user, source, words, "sleep")
    actions.set_finished(world.teammate, world.interview, True)
    assert "while sleeping" not in page(client, world, "code", last.code_id).text
    assert "two coders" in page(client, world, "agreement").text
    actions.set_finished(world.owner, world.interview, True)
    assert "while sleeping" in page(client, world, "code", last.code_id).text
    (row,) = (row for row in page(client, world, "agreement").context["rows"] if row[0] == last.code)
    # Of six passages, both coded one and one coded another: (5/6 − 22/36) / (1 − 22/36).
    assert (row[1], row[2][:2]) == (2, ["0.67", "0.57"])
    (disputed,) = page(client, world, "disagreements", code=last.code_id).context["rows"]
    client.post(reverse("disagreements", args=[world.study.pk]), {"coding": disputed["codings"], "reason": "Too thin"})
    assert page(client, world, "disagreements", code=last.code_id).context["rows"] == []
    assert "while sleeping" not in page(client, world, "code", last.code_id).text
    assert row in page(client, world, "agreement").context["rows"]
    assert "Too thin" in page(client, world, "history").text


def test_searches_queries_and_suggestions(world, source, client):
    alarm, sleep = (
        code(world.owner, source, "The alarm", "alarm").code,
        code(world.owner, source, "sleep.", "sleep").code,
    )
    code(world.owner, source, "Again an alarm", "alarm")

    def found(name="search", *ids, **query):
        return re.findall(
            r'<blockquote>\s*<span class="words">(.*?)</span>', page(client, world, name, *ids, **query).text
        )

    assert (found(q="CAFE"), found(q='alarm -"came during"')) == ([TURNS[3]], [TURNS[2]])
    assert found(any=alarm.pk, all=sleep.pk) == []
    assert found(any=alarm.pk, all=sleep.pk, scope="passage") == ["The alarm"]
    assert found(any=alarm.pk, none=sleep.pk, scope="passage") == found(any=alarm.pk, q="again") == ["Again an alarm"]
    assert (found("like_code", sleep.pk), Coding.objects.of(world.study).count()) == ([TURNS[2]], 4)
    assert found(any=world.theme.pk, by="explanation", value="Time plot") == ["That looks like muscle"]


def test_the_matrix_counts_participants_quotations_and_time(world, source, client):
    code(world.owner, world.answer, "to me", world.theme)
    world.interview.events.create(study=world.study, seconds=180, kind="finish")
    matrix = page(client, world, "analysis").context["matrix"]
    assert (matrix.columns, matrix.minutes) == (["Time plot"], [pytest.approx(3, abs=0.01)])
    assert (matrix.cells[world.theme.pk], matrix.cells[world.code.pk]) == ([(1, 2)], [(1, 1)])


def test_the_number_of_queries_does_not_grow_with_the_study(world, client):
    def grow(numbers):
        for number in numbers:
            interview = transcripts.interview_for(world.owner, world.study, f"Q{number}")
            own = transcripts.add_transcript(world.owner, interview, [Turn("P", None, text) for text in TURNS])
            for user, name in ((world.owner, f"code {number}"), (world.teammate, world.code)):
                code(user, own, "alarm", name)
                actions.set_finished(user, interview, True)
        counts = []
        for name, *ids in (
            ["study"],
            ["codebook"],
            ["code", world.theme.pk],
            ["search"],
            ["analysis"],
            ["saturation"],
            ["agreement"],
            ["disagreements"],
            ["history"],
        ):
            with CaptureQueriesContext(connection) as queries:
                assert page(client, world, name, *ids, q="alarm").status_code == 200
            counts.append(len(queries))
        return counts

    assert grow(range(2)) == grow(range(2, 8))
