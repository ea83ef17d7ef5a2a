from datetime import datetime
from typing import TYPE_CHECKING

from django import forms
from django.http import HttpRequest

from pipeline.errors import InputError
from studyapp.runs import cohorts
from studyapp.runs.kinds import CLASSIFIER
from studyapp.runs.models import Run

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


def offer_runs(field: forms.Field, also: Run | None = None) -> None:
    """Let a model choice field offer the cohort's runs, explained runs of segments, and one that is chosen."""
    assert isinstance(field, forms.ModelChoiceField)
    explained = Run.objects.filter(CLASSIFIER.condition, parent=None, whole_score__explained=True)
    offered = [run.pk for run in (*cohorts.latest_runs(), *(run for run in explained if run.score), also) if run]
    runs = Run.objects.filter(pk__in=offered).select_related("patient", "segments")
    field.queryset = runs
    blank = [] if field.empty_label is None else [("", field.empty_label)]
    field.widget.choices = [*blank, *((run.pk, str(run)) for run in cohorts.in_order(runs))]
