from functools import partial

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.core import actions, jobs
from studyapp.core.access import Request, in_study, studies_of
from studyapp.core.forms import MemberForm, StudyForm
from studyapp.core.models import Job, Study


def studies(request: Request) -> HttpResponse:
    form = StudyForm(request)
    if study := form.submit(partial(actions.create_study, request.user)):
        return redirect(study)
    return render(request, "core/studies.html", {"studies": studies_of(request.user), "form": form})


@in_study
def members(request: Request, study: Study) -> HttpResponse:
    form = MemberForm(request)
    if form.submit(partial(actions.set_role, request.user, study)):
        return redirect("members", study.pk)
    return render(request, "core/members.html", {"study": study, "tab": "members", "form": form})


@require_POST
@in_study
def remove_member(request: Request, study: Study, member_id: int) -> HttpResponse:
    member = get_object_or_404(User.objects.filter(studies=study), pk=member_id)
    actions.remove_member(request.user, study, member)
    return redirect("studies") if member == request.user else redirect("members", study.pk)


def job(request: Request, job_id: int) -> HttpResponse:
    """A job's progress, polled by the page that shows it. A POST cancels the job."""
    job = get_object_or_404(Job.objects.filter(Q(study=None) | Q(study__in=studies_of(request.user))), pk=job_id)
    if request.method == "POST":
        jobs.cancel(job)
        job.refresh_from_db()
    response = render(request, "core/job.html", {"job": job, "left": jobs.time_left([job])})
    if not job.active:
        response["HX-Refresh"] = "true"
    return response
