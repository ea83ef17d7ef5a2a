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
from studyapp.runs.models import Patient


def _training_action(model: str) -> Callable[..., HttpResponse]:
    @admin.action(description=f"Train: {PREDICTORS[model].title}")
    def train(_: Any, request: Any, queryset: QuerySet[Patient]) -> HttpResponse:
        return redirect(tasks.start_training(queryset, model))

    train.__name__ = f"train_{model}"
    return train


@admin.register(Patient)
class PatientAdmin(ReadOnlyAdmin):
    list_display = ["name", "simulated", "page"]
    fields = ["name", "page"]
    search_fields = ["name"]
    ordering = ["name"]
    actions = [_training_action(model) for model in PREDICTORS]

    @admin.display(description="Page")
    def page(self, patient: Patient) -> str:
        return format_html('<a href="{}">Open</a>', patient.get_absolute_url())
