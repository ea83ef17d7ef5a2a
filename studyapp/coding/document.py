"""This module writes an interview as the JSON from which the coding page draws its text and codings."""

from collections import defaultdict
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from studyapp.coding.index import is_blind, visible
from studyapp.coding.models import Code, Coding
from studyapp.coding.passages import passage_edges
from studyapp.core.access import Right
from studyapp.core.models import Study
from studyapp.interviews.models import Event, Interview, Source
from studyapp.transcripts.models import Turn

Json = dict[str, Any]

_RECENT_CODES = 9
"""The page's list of codes starts with this many of those that the coder used last."""
_RECENT_CODINGS_SEARCHED = 200
_CODE_FIELDS = ("id", "name", "colour", "description")
_CODING_FIELDS = {
    "id": "pk",
    "source": "quotation__source",
    "start": "quotation__start",
    "end": "quotation__end",
    "was": "quotation__was",
    "coder": "coder__name",
    "user": "coder__user",
    "quotation": "quotation",
    "code": "code",
    "negative": "negative",
    "verdict": "verdict",
}
"""Each key of a coding in JSON, with the lookup that fills it."""


def interview_document(user: User, study: Study, interview: Interview) -> Json:
    """Return everything that the coding page shows of an interview, as far as the user may see it."""
    codings = visible(study, user).filter(quotation__source__interview=interview)
    return {
        "sources": _sources(study, interview),
        "codes": list(Code.objects.of(study).values(*_CODE_FIELDS)),
        "codings": codings_as_json(codings),
        "recent": _recent_codes(user, study),
        "marks": _quick_codes(user, study, interview),
        "recordings": _recordings(study, interview),
    }


def code_as_json(code: Code) -> Json:
    return {name: getattr(code, name) for name in _CODE_FIELDS}


def codings_as_json(codings: QuerySet[Coding]) -> list[Json]:
    rows = codings.order_by("pk").values_list(*_CODING_FIELDS.values())
    return [dict(zip(_CODING_FIELDS, row, strict=True)) for row in rows]


def _sources(study: Study, interview: Interview) -> list[Json]:
    """Return the interview's texts with their passages. An empty one is left out, unless it still has quotations."""
    turns_by_source = _turns_by_source(study, interview)
    sources = []
    for source in _in_order_shown(interview):
        passages = _passages(source, turns_by_source[source.pk])
        if not passages:
            if not source.quotations.exists():
                continue
            passages = [{"start": 0, "end": len(source.text), "step": source.step_id}]
        sources.append(
            {
                "id": source.pk,
                "heading": source.heading,
                "text": source.text,
                "revision": source.revision,
                "passages": passages,
            }
        )
    return sources


def _turns_by_source(study: Study, interview: Interview) -> defaultdict[int, list[Json]]:
    turns = Turn.objects.of(study).filter(source__interview=interview)
    by_source: defaultdict[int, list[Any]] = defaultdict(list)
    for turn in turns.values("source", "start", "speaker", "seconds", "step", "question__text", "view"):
        by_source[turn["source"]].append(turn)
    return by_source


def _in_order_shown(interview: Interview) -> list[Source]:
    """Sort an interview's texts by step, with answers before notes. Those of no step, like transcripts, come last."""
    position_of_step = {step_id: position for position, step_id in enumerate(interview.order)}

    def sort_key(source: Source) -> tuple[int, str, int]:
        position = position_of_step.get(source.step_id, len(position_of_step))
        return position, source.kind, source.question_id or source.pk

    return sorted(interview.sources.select_related("question"), key=sort_key)


def _passages(source: Source, turns: list[Json]) -> list[Json]:
    """Return a source's passages. Those of a transcript also say who spoke, when, and with what on screen."""
    edges = passage_edges(source.text, [turn["start"] for turn in turns])
    if not turns:
        return [{"start": start, "end": end, "step": source.step_id} for start, end in edges]
    return [
        {
            "start": start,
            "end": end,
            "step": turn["step"],
            "speaker": turn["speaker"],
            "clock": None if turn["seconds"] is None else turn["seconds"] + source.offset,
            "question": turn["question__text"],
            "view": turn["view"],
        }
        for (start, end), turn in zip(edges, turns, strict=True)
    ]


def _recent_codes(user: User, study: Study) -> list[int]:
    """Return the IDs of the different codes that the user applied last, the latest first."""
    latest_first = Coding.objects.of(study).filter(coder__user=user).order_by("-pk")
    code_ids = latest_first.values_list("code", flat=True)[:_RECENT_CODINGS_SEARCHED]
    return list(dict.fromkeys(code_ids))[:_RECENT_CODES]


def _quick_codes(user: User, study: Study, interview: Interview) -> list[Json]:
    """Return the codes that were noted in the console, with their times. A blind coder gets only their own."""
    events = interview.events.filter(kind=Event.Kind.CODE)
    if is_blind(study, user):
        events = events.filter(view__user=user.pk)
    return [{"clock": event.seconds, "code": event.view["code"]} for event in events]


def _recordings(study: Study, interview: Interview) -> list[Json]:
    """Return the interview's audio, if the participant consents to it and the user may code."""
    if not interview.participant.may_record or Right.CODE not in study.rights:
        return []
    return [
        {"clock": recording.offset, "url": reverse("recording", args=[study.pk, recording.pk])}
        for recording in interview.recordings.filter(deleted=None)
    ]
