"""The codebook, and the evidence for each theme and code."""

from functools import partial
from itertools import groupby

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.coding import actions
from studyapp.coding.forms import DescriptionForm, GroupingForm
from studyapp.coding.models import Code, Quotation, Theme
from studyapp.core.access import Request, in_study
from studyapp.core.models import Study


@in_study
def themes(request: Request, study: Study) -> HttpResponse:
    form = DescriptionForm(request)
    if form.submit(partial(actions.create_theme, request.user, study)):
        return redirect("themes", study.pk)
    context = {
        "study": study,
        "tab": "themes",
        "form": form,
        "themes": Theme.objects.of(study).annotate(**_counts("codes__codings")).order_by("name"),
        "codes": Code.objects.of(study).annotate(**_counts("codings")).order_by("name"),
    }
    return render(request, "coding/themes.html", context)


def _counts(codings: str) -> dict[str, Count]:
    return {
        "quotations": Count(f"{codings}__quotation", distinct=True),
        "participants": Count(f"{codings}__quotation__answer__interview__participant", distinct=True),
    }


@require_POST
@in_study
def group_code(request: Request, study: Study, code_id: int) -> HttpResponse:
    code = get_object_or_404(Code.objects.of(study), pk=code_id)
    actions.group_code(request.user, code, **GroupingForm(request, study).require())
    return redirect("themes", study.pk)


@in_study
def theme(request: Request, study: Study, theme_id: int) -> HttpResponse:
    theme = get_object_or_404(Theme.objects.of(study), pk=theme_id)
    return _evidence(request, theme, list(theme.codes.all()))


@in_study
def code(request: Request, study: Study, code_id: int) -> HttpResponse:
    code = get_object_or_404(Code.objects.of(study), pk=code_id)
    return _evidence(request, code, [code])


def _evidence(request: Request, row: Code | Theme, codes: list[Code]) -> HttpResponse:
    """The quotations of some codes, under the explanation that each was about."""
    study = row.study
    if "delete" in request.POST:
        actions.delete(request.user, row)
        return redirect("themes", study.pk)
    form = DescriptionForm(request, initial={"name": row.name, "description": row.description})
    if form.submit(partial(actions.describe, request.user, row)):
        return redirect(row)
    quotations = (
        Quotation.objects.of(study)
        .filter(codings__code__in=codes)
        .distinct()
        .select_related("answer__interview__participant", "answer__question__step__run__patient")
        .prefetch_related("codings__code", "conjectures")
        .order_by("answer__question__step__guide", "answer__question__step__position", "answer__interview", "start")
    )
    steps = [(step, list(own)) for step, own in groupby(quotations, lambda q: q.answer.question.step)]
    kind = row._meta.model_name
    context = {
        "study": study,
        "tab": "themes",
        "row": row,
        "kind": kind,
        "codes": codes,
        "steps": steps,
        "form": form,
    }
    return render(request, "coding/evidence.html", context)
