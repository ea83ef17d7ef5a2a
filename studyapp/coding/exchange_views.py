from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import render

from analysis.qualitative.refi.reading import read_project
from studyapp.coding import exporting
from studyapp.coding.disclosure import Disclosure
from studyapp.coding.importing import import_project
from studyapp.core.access import Request, Right, change, requires
from studyapp.core.forms import Form
from studyapp.core.models import Study
from studyapp.runs.responses import attachment


class ProjectForm(Form):
    file = forms.FileField(label="A REFI-QDA project (.qdpx) or codebook (.qdc)")


@requires(Right.MANAGE)
def exchange(request: Request, study: Study) -> HttpResponse:
    form = ProjectForm(request, files=request.FILES or None)
    context = {
        "study": study,
        "tab": "codebook",
        "form": form,
        "formats": [(key, name) for key, (_, name) in exporting.FORMATS.items()],
    }

    def load(file: UploadedFile) -> dict[str, object]:
        project = read_project(str(file.name), file)
        return {"counts": import_project(request.user, project, study)[1], "left_out": project.left_out}

    context |= form.submit(load) or {}
    warnings = dict.fromkeys(warning for use in ("quote", "share") for warning in Disclosure(study, use).warnings)
    return render(request, "coding/exchange.html", context | {"warnings": list(warnings)})


@requires(Right.MANAGE)
def export(request: Request, study: Study, file_format: str) -> HttpResponse:
    content, _ = exporting.export(study, file_format)
    with change(request.user, study, "export", Right.MANAGE) as entry:
        entry.about(study, action=file_format)
    return attachment(content, "application/octet-stream", f"{study.name}.{exporting.FORMATS[file_format][0]}")
