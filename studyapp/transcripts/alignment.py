"""This module ties each turn of a transcript to the step and the question that were on screen when it was said."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.dispatch import Signal

from studyapp.interviews.conducting import event_at
from studyapp.interviews.models import Event, Interview, Question, Source
from studyapp.transcripts.models import Turn, update_turns

turns_aligned = Signal()
"""This signal is sent with the `source` whose turns may now belong to other steps."""

_PARTS_OF_VIEW_KEPT = ("range", "zoom", "moment")


class _OnScreen(NamedTuple):
    """What the screens showed during a turn."""

    step_id: int | None
    question_id: int | None
    view: dict[str, Any]


def align_turns(source: Source) -> None:
    """Store the step, question and view of each of a transcript's turns. Call it inside a change.

    A turn that was assigned by hand keeps its question. A timed turn gets what was on screen as it began. Any other
    turn goes with the one before it.
    """
    events = list(source.interview.events.all())
    first_questions = _first_question_of_each_step(source.interview)
    on_screen = _OnScreen(None, None, {})
    changed: list[Turn] = []
    for turn in source.turns.all():
        if turn.by_hand:
            on_screen = _OnScreen(turn.step_id, turn.question_id, {})
        elif events and turn.seconds is not None:
            on_screen = _on_screen_at(turn.seconds + source.offset, events, first_questions)
        if on_screen != (turn.step_id, turn.question_id, turn.view):
            turn.step_id, turn.question_id, turn.view = on_screen
            changed.append(turn)
    update_turns(source, changed, ["step", "question", "view"])
    turns_aligned.send(Source, source=source)


def _first_question_of_each_step(interview: Interview) -> dict[int, int]:
    """Return the ID of each step's first question, by the step's ID."""
    questions = Question.objects.of(interview.study).filter(step__in=interview.order)
    return dict(questions.order_by("-pk").values_list("step", "pk"))  # A step's first question comes last, and stays.


def _on_screen_at(seconds: float, events: Sequence[Event], first_questions: Mapping[int, int]) -> _OnScreen:
    """Return what was shown at a time on the interview's clock. Until a question is chosen, it is the step's first."""
    event = event_at(events, seconds)
    if event is None or event.step_id is None:
        return _OnScreen(None, None, {})
    question_id = event.view.get("question") or first_questions.get(event.step_id)
    view = {part: event.view[part] for part in _PARTS_OF_VIEW_KEPT if event.view.get(part)}
    return _OnScreen(event.step_id, question_id, view)
