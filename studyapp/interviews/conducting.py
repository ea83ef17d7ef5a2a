"""This module changes what an interview's two screens show, and logs each change on the interview's clock."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from pipeline.errors import InputError
from studyapp.core.access import Guest, Right, change
from studyapp.core.models import Action
from studyapp.interviews.actions import refuse_withdrawn
from studyapp.interviews.models import Event, Interview, Step

MAX_EVENTS = 50_000
"""The most events that one interview takes, since its link is open to whoever has it."""

_OPEN_TO_ANY_PARTICIPANT = (Event.Kind.RANGE, Event.Kind.ZOOM, Event.Kind.POINTER)
_CANNOT_BE_SHOWN = "That cannot be shown on this step."
_TO_THE_SECOND = len("2024-01-31T23:59:59")


def record_event(user: User | Guest, interview: Interview, kind: Event.Kind, value: Any = None) -> Interview:
    """Apply one event to both screens, and add it to the interview's log.

    Args:
        user: The interviewer, or the participant. A participant may always zoom and point, and may do the rest only
            in a self-paced interview.
        interview: The interview, which is read afresh.
        kind: What happened. `Event.Kind` says which value each kind takes.
        value: The value as a browser sent it. None clears that part of the view.

    Returns:
        The interview as it is after the event.

    Raises:
        InputError: The interview is over, or the value does not fit the step on screen.
    """
    study = interview.study
    by_participant = isinstance(user, Guest)
    with change(user, study, Action.CONDUCT, Right.INTERVIEW) as entry:
        interview = Interview.objects.of(study).select_for_update().get(pk=interview.pk)
        refuse_withdrawn(interview)
        if by_participant and not interview.self_paced and kind not in _OPEN_TO_ANY_PARTICIPANT:
            raise PermissionDenied
        if interview.finished or not interview.order or interview.version > MAX_EVENTS:
            raise InputError("This interview is over.")

        if kind == Event.Kind.STEP:
            _go_to_step(interview, value)
        elif kind != Event.Kind.FINISH:
            _change_view(interview, kind, value)
        add_to_event_log(interview, kind, by_participant)
        if kind == Event.Kind.FINISH:
            interview.finished = timezone.now()
        interview.version += 1
        interview.save()
        return entry.about(interview)


@transaction.atomic
def add_to_event_log(interview: Interview, kind: Event.Kind, by_participant: bool = False, **details: Any) -> Event:
    """Log an event at the present time, with the step and the view that are on screen. Call it inside a change.

    The first event starts the interview's clock. `details` are stored with the view, and must be IDs, not words.
    """
    if not interview.begun:
        interview.begun = timezone.now()
        interview.save(update_fields=["begun"])
    return Event.objects.of(interview.study).create(
        study=interview.study,
        interview=interview,
        seconds=round(interview.elapsed, 2),
        kind=kind,
        by_participant=by_participant,
        step_id=None if kind == Event.Kind.FINISH else interview.current_step_id,
        view=interview.view | details,
    )


def event_at(events: Sequence[Event], seconds: float) -> Event | None:
    """Return the latest of these events, which are in order, at or before a time on the interview's clock."""
    events_so_far = bisect_right(events, seconds, key=lambda event: event.seconds)
    return events[events_so_far - 1] if events_so_far else None


def _go_to_step(interview: Interview, position: Any) -> None:
    if type(position) is not int or not 0 <= position < len(interview.order):
        raise InputError("There is no such step.")
    interview.position = position
    interview.view = {}


def _change_view(interview: Interview, kind: Event.Kind, value: Any) -> None:
    """Set one part of the interview's view, and drop the parts that no longer make sense with it."""
    if value is not None:
        step = Step.objects.of(interview.study).get(pk=interview.current_step_id)
        value = _checked_value(step, kind, value)

    if kind == Event.Kind.MOMENT:
        interview.view = {"question": interview.view.get("question")}
    elif kind in (Event.Kind.RANGE, Event.Kind.ZOOM):
        interview.view["pointer"] = None  # The figure has moved under it.
    interview.view[str(kind)] = value


def _checked_value(step: Step, kind: Event.Kind, value: Any) -> Any:
    """Return a value from a browser in its stored form, or raise an `InputError` if it does not fit the step."""
    try:
        if kind in (Event.Kind.ZOOM, Event.Kind.POINTER):
            return [_share_of_figure(share) for share in _pair(value)]
        if kind == Event.Kind.RANGE:
            return [datetime.fromisoformat(time).isoformat()[:_TO_THE_SECOND] for time in _pair(value)]
    except (TypeError, ValueError, OverflowError):
        raise InputError(_CANNOT_BE_SHOWN) from None

    if kind == Event.Kind.QUESTION and type(value) is int and value in step.questions.values_list("pk", flat=True):
        return value
    if kind == Event.Kind.MOMENT and step.run and step.display.is_chart and isinstance(value, str) and value:
        return step.run.kind.place(value)
    raise InputError(_CANNOT_BE_SHOWN)


def _pair(value: Any) -> list[Any]:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError("Two values are needed.")
    return value


def _share_of_figure(share: float) -> float:
    """Return a share of a figure's width or height, held between 0 and 1."""
    if not math.isfinite(share):
        raise ValueError("A share must be finite.")
    return round(min(max(share, 0), 1), 4)
