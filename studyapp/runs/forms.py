from datetime import datetime
from typing import TYPE_CHECKING

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

from pipeline.errors import InputError
from studyapp.runs import cohorts
from studyapp.runs.kinds import CLASSIFIER
from studyapp.runs.models import Patient, Run

if TYPE_CHECKING:
    from pipeline.clock import Time


def wall_clock(text: str) -> datetime:
    """A time without a zone. Django's own field would put it in the server's."""
    time = datetime.fromisoformat(text)
    if time.tzinfo:
        raise ValueError(text)
    return time


def time_in(request: HttpRequest, name: str) -> "Time | None":
    from pipeline.clock import to_time

    try:
        return to_time(wall_clock(request.GET[name])) if request.GET.get(name) else None
    except ValueError:
        raise InputError("Give a date and time, such as 2024-01-31 14:05:00.") from None


def offer_runs(field: forms.Field, among: QuerySet[Run], also: Run | None = None) -> None:
    """Let a model choice field offer the cohort's runs and the explained classifiers `among` some, and one more."""
    assert isinstance(field, forms.ModelChoiceField)
    patients = Patient.objects.filter(pk__in=among.values("patient"))
    explained = among.filter(CLASSIFIER.condition, parent=None, whole_score__explained=True)
    offered = [run.pk for run in cohorts.latest_runs(patients)]
    offered += [run.pk for run in explained if run.score]
    if also:
        offered.append(also.pk)
    field.help_text = "Using a run of your own adds its patient to the study, whose members then see it."
    runs = Run.objects.filter(pk__in=offered).select_related("patient", "segments")
    field.queryset = runs
    blank = [] if field.empty_label is None else [("", field.empty_label)]
    field.widget.choices = [*blank, *((run.pk, str(run)) for run in cohorts.in_order(runs))]
