"""Downloading a study's files, and importing a project into it."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from analysis.qualitative.refi.reading import read_project
from studyapp.core.access import Request, Right, in_study, requires
from studyapp.core.forms import Form
from studyapp.core.models import Study
from studyapp.interviews.models import Guide
from studyapp.reports import exports, slides
from studyapp.reports.refi_import import import_project
from studyapp.runs.responses import attachment

_ANY_FILE = "application/octet-stream"


class ProjectForm(Form):
    file = forms.FileField(label="A REFI-QDA project (.qdpx) or codebook (.qdc)")


@requires(Right.MANAGE)
def exchange(request: Request, study: Study) -> HttpResponse:
    form = ProjectForm(request, files=request.FILES or None)

    def load(file: UploadedFile) -> dict[str, Any]:
        project = read_project(str(file.name), file)
        _, counts = import_project(request.user, project, study)
        return {"counts": counts, "not_imported": project.left_out}

    imported = form.submit(load) or {}
    context = {"study": study, "tab": "codebook", "form": form, "formats": list(exports.FORMATS.items())}
    return render(request, "reports/exchange.html", context | imported)


@requires(Right.MANAGE)
def export(request: Request, study: Study, file_format: str) -> HttpResponse:
    content = exports.export(request.user, study, file_format).content
    return attachment(content, _ANY_FILE, f"{study}.{exports.FORMATS[file_format].suffix}")


@requires(Right.MANAGE)
def report(request: Request, study: Study, file_format: str) -> HttpResponse:
    from studyapp.reports.report import write  # It draws, so it loads matplotlib.

    return attachment(write(request.user, study, file_format).content, _ANY_FILE, f"{study}.{file_format}")


@in_study
def guide(request: Request, study: Study, guide_id: int, file_format: str) -> HttpResponse:
    content = slides.export(request.user, get_object_or_404(Guide.objects.of(study), pk=guide_id), file_format).content
    return attachment(content, slides.TYPES[file_format], f"guide.{file_format}")
