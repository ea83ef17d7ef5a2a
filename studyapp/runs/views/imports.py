"""Importing from the web app."""

from functools import partial

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studyapp.core.access import Request
from studyapp.core.forms import Form
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.runs import tasks
from studyapp.runs.models import Import
from studyapp.runs.options import UNITS, listed

_RECENT_IMPORTS = 5


class FilesInput(forms.FileInput):
    """A file input in which several files can be chosen."""

    allow_multiple_selected = True


class ImportForm(Form):
    """The files or the folder to import, and how to read them."""

    upload = forms.Field(
        label="Files",
        widget=FilesInput,
        required=False,
        help_text="One patient's EDF or BDF files or feature table, with whatever lists the seizures.",
    )
    folder = forms.CharField(
        label="Or a folder on the server",
        required=False,
        help_text="A patient's folder, or a whole corpus. Its EEG stays where it is.",
    )
    name = forms.CharField(
        label="Patient's pseudonym",
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text="Not a real name. A folder's name is used if this is empty.",
    )
    channels = forms.CharField(required=False, help_text="Only these, with commas between. Empty for all EEG.")
    unit = forms.ChoiceField(
        label="Unit, where a header has none",
        required=False,
        choices=[("", "Not given"), *((unit, unit) for unit in UNITS)],
    )
    date_order = forms.ChoiceField(
        label="Date order, for dates such as 01/02/2024",
        required=False,
        choices=[("", "Not given"), ("dmy", "Day first"), ("mdy", "Month first")],
    )
    keep_unrecorded = forms.BooleanField(label="Keep unrecorded seizures", required=False)
    replace = forms.BooleanField(label="Replace the data of a patient of yours", required=False)

    def __init__(self, request: Request) -> None:
        super().__init__(request, files=request.FILES or None)
        if not request.user.is_staff:
            del self.fields["folder"]  # It reads whatever the server's account can.

    def clean_channels(self) -> tuple[str, ...]:
        return listed(str)(self.cleaned_data["channels"])

    def clean_date_order(self) -> str | None:
        return self.cleaned_data["date_order"] or None


def imports(request: Request) -> HttpResponse:
    """Show the import form and the user's latest imports. A POST starts an import."""
    form = ImportForm(request)
    if form.submit(partial(tasks.start_import, request.user)):
        return redirect("imports")
    newest_first = Import.objects.filter(user=request.user).order_by("-pk")
    recent = newest_first.select_related("job").prefetch_related("patients")[:_RECENT_IMPORTS]
    return render(request, "runs/imports.html", {"form": form, "imports": recent})
