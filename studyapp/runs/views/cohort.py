"""The cohort page, its files, and training from it."""

from functools import partial

from django import forms
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from pipeline.predictors import PREDICTORS
from studyapp.core import jobs
from studyapp.core.access import Request, Right
from studyapp.core.forms import Form
from studyapp.core.names import natural_order
from studyapp.runs import cohort_table, cohorts, tasks
from studyapp.runs.access import patients_of
from studyapp.runs.models import Patient, Training
from studyapp.runs.responses import attachment


class TrainingForm(Form):
    model = forms.ChoiceField(choices=PREDICTORS.choices)
    patients = forms.ModelMultipleChoiceField(Patient.objects.none(), widget=forms.CheckboxSelectMultiple)

    def __init__(self, request: Request) -> None:
        patients = cohorts.trainable(patients_of(request.user, Right.CODE))
        super().__init__(request, initial={"patients": patients})
        field = self.fields["patients"]
        field.queryset = Patient.objects.filter(pk__in=[p.pk for p in patients])  # type: ignore[attr-defined]
        field.widget.choices = [(patient.pk, patient.title) for patient in patients]


def _trainings_of(request: Request) -> QuerySet[Training]:
    return Training.objects.filter(jobs__in=jobs.jobs_of(request.user)).distinct()


def cohort(request: Request) -> HttpResponse:
    groups = cohorts.groups(patients_of(request.user))
    shown = {run.subject.pk for group in groups for run, _ in group.rows}
    others = patients_of(request.user).exclude(pk__in=shown).prefetch_related("seals")
    context = {
        "groups": groups,
        "tables": cohort_table.side_by_side(groups),
        "others": sorted(others, key=lambda patient: natural_order(patient.name)),
        "training": _trainings_of(request).filter(jobs__state__in=jobs.Job.ACTIVE).order_by("pk").first(),
    }
    return render(request, "runs/cohort.html", context)


def table(request: Request, file_format: str) -> HttpResponse:
    content = cohort_table.export(cohorts.groups(patients_of(request.user)), file_format)
    return attachment(content, cohort_table.FORMATS[file_format], f"cohort.{file_format}")


def corners(request: Request, run_id: int) -> HttpResponse:
    """Of the group that has this run."""
    from explanations.drawing.figures import render as draw

    for group in cohorts.groups(patients_of(request.user)):
        if any(run.pk == run_id for run, _ in group.rows):
            return HttpResponse(draw(group.corners, "svg", group.title), "image/svg+xml")
    raise Http404


def train(request: Request) -> HttpResponse:
    form = TrainingForm(request)
    if training := form.submit(partial(tasks.start_training, request.user)):
        return redirect(training)
    return render(request, "runs/train.html", {"form": form})


def training(request: Request, training_id: int) -> HttpResponse:
    """Each patient's job, polled as one. A POST cancels those that are left."""
    training = get_object_or_404(_trainings_of(request), pk=training_id)
    if request.method == "POST":
        for job in training.jobs.all():
            jobs.cancel(job)
        return redirect(training)
    own = list(training.jobs.order_by("pk"))
    context = {"training": training, "jobs": own, "active": any(job.active for job in own)}
    context |= {"ended": sum(not job.active for job in own), "left": jobs.time_left(own)}
    return render(request, "runs/training.html", context)
