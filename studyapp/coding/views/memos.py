"""These views list, add and edit memos."""

from collections import defaultdict
from functools import partial
from typing import Any

from django.apps import apps
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.coding import actions
from studyapp.coding.forms import MemoForm
from studyapp.coding.listings import requested_page
from studyapp.coding.models import Memo
from studyapp.coding.responses import redirect_back
from studyapp.core.access import Request, in_study
from studyapp.core.actions import undoable
from studyapp.core.forms import numbers
from studyapp.core.models import Study, StudyData
from studyapp.runs.models import Run

_MEMOS_PER_PAGE = 50


@in_study
def memo_list(request: Request, study: Study) -> HttpResponse:
    """List a study's memos with their subjects, the newest first."""
    memos = Memo.objects.of(study).select_related("author").order_by("-created")
    page = requested_page(request, memos, _MEMOS_PER_PAGE)
    ids_by_model = defaultdict(list)
    for memo in page:
        ids_by_model[memo.subject].append(memo.subject_id)
    subjects = {label: _find_subjects(study, label, ids) for label, ids in ids_by_model.items()}
    context = {
        "study": study,
        "tab": "codebook",
        "page": page,
        "rows": [(memo, subjects[memo.subject].get(memo.subject_id)) for memo in page],
        "undoable": undoable(request.user, study),
    }
    return render(request, "coding/memos.html", context)


@require_POST
@in_study
def add_memo(request: Request, study: Study) -> HttpResponse:
    """Add a memo about the row that the form names, or about the study if it names none."""
    text = MemoForm(request).require()["text"]
    if text:
        actions.add_memo(request.user, study, _posted_subject(request, study), text)
    return redirect_back(request, study)


@in_study
def edit_memo(request: Request, study: Study, memo_id: int) -> HttpResponse:
    """Show a memo for editing. Saving it empty deletes it."""
    memo = get_object_or_404(Memo.objects.of(study), pk=memo_id)
    form = MemoForm(request, initial={"text": memo.text})
    if form.submit(partial(actions.edit_memo, request.user, memo)):
        return redirect("memos", study.pk)
    return render(request, "coding/memo.html", {"study": study, "tab": "codebook", "memo": memo, "form": form})


def _posted_subject(request: Request, study: Study) -> Any:
    """Return the row that a new memo is about.

    Raises:
        Http404: The row is gone. The memo may repeat its words, so it must not be stored without its subject.
    """
    ids = numbers([request.POST.get("subject_id", "")])
    if not ids:
        return study
    subjects = _find_subjects(study, request.POST.get("subject", ""), ids)
    if not subjects:
        raise Http404
    return subjects[ids[0]]


def _find_subjects(study: Study, label: str, ids: list[int]) -> dict[int, Any]:
    """Fetch, by ID, rows of the model with this label that a memo may be about.

    Those are the study, any of its rows that has a page, and the runs of its patients and segments.
    """
    if label == Study._meta.label_lower:
        return {study.pk: study} if study.pk in ids else {}
    if label == Run._meta.label_lower:
        return Run.objects.filter(Q(patient__studies=study) | Q(segments__studies=study)).in_bulk(ids)
    for model in apps.get_models():
        if model._meta.label_lower == label and issubclass(model, StudyData) and hasattr(model, "get_absolute_url"):
            return model.objects.of(study).in_bulk(ids)
    return {}
