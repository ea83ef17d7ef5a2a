"""These views code one interview. Its page gets the text and the codings as JSON, and draws them itself."""

import json

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html, format_html_join
from django.views.decorators.http import require_POST

from studyapp.coding import actions
from studyapp.coding.document import code_as_json, codings_as_json, interview_document
from studyapp.coding.forms import CodingForm, CorrectionForm
from studyapp.coding.index import is_blind, visible
from studyapp.coding.models import Code, Coding
from studyapp.coding.responses import redirect_back, wants_json
from studyapp.coding.selection import selected_words
from studyapp.core.access import Request, Right, change, in_study, requires
from studyapp.core.models import Action, Study
from studyapp.interviews import conducting
from studyapp.interviews.actions import StaleText, refuse_withdrawn
from studyapp.interviews.models import Event, Interview, Source, Step
from studyapp.transcripts import actions as transcripts

_LONGEST_VIEW = 500
"""The most characters of JSON that may describe how a step was zoomed."""


@in_study
def coding(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """Show the coding page, or give its script the interview. A POST says whether the user has finished it."""
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    if request.method == "POST":
        actions.set_finished(request.user, interview, "finished" in request.POST)
        return redirect("coding", study.pk, interview.pk)
    if wants_json(request):
        return JsonResponse(interview_document(request.user, study, interview))

    finishes = list(interview.finished_by.select_related("coder"))
    has_finished = any(finish.coder.user_id == request.user.pk for finish in finishes)
    context = {
        "study": study,
        "tab": "interviews",
        "interview": interview,
        "done": finishes,
        "finished": has_finished,
        "hidden": not has_finished and is_blind(study, request.user),
    }
    return render(request, "coding/coding.html", context)


@in_study
def on_screen(request: Request, study: Study, step_id: int) -> HttpResponse:
    """Show a step as it was zoomed while something was said."""
    try:
        view = dict(json.loads(request.GET.get("view", "{}")[:_LONGEST_VIEW]))
    except (ValueError, TypeError):
        view = {}
    step = get_object_or_404(Step.objects.of(study), pk=step_id)
    return render(request, "coding/on_screen.html", {"study": study, "step": step, "view": view})


@require_POST
@in_study
def apply_code(request: Request, study: Study, source_id: int) -> HttpResponse:
    """Code the selected words, and answer with the coding and its code, which may be new."""
    source = get_object_or_404(Source.objects.of(study).defer("text"), pk=source_id)
    values = CodingForm(request, study).require()
    code_or_name = values["code"] or values["name"] or None
    coding = actions.apply_code(request.user, source, values["start"], values["end"], values["words"], code_or_name)
    [coding_as_json] = codings_as_json(Coding.objects.of(study).filter(pk=coding.pk))
    return JsonResponse({"coding": coding_as_json, "code": code_as_json(coding.code)})


@require_POST
@in_study
def change_coding(request: Request, study: Study, coding_id: int) -> HttpResponse:
    """Set whether a coding is a negative case, or else remove it."""
    coding = get_object_or_404(visible(study, request.user), pk=coding_id)
    if "negative" in request.POST:
        actions.mark_negative(request.user, coding, request.POST["negative"] == "true")
    else:
        actions.remove_coding(request.user, coding)
    return redirect_back(request, study)


@require_POST
@in_study
def correct(request: Request, study: Study, source_id: int) -> HttpResponse:
    """Correct a passage. The answer is 409 (Conflict) if the text has changed since the page was loaded."""
    source = get_object_or_404(Source.objects.of(study), pk=source_id)
    try:
        transcripts.correct(request.user, source, **CorrectionForm(request).require())
    except StaleText:
        return HttpResponse(status=409)
    return HttpResponse(status=204)


@in_study
def code_options(request: Request, study: Study) -> HttpResponse:
    """List the codes' names as `<option>` elements, which the console suggests as the interviewer types."""
    names = Code.objects.of(study).values_list("name")
    return HttpResponse(format_html_join("", '<option value="{}">', names))


@require_POST
@requires(Right.INTERVIEW)
def quick_code(request: Request, study: Study, interview_id: int) -> HttpResponse:
    """Code the words at the console's cursor, if any, and note the time to remind the coder beside the transcript."""
    interview = get_object_or_404(Interview.objects.of(study).exclude(order=[]), pk=interview_id)
    with change(request.user, study, Action.QUICK_CODE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        selection = selected_words(request.POST, interview)
        words = selection.words if selection else ""
        name = request.POST.get("code", "")
        # There may be no transcript yet, so a long name is taken for words that the interviewer has just heard.
        code = actions.code_for_words(entry, name, interview.pk, words=name)
        entry.before.clear()  # The event refers to the code, so undoing must not remove the code.
        conducting.add_to_event_log(interview, Event.Kind.CODE, code=code.pk, user=request.user.pk)
        if selection:
            actions.apply_code(request.user, selection.source, selection.start, selection.end, words, code)
        entry.about(interview, code=code.pk)
    return HttpResponse(format_html("Coded as “{}”.", code))
