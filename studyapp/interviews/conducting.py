"""What the two screens show, and the log of it on one clock."""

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
"""In one interview, since a link is open to whoever has it."""
_ANYONE = {"range", "zoom", "pointer"}


def happen(user: User | Guest, interview: Interview, kind: str, value: Any = None) -> Interview:
    """Apply and log one event. A participant may zoom and point, and do the rest only when self-paced."""
    study, guest = interview.study, isinstance(user, Guest)
    with change(user, study, Action.CONDUCT, Right.INTERVIEW) as entry:
        interview = Interview.objects.of(study).select_for_update().get(pk=interview.pk)
        refuse_withdrawn(interview)
        if guest and not (kind in _ANYONE or interview.self_paced):
            raise PermissionDenied
        if interview.finished or not interview.order or interview.version > MAX_EVENTS:
            raise InputError("This interview is over.")
        if kind == "step":
            if type(value) is not int or not 0 <= value < len(interview.order):
                raise InputError("There is no such step.")
            interview.position, interview.view = value, {}
        elif kind != "finish":
            step = Step.objects.of(study).get(pk=interview.order[interview.position])
            kept = {"question": interview.view.get("question")} if kind == "moment" else interview.view
            stale = {"pointer": None} if kind in ("range", "zoom") else {}
            interview.view = kept | stale | {kind: None if value is None else _checked(step, kind, value)}
        log(interview, kind, guest)
        interview.finished = timezone.now() if kind == "finish" else None
        interview.version += 1
        interview.save()
        return entry.about(interview)


@transaction.atomic
def log(interview: Interview, kind: str, by_participant: bool = False, **more: Any) -> Event:
    """The first event starts the clock."""
    if not interview.begun:
        interview.begun = timezone.now()
        interview.save(update_fields=["begun"])
    return Event.objects.of(interview.study).create(
        study=interview.study,
        interview=interview,
        seconds=round(interview.elapsed, 2),
        kind=kind,
        by_participant=by_participant,
        step_id=None if kind == "finish" else interview.order[interview.position],
        view=interview.view | more,
    )


def _checked(step: Step, kind: str, value: Any) -> Any:
    pair = value if isinstance(value, list) and len(value) == 2 else []
    try:
        if kind in ("zoom", "pointer") and pair and all(math.isfinite(share) for share in pair):
            return [round(min(max(share, 0), 1), 4) for share in pair]
        if kind == "range" and pair:
            return [datetime.fromisoformat(time).isoformat()[:19] for time in pair]
    except (TypeError, ValueError, OverflowError):
        pass
    if kind == "question" and type(value) is int and value in step.questions.values_list("pk", flat=True):
        return value
    if kind == "moment" and step.run and step.display.is_chart and isinstance(value, str) and value:
        return step.run.kind.place(value)
    raise InputError("That cannot be shown on this step.")


def event_at(events: Sequence[Event], seconds: float) -> Event | None:
    """The last of an interview's events by then."""
    found = bisect_right(events, seconds, key=lambda event: event.seconds)
    return events[found - 1] if found else None
