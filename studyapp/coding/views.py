"""Coding an interview. The page gets its text and codings as data, and draws them itself."""

import json
import re
from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.views.decorators.http import require_POST

from studyapp.coding import actions
from studyapp.coding.forms import CodingForm, CorrectionForm
from studyapp.coding.index import is_blind, visible
from studyapp.coding.models import Code, Coding
from studyapp.coding.passages import passage_edges
from studyapp.core import actions as core
from studyapp.core.access import Request, Right, change, in_study, requires
from studyapp.core.forms import numbers
from studyapp.core.models import Action, Study
from studyapp.interviews import conducting
from studyapp.interviews.actions import StaleText, refuse_withdrawn
from studyapp.interviews.models import Event, Interview, Source, Step
from studyapp.transcripts import actions as transcripts
from studyapp.transcripts.models import Turn

RECENT = 9


def _codings(rows: QuerySet[Coding]) -> list[dict[str, Any]]:
    fields = {
        "id": "pk",
        "source": "quotation__source",
        "start": "quotation__start",
        "end": "quotation__end",
        "was": "quotation__was",
    }
    fields |= {"coder": "coder__name", "user": "coder__user"} | {
        name: name for name in ("quotation", "code", "negative", "verdict")
    }
    return [dict(zip(fields, row, strict=True)) for row in rows.order_by("pk").values_list(*fields.values())]


def _codes(study: Study) -> list[dict[str, Any]]:
    return list(map(dict, Code.objects.of(study).values("id", "name", "colour", "description")))


def _document(request: Request, study: Study, interview: Interview) -> dict[str, Any]:
    turns, sources = defaultdict(list), []
    for turn in (
        Turn.objects.of(study)
        .filter(source__interview=interview)
        .values("source", "start", "speaker", "seconds", "step", "question__text", "view")
    ):
        turns[turn["source"]].append(turn)
    place = {step: number for number, step in enumerate(interview.order)}
    for source in sorted(
        interview.sources.select_related("question"),
        key=lambda s: (place.get(s.step_id, len(place)), s.kind, s.question_id or s.pk),
    ):
        own = turns[source.pk]
        passages: list[dict[str, Any]] = [
            {"start": a, "end": b, "step": source.step_id}
            for a, b in passage_edges(source.text, [t["start"] for t in own])
        ]
        for passage, turn in zip(passages, own, strict=False):
            clock = None if turn["seconds"] is None else turn["seconds"] + source.offset
            passage |= {
                "speaker": turn["speaker"],
                "clock": clock,
                "step": turn["step"],
                "question": turn["question__text"],
                "view": turn["view"],
            }
        if passages or source.quotations.exists():
            passages = passages or [{"start": 0, "end": len(source.text), "step": source.step_id}]
            sources.append(
                {
                    "id": source.pk,
                    "heading": source.heading,
                    "text": source.text,
                    "revision": source.revision,
                    "passages": passages,
                }
            )
    latest = (
        Coding.objects.of(study).filter(coder__user=request.user).order_by("-pk").values_list("code", flat=True)[:200]
    )
    audible = interview.participant.may_record and Right.CODE in study.rights
    recordings = interview.recordings.filter(deleted=None) if audible else []
    marks = (
        interview.events.filter(kind="code")
        if not is_blind(study, request.user)
        else interview.events.filter(kind="code", view__user=request.user.pk)
    )
    return {
        "sources": sources,
        "codes": _codes(study),
        "codings": _codings(visible(study, request.user).filter(quotation__source__interview=interview)),
        "recent": list(dict.fromkeys(latest))[:RECENT],
        "marks": [{"clock": event.seconds, "code": event.view["code"]} for event in marks],
        "recordings": [{"clock": r.offset, "url": reverse("recording", args=[study.pk, r.pk])} for r in recordings],
    }


@in_study
def coding(request: Request, study: Study, interview_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    if request.method == "POST":
        actions.set_finished(request.user, interview, "finished" in request.POST)
        return redirect("coding", study.pk, interview.pk)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse(_document(request, study, interview))
    done = list(interview.finished_by.select_related("coder"))
    finished = any(mark.coder.user_id == request.user.pk for mark in done)
    context = {"study": study, "tab": "interviews", "interview": interview, "done": done, "finished": finished}
    return render(request, "coding/coding.html", context | {"hidden": not finished and is_blind(study, request.user)})


@in_study
def on_screen(request: Request, study: Study, step_id: int) -> HttpResponse:
    """A step as it was zoomed."""
    try:
        view = dict(json.loads(request.GET.get("view", "{}")[:500]))
    except (ValueError, TypeError):
        view = {}
    step = get_object_or_404(Step.objects.of(study), pk=step_id)
    return render(request, "coding/on_screen.html", {"study": study, "step": step, "view": view})


@require_POST
@in_study
def apply_code(request: Request, study: Study, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source.objects.of(study).defer("text"), pk=source_id)
    values = CodingForm(request, study).require()
    chosen = values["code"] or values["name"] or None
    coding = actions.apply_code(request.user, source, values["start"], values["end"], values["words"], chosen)
    code = {name: getattr(coding.code, name) for name in ("id", "name", "colour", "description")}
    return JsonResponse({"coding": _codings(Coding.objects.of(study).filter(pk=coding.pk))[0], "code": code})


@require_POST
@in_study
def change_coding(request: Request, study: Study, coding_id: int) -> HttpResponse:
    coding = get_object_or_404(visible(study, request.user), pk=coding_id)
    if "negative" in request.POST:
        actions.mark_negative(request.user, coding, request.POST["negative"] == "true")
    else:
        actions.remove_coding(request.user, coding)
    return back(request, study)


@require_POST
@in_study
def correct(request: Request, study: Study, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source.objects.of(study), pk=source_id)
    try:
        transcripts.correct(request.user, source, **CorrectionForm(request).require())
    except StaleText:
        return HttpResponse(status=409)
    return HttpResponse(status=204)


@require_POST
@in_study
def undo(request: Request, study: Study) -> HttpResponse:
    undone = core.undo(request.user, study, *numbers([request.POST.get("change", "")]))
    return back(request, study, f"Undone: {undone.in_words}.")


def back(request: Request, study: Study, message: str = "") -> HttpResponse:
    """To the page that the form was on, if it is one of this study's."""
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"message": message})
    if message:
        messages.info(request, message)
    page = request.headers.get("Referer", "").removeprefix(request.build_absolute_uri("/")[:-1])
    return redirect(page if page.startswith(study.get_absolute_url()) else study)


@in_study
def code_options(request: Request, study: Study) -> HttpResponse:
    return HttpResponse(format_html_join("", '<option value="{}">', Code.objects.of(study).values_list("name")))


def chosen_words(request: Request, interview: Interview) -> tuple[Source, int, int, str] | None:
    """In the console's field: the selection, or else the sentence at the cursor."""
    field, edges = (
        re.fullmatch(r"(answers|notes)-(\d{1,12})", request.POST.get("field", "")),
        [request.POST.get(e, "") for e in ("start", "end")],
    )
    if not field or not all(re.fullmatch(r"[0-9]{1,9}", edge) for edge in edges):
        return None
    source = interview.sources.filter(
        **{"question" if field[1] == "answers" else "step": field[2]}, kind=field[1].replace("answers", "answer")
    ).first()
    start, end = map(int, edges)
    if source and start == end:
        sentences = [
            found.span() for found in re.finditer(r"[^\s.?!][^.?!\n]*[.?!]*", source.text) if found.start() <= start
        ]
        start, end = sentences[-1] if sentences else (0, 0)
    return (source, start, end, source.text[start:end]) if source and source.text[start:end].strip() else None


@require_POST
@requires(Right.INTERVIEW)
def quick_code(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """It also marks the time, so that the coder is reminded beside the transcript."""
    interview = get_object_or_404(Interview.objects.of(study).exclude(order=[]), pk=interview_id)
    with change(request.user, study, Action.QUICK_CODE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        words = chosen_words(request, interview)
        code = actions.code_for_words(entry, request.POST.get("code", ""), interview.pk, words[-1] if words else "")
        entry.before.clear()  # The event refers to the code, so the code stays.
        conducting.add_to_event_log(interview, Event.Kind.CODE, code=code.pk, user=request.user.pk)
        if words:
            actions.apply_code(request.user, *words, code)
        entry.about(interview, code=code.pk)
    return HttpResponse(format_html("Coded as “{}”.", code))
