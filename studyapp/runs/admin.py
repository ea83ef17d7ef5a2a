"""The admin site's lists of patients, and of the changes that were made to them."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from pipeline.predictors import PREDICTORS
from studyapp.core.admin import ReadOnlyAdmin
from studyapp.runs import tasks
from studyapp.runs.access import patients_of
from studyapp.runs.models import DataChange, Patient


def _training_action(model: str) -> Callable[..., HttpResponse]:
    """Make the admin action that trains this model for the selected patients."""

    @admin.action(description=f"Train: {PREDICTORS[model].title}")
    def train(model_admin: admin.ModelAdmin, request: Any, queryset: QuerySet[Patient]) -> HttpResponse:
        return redirect(tasks.start_training(request.user, queryset, model))

    train.__name__ = f"train_{model}"  # The admin site tells actions apart by their names.
    return train


@admin.register(Patient)
class PatientAdmin(ReadOnlyAdmin):
    """The patients that the user may see, who can be trained from here."""

    list_display = ["name", "simulated", "page"]
    fields = ["name", "page"]
    search_fields = ["name"]
    ordering = ["name"]
    actions = [_training_action(model) for model in PREDICTORS]

    def get_queryset(self, request: Any) -> QuerySet[Patient]:
        return patients_of(request.user)

    @admin.display(description="Page")
    def page(self, patient: Patient) -> str:
        return format_html('<a href="{}">Open</a>', patient.get_absolute_url())


@admin.register(DataChange)
class DataChangeAdmin(ReadOnlyAdmin):
    """The log of patients and segments, where a removal can still be seen."""

    list_display = ["time", "user", "action", "subject", "subject_id", "study"]

    def has_module_permission(self, request: Any) -> bool:
        return request.user.is_superuser

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser
