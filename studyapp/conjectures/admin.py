"""These admin pages start tests, on conjectures or straight on runs."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.html import format_html

from analysis.conjectures import Plan
from pipeline.errors import InputError
from studyapp.conjectures import actions
from studyapp.conjectures.forms import AdminRunsForm, PlanForm
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Request, Right, studies_of
from studyapp.core.admin import ReadOnlyAdmin
from studyapp.runs.access import runs_of
from studyapp.runs.models import Run


class TestingAdmin(ReadOnlyAdmin):
    """This is the base of a read-only list whose one action starts a test on each ticked row."""

    actions = ["test"]

    @admin.display(description="Page")
    def page(self, row: Conjecture | Run) -> str:
        return format_html('<a href="{}">Open</a>', row.get_absolute_url())

    def ask_and_start(
        self, request: Request, form: PlanForm, rows: QuerySet, conjecture_of: Callable[[Any, Plan], Conjecture]
    ) -> HttpResponse | None:
        """Ask which test to run, and once the form is valid, queue it for each row.

        Args:
            request: The admin action's POST. The first has only the ticked rows, and the second also has the form.
            form: The form that chooses the test.
            rows: The ticked rows.
            conjecture_of: Returns the conjecture to test for a row, and may raise one for it.

        Returns:
            The form's page, or None to go back to the list, which then has a message for each row.
        """
        form.is_bound = "test" in request.POST
        plan = form.submit(lambda **_: form.plan())
        if plan is None:
            return render(request, "conjectures/admin_test.html", {"form": form, "rows": rows})
        for row in rows:
            try:
                with transaction.atomic():
                    conjecture = conjecture_of(row, plan)
                    plan_for_row = conjecture.registered_plan or plan
                    attempt = actions.new_attempt(request.user, conjecture, plan_for_row, queued=True)
            except PermissionDenied:
                self.message_user(request, f"{row}: a viewer cannot start a test.", messages.ERROR)
            except InputError as error:
                self.message_user(request, f"{row}: {error}", messages.ERROR)
            else:
                message = '{} is being tested. <a href="{}">Follow the test</a>.'
                self.message_user(request, format_html(message, row, attempt.get_absolute_url()))
        return None


@admin.register(Conjecture)
class ConjectureAdmin(TestingAdmin):
    """This page lists the conjectures of the user's studies."""

    list_display = ["claim", "study", "about", "status", "page"]
    list_select_related = ["study", "run__patient"]
    fields = ["claim", "study", "about", "raised_by", "created", "status", "page"]

    def get_queryset(self, request: Any) -> QuerySet[Conjecture]:
        return Conjecture.unscoped.filter(study__in=studies_of(request.user)).prefetch_related("attempts__job")

    @admin.action(description="Test")
    def test(self, request: Request, queryset: QuerySet[Conjecture]) -> HttpResponse | None:
        return self.ask_and_start(request, PlanForm(request), queryset, lambda row, _: row)


@admin.register(Run)
class RunAdmin(TestingAdmin):
    """This page lists the runs that the user may see. Testing one first raises a conjecture about it."""

    list_display = ["__str__", "created", "page"]
    list_select_related = ["patient"]
    fields = ["patient", "model", "created", "page"]
    search_fields = ["patient__name"]

    def get_queryset(self, request: Any) -> QuerySet[Run]:
        return runs_of(request.user)

    @admin.action(description="Test a conjecture")
    def test(self, request: Request, queryset: QuerySet[Run]) -> HttpResponse | None:
        form = AdminRunsForm(request)
        form.fields["study"].queryset = studies_of(request.user, Right.CODE)  # type: ignore[attr-defined]

        def raise_about(run: Run, plan: Plan) -> Conjecture:
            return actions.raise_conjecture(request.user, form.cleaned_data["study"], plan.entry.title, run)

        return self.ask_and_start(request, form, queryset, raise_about)
