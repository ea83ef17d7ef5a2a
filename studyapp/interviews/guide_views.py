from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.core.access import Request, in_study, studies_of
from studyapp.core.actions import create_study
from studyapp.core.models import Study
from studyapp.interviews import guides
from studyapp.interviews.drafting import draft_steps
from studyapp.interviews.forms import DraftForm, InterviewForm, StepForm
from studyapp.interviews.models import Guide, Step
from studyapp.runs.cohorts import in_order
from studyapp.runs.models import Run


def draft_guide(request: Request, study_id: int | None = None, run_id: int | None = None) -> HttpResponse:
    """Reached from a study or from a run, which is then chosen already."""
    studies = studies_of(request.user)
    study = get_object_or_404(studies, pk=study_id) if study_id else studies.order_by("pk").last()
    form = DraftForm(request, study, get_object_or_404(Run, pk=run_id) if run_id else None)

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
    steps = guide.steps.select_related("run__patient").prefetch_related("questions")
    form = InterviewForm(request, study, initial={"guide": guide})
    context = {
        "study": study,
        "tab": "interviews",
        "guide": guide,
        "locked": guide.in_use,
        "steps": steps,
        "form": form,
    }
    return render(request, "interviews/guide.html", context)


@require_POST
@in_study
def copy_guide(request: Request, study: Study, guide_id: int) -> HttpResponse:
    return redirect(guides.copy_guide(request.user, get_object_or_404(Guide.objects.of(study), pk=guide_id)))


@in_study
def step(request: Request, study: Study, guide_id: int, step_id: int | None = None) -> HttpResponse:
    guide = get_object_or_404(Guide.objects.of(study), pk=guide_id)
    step = get_object_or_404(guide.steps, pk=step_id) if step_id else None

    def save(**values: Any) -> Step:
        content = guides.StepContent(**values)
        return guides.edit_step(request.user, step, content) if step else guides.add_step(request.user, guide, content)

    form = StepForm(request, step)
    if form.submit(save):
        return redirect(guide)
    context = {"study": study, "tab": "interviews", "guide": guide, "step": step, "form": form}
    return render(request, "interviews/step.html", context)


@require_POST
@in_study
def arrange_step(request: Request, study: Study, step_id: int) -> HttpResponse:
    step = get_object_or_404(Step.objects.of(study), pk=step_id)
    if "remove" in request.POST:
        guides.remove_step(request.user, step)
    else:
        guides.move_step(request.user, step, -1 if "up" in request.POST else 1)
    return redirect(step.guide)
