from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.html import format_html

from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, studies_of
from studyapp.core.admin import ReadOnlyAdmin


@admin.register(Conjecture)
class ConjectureAdmin(ReadOnlyAdmin):
    list_display = ["claim", "about", "status", "result"]
    list_select_related = ["study", "run__patient", "job"]
    fields = ["claim", "study", "run", "raised_by", "created", "status", "result"]
    actions = ["start_retrains"]

    def get_queryset(self, request: Any) -> QuerySet[Conjecture]:
        return Conjecture.unscoped.filter(study__in=studies_of(request.user)).prefetch_related("retrains")

    @admin.display(description="About")
    def about(self, conjecture: Conjecture) -> str:
        return f"{conjecture.run}, in {conjecture.study}"

    @admin.display(description="Result")
    def result(self, conjecture: Conjecture) -> str:
        return format_html('<a href="{}">Open</a>', conjecture.get_absolute_url())

    @admin.action(description="Retrain on each band, total power and variance alone")
    def start_retrains(self, request: Request, queryset: QuerySet[Conjecture]) -> None:
        for conjecture in queryset:
            try:
                actions.start_retrains(request.user, conjecture)
            except PermissionDenied:
                self.message_user(request, f"{conjecture}: a viewer cannot start a test.", messages.ERROR)
            except InputError as error:
                self.message_user(request, f"{conjecture}: {error}", messages.ERROR)
            else:
                link = format_html('<a href="{}">Follow the retrains</a>', conjecture.get_absolute_url())
                self.message_user(request, format_html("{} is being tested. {}.", conjecture, link))
