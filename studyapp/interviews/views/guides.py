"""These views draft a guide, show it, and edit its steps."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from pipeline.errors import InputError
from studyapp.core.access import Request, Right, in_study, requires, studies_of
from studyapp.core.actions import create_study
from studyapp.core.models import Study
from studyapp.interviews import guides
from studyapp.interviews.drafting import draft_steps
from studyapp.interviews.forms import DraftForm, InterviewForm, StepForm
from studyapp.interviews.models import Guide, Picture, Step
from studyapp.interviews.people import groups_of
from studyapp.interviews.pictures import add_picture
from studyapp.runs.access import runs_of
from studyapp.runs.cohorts import in_order
from studyapp.runs.models import Run


def draft_guide(request: Request, study_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    """Draft a guide for the runs that the user ticks. A study or a run in the address is chosen already."""
    studies = studies_of(request.user, Right.INTERVIEW)
    offered_study = get_object_or_404(studies, pk=study_id) if study_id else studies.order_by("pk").last()
    offered_run = get_object_or_404(runs_of(request.user), pk=run_id) if run_id else None
    form = DraftForm(request, offered_study, offered_run)

    @transaction.atomic
    def draft(study: Study | None, new_study: str, title: str, runs: QuerySet[Run]) -> Guide:
        if new_study or study is None:
            study = create_study(request.user, new_study)
        return guides.create_guide(request.user, study, title, draft_steps(in_order(runs)))

    if guide := form.submit(draft):
        return redirect(guide)
    return render(request, "interviews/draft_guide.html", {"form": form})


@in_study
def guide(request: Request, study: Study, guide_id: int) -> HttpResponse:
    """Show a guide's steps, with a form that starts an interview with it."""
    guide = get_object_or_404(Guide.objects.of(study), pk=guide_id)
    context = {
        "study": study,
        "tab": "interviews",
        "guide": guide,
        "editable": Right.INTERVIEW in study.rights and not guide.in_use,
        "steps": guide.steps.select_related("run__patient").prefetch_related("questions"),
        "form": InterviewForm(request, study, initial={"guide": guide}),
        "groups": groups_of(study),
    }
    return render(request, "interviews/guide.html", context)


@require_POST
@in_study
def next_version(request: Request, study: Study, guide_id: int) -> HttpResponse:
    """Copy a guide as its next version, and open the copy."""
    guide = get_object_or_404(Guide.objects.of(study), pk=guide_id)
    return redirect(guides.next_version(request.user, guide))


@requires(Right.INTERVIEW)
def step_editor(request: Request, study: Study, guide_id: int, step_id: int | None = None) -> HttpResponse:
    """Add or edit a step. While the form is being filled in, htmx posts it here for a preview."""
    guide = get_object_or_404(Guide.objects.of(study), pk=guide_id)
    step = get_object_or_404(guide.steps, pk=step_id) if step_id else None
    form = StepForm(request, study, step)
    context = {"study": study, "tab": "interviews", "guide": guide, "step": step, "form": form}
    if "HX-Request" in request.headers:
        return render(request, "interviews/preview.html", context | _preview(request, study, form))

    def save(**_values: Any) -> Step:
        content, _ = _content_and_upload(request, study, form)
        if step:
            return guides.edit_step(request.user, step, content)
        return guides.add_step(request.user, guide, content)

    if form.submit(save):
        return redirect(guide)
    return render(request, "interviews/step.html", context)


def _preview(request: Request, study: Study, form: StepForm) -> dict[str, Any]:
    """Return the context that shows the unsaved step, or the `problem` with it. Only a picture is stored."""
    form.fields["title"].required = False
    if not form.is_valid():
        return {"problem": "Something in the form is too long, or no longer on offer."}
    preview: dict[str, Any] = {}
    try:
        content, preview["uploaded"] = _content_and_upload(request, study, form)
        preview["shown"] = guides.fill_step(Step(), content)
        preview["questions"] = [item.unsaved() for item in content.questions]
    except InputError as error:
        preview["problem"] = error
    return preview


def _content_and_upload(request: Request, study: Study, form: StepForm) -> tuple[guides.StepContent, Picture | None]:
    """Store the picture that came with a valid form, if one did. Return the step's content and that picture."""
    upload = form.cleaned_data["upload"]
    if not upload:
        return form.content(), None
    picture = add_picture(request.user, study, upload)
    return replace(form.content(), picture_id=picture.pk), picture


@require_POST
@in_study
def arrange_step(request: Request, study: Study, step_id: int) -> HttpResponse:
    """Remove a step, or move it up or down by one place."""
    step = get_object_or_404(Step.objects.of(study), pk=step_id)
    place_in_guide = f"{step.guide.get_absolute_url()}#step-{step.pk}"
    if "remove" in request.POST:
        guides.remove_step(request.user, step)
    elif "up" in request.POST:
        guides.move_step(request.user, step, by=-1)
    else:
        guides.move_step(request.user, step, by=1)
    return redirect(place_in_guide)


@in_study
def picture(request: Request, study: Study, picture_id: int) -> HttpResponse:
    picture = get_object_or_404(Picture.objects.of(study), pk=picture_id)
    return HttpResponse(bytes(picture.content), "image/png")
