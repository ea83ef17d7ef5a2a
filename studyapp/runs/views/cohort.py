"""The cohort page, its files, and training from it."""

from functools import partial

from django import forms
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from explanations.drawing import figures
from pipeline.predictors import PREDICTORS
from studyapp.core import jobs
from studyapp.core.access import Request, Right
from studyapp.core.forms import Form
from studyapp.core.models import Job
from studyapp.core.names import natural_order
from studyapp.runs import cohort_table, cohorts, tasks
from studyapp.runs.access import patients_of
from studyapp.runs.models import Patient, Training
from studyapp.runs.responses import attachment


class TrainingForm(Form):
    """The choice of a model, and of the patients to train it for. All that the user may train start out ticked."""

    model = forms.ChoiceField(choices=PREDICTORS.choices)
    patients = forms.ModelMultipleChoiceField(Patient.objects.none(), widget=forms.CheckboxSelectMultiple)

    def __init__(self, request: Request) -> None:
        patients = cohorts.trainable(patients_of(request.user, Right.CODE))
        super().__init__(request, initial={"patients": patients})
        field = self.fields["patients"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = Patient.objects.filter(pk__in=[patient.pk for patient in patients])
        field.widget.choices = [(patient.pk, patient.title) for patient in patients]


def _trainings_of(request: Request) -> QuerySet[Training]:
    return Training.objects.filter(jobs__in=jobs.jobs_of(request.user)).distinct()


def cohort(request: Request) -> HttpResponse:
    """Show the scores of the user's patients, the patients who have none yet, and any training in progress."""
    patients = patients_of(request.user)
    groups = cohorts.groups(patients)
    scored_ids = {run.subject.pk for group in groups for run in group.scores}
    unscored = patients.exclude(pk__in=scored_ids).prefetch_related("seals")
    in_progress = _trainings_of(request).filter(jobs__state__in=Job.ACTIVE)
    context = {
        "groups": groups,
        "tables": cohort_table.side_by_side(groups),
        "others": sorted(unscored, key=lambda patient: natural_order(patient.name)),
        "training": in_progress.order_by("pk").first(),
    }
    return render(request, "runs/cohort.html", context)


def table(request: Request, file_format: str) -> HttpResponse:
    """Send the cohort table as a file."""
    groups = cohorts.groups(patients_of(request.user))
    content = cohort_table.export(groups, file_format)
    return attachment(content, cohort_table.FORMATS[file_format], f"cohort.{file_format}")


def corners(request: Request, run_id: int) -> HttpResponse:
    """Draw sensitivity against false alarms for the group of runs that this one belongs to."""
    for group in cohorts.groups(patients_of(request.user)):
        if any(run.pk == run_id for run in group.scores):
            return HttpResponse(figures.render(group.corners, "svg", group.title), "image/svg+xml")
    raise Http404


def train(request: Request) -> HttpResponse:
    """Show the form that trains several patients. A POST starts their jobs."""
    form = TrainingForm(request)
    started = form.submit(partial(tasks.start_training, request.user))
    if started:
        return redirect(started)
    return render(request, "runs/train.html", {"form": form})


def training(request: Request, training_id: int) -> HttpResponse:
    """Show the progress of each patient's job on one page, which polls. A POST cancels the jobs that are left."""
    training = get_object_or_404(_trainings_of(request), pk=training_id)
    patient_jobs = list(training.jobs.order_by("pk"))
    if request.method == "POST":
        for job in patient_jobs:
            jobs.cancel(job)
        return redirect(training)
    context = {
        "training": training,
        "jobs": patient_jobs,
        "active": any(job.active for job in patient_jobs),
        "ended": sum(not job.active for job in patient_jobs),
        "left": jobs.time_left(patient_jobs),
    }
    return render(request, "runs/training.html", context)
