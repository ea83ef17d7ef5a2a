from dataclasses import replace
from typing import Any

from django.db import transaction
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
from studyapp.runs.access import runs_of
from studyapp.runs.cohorts import in_order


def draft_guide(request: Request, study_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    """Reached from a study or from a run, which is then chosen already."""
    studies = studies_of(request.user, Right.INTERVIEW)
    study = get_object_or_404(studies, pk=study_id) if study_id else studies.order_by("pk").last()
    form = DraftForm(request, study, get_object_or_404(runs_of(request.user), pk=run_id) if run_id else None)

    @transaction.atomic
    def draft(study: Study | None, new_study: str, title: str, runs: Any) -> Guide:
        if new_study or study is None:
            study = create_study(request.user, new_study)
        return guides.create_guide(request.user, study, title, draft_steps(in_order(runs)))

    if guide := form.submit(draft):
        return redirect(guide)
    return render(request, "interviews/draft_guide.html", {"form": form})


@in_study
def guide(request: Request, study: Study, guide_id: int) -> HttpResponse:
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
    return redirect(guides.next_version(request.user, get_object_or_404(Guide.objects.of(study), pk=guide_id)))


@requires(Right.INTERVIEW)
def step(request: Request, study: Study, guide_id: int, step_id: int | None = None) -> HttpResponse:
    """The editor. While the form is being filled in, htmx posts it for the preview, and only a picture is stored."""
    guide = get_object_or_404(Guide.objects.of(study), pk=guide_id)
    step = get_object_or_404(guide.steps, pk=step_id) if step_id else None
    form = StepForm(request, study, step)
    context: dict[str, Any] = {"study": study, "tab": "interviews", "guide": guide, "step": step, "form": form}

    def content() -> guides.StepContent:
        if upload := form.cleaned_data["upload"]:
            picture = guides.add_picture(request.user, study, upload)
            context["uploaded"] = picture
            return replace(form.content(), picture_id=picture.pk)
        return form.content()

    def save(**_: Any) -> Step:
        return (
            guides.edit_step(request.user, step, content()) if step else guides.add_step(request.user, guide, content())
        )

    if "HX-Request" in request.headers:
        form.fields["title"].required = False
        try:
            if not form.is_valid():
                raise InputError("Something in the form is too long, or no longer on offer.")
            shown = content()
            context |= {
                "shown": guides.checked(Step(), shown),
                "questions": [item.unsaved() for item in shown.questions],
            }
        except InputError as error:
            context["problem"] = error
        return render(request, "interviews/preview.html", context)
    if form.submit(save):
        return redirect(guide)
    return render(request, "interviews/step.html", context)


@require_POST
@in_study
def arrange_step(request: Request, study: Study, step_id: int) -> HttpResponse:
    step = get_object_or_404(Step.objects.of(study), pk=step_id)
    anchor = f"#step-{step.pk}"
    if "remove" in request.POST:
        guides.remove_step(request.user, step)
    else:
        guides.move_step(request.user, step, -1 if "up" in request.POST else 1)
    return redirect(step.guide.get_absolute_url() + anchor)


@in_study
def picture(request: Request, study: Study, picture_id: int) -> HttpResponse:
    return HttpResponse(bytes(get_object_or_404(Picture.objects.of(study), pk=picture_id).content), "image/png")
