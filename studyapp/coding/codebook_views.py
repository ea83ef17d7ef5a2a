"""The codebook, each code's evidence, the theory map, and memos."""

from functools import partial
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studyapp.coding import actions, codebook, forms
from studyapp.coding.codebook import Tree
from studyapp.coding.index import codings_of, distinct_counts, overlapping
from studyapp.coding.models import Code, Link, Memo
from studyapp.coding.search_views import by_group
from studyapp.coding.views import back
from studyapp.core.access import Request, in_study
from studyapp.core.actions import undoable
from studyapp.core.forms import numbers
from studyapp.core.models import Study, StudyData
from studyapp.runs.models import Run

if TYPE_CHECKING:
    from analysis.qualitative.theory_map import TheoryMap


@in_study
def book(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST" and "move" in request.POST:
        ticked = list(Code.objects.of(study).filter(pk__in=numbers(request.POST.getlist("code"))))
        codebook.move(request.user, study, ticked, **forms.MoveForm(request, study).require())
    elif request.method == "POST":
        codebook.create(request.user, study, **forms.NewCodeForm(request, study).require())
    if request.method == "POST":
        return redirect("codebook", study.pk)
    tree, codings = Tree(study), codings_of(study, request.user).standing()
    rows, codes = codings.rolled_up(tree)
    people, quotations = (distinct_counts(codes, things[rows]) for things in (codings.participant, codings.quotation))
    context = {
        "study": study,
        "tab": "codebook",
        "rows": [(code, depth, people.get(code.pk, 0), quotations.get(code.pk, 0)) for code, depth in tree.walk()],
        "options": forms.options(tree),
        "undoable": undoable(request.user, study),
    }
    return render(request, "coding/codebook.html", context)


@in_study
def code(request: Request, study: Study, code_id: int) -> HttpResponse:
    code, user = get_object_or_404(Code.objects.of(study), pk=code_id), request.user
    form = forms.DescriptionForm(request, initial=vars(code))
    match request.POST.get("do"):
        case "move":
            codebook.move(user, study, [code], **forms.MoveForm(request, study).require())
            return redirect(code)
        case "merge":
            return redirect(codebook.merge(user, code, **forms.MergeForm(request, study).require()))
        case "split":
            ticked = numbers(request.POST.getlist("quotation"))
            return redirect(codebook.split(user, code, quotations=ticked, **forms.SplitForm(request).require()))
        case "delete":
            codebook.delete(user, code, request.POST.get("reason", "")[:1000])
            return redirect("codebook", study.pk)
    if form.submit(partial(codebook.describe, user, code)):
        return redirect(code)
    tree, codings = Tree(study), codings_of(study, user).standing()
    family = tree.family(code.pk)
    own = codings.of(family)
    near = codings.where(overlapping(codings.start, codings.end, own.start, own.end))
    together = sorted(distinct_counts(near.code, near.quotation).items(), key=lambda item: -item[1])
    context = {
        "study": study,
        "tab": "codebook",
        "code": code,
        "form": form,
        "children": tree.children.get(code.pk, []),
        "together": [(tree.codes[pk], count) for pk, count in together if pk not in family][:8],
        "negative": len(set(own.quotation[own.negative > 0].tolist())),
        "options": forms.options(tree),
        "undoable": undoable(user, study),
    }
    return render(request, "coding/code.html", context | by_group(request, study, own))


def theory_map(study: Study, name_of: Any = str) -> "TheoryMap | None":
    from analysis.qualitative.theory_map import TheoryMap

    links = list(Link.objects.of(study).select_related("origin", "target")[:200])
    core = Code.objects.of(study).filter(core=True).first()
    ends = [code for link in links for code in (link.origin, link.target)]
    if not links:
        return None
    core = core or max(ends, key=ends.count)
    return TheoryMap(
        {code.pk: name_of(code) for code in [core, *ends]}, [(k.origin_id, k.target_id, k.kind) for k in links], core.pk
    )


@in_study
def theory(request: Request, study: Study) -> HttpResponse:
    if "remove" in request.POST:
        codebook.unlink(
            request.user, get_object_or_404(Link.objects.of(study), pk__in=numbers([request.POST["remove"]]))
        )
    elif request.method == "POST":
        codebook.link(request.user, **forms.LinkForm(request, study).require())
    if request.method == "POST":
        return redirect("theory", study.pk)
    context = {"study": study, "tab": "codebook", "options": forms.options(Tree(study)), "kinds": Link.KINDS}
    context |= {
        "links": Link.objects.of(study).select_related("origin", "target"),
        "undoable": undoable(request.user, study),
    }
    return render(request, "coding/theory.html", context | {"lessons": Code.objects.of(study).exclude(lesson="")})


@in_study
def theory_figure(request: Request, study: Study) -> HttpResponse:
    from explanations.drawing.figures import render as draw

    if found := theory_map(study):
        return HttpResponse(draw(found, "svg"), "image/svg+xml")
    raise Http404


def _subjects(study: Study, label: str, ids: list[int]) -> dict[int, Any]:
    """Only this study's own rows, and the runs of its patients."""
    if label == Study._meta.label_lower:
        return {study.pk: study}
    if label == Run._meta.label_lower:
        return Run.objects.filter(Q(patient__studies=study) | Q(segments__studies=study)).in_bulk(ids)
    for model in apps.get_models():
        if model._meta.label_lower == label and issubclass(model, StudyData) and hasattr(model, "get_absolute_url"):
            return model.objects.of(study).in_bulk(ids)
    return {}


@in_study
def memos(request: Request, study: Study) -> HttpResponse:
    page = Paginator(Memo.objects.of(study).select_related("author").order_by("-created"), 50).get_page(
        request.GET.get("page")
    )
    found = {
        label: _subjects(study, label, [m.subject_id for m in page if m.subject == label])
        for label in {m.subject for m in page}
    }
    rows = [(memo, found[memo.subject].get(memo.subject_id)) for memo in page]
    return render(
        request,
        "coding/memos.html",
        {"study": study, "tab": "codebook", "page": page, "rows": rows, "undoable": undoable(request.user, study)},
    )


@require_POST
@in_study
def add_memo(request: Request, study: Study) -> HttpResponse:
    text, ids = forms.MemoForm(request).require()["text"], numbers([request.POST.get("subject_id", "")])
    subject = _subjects(study, request.POST.get("subject", ""), ids).get(ids[0] if ids else 0)
    if text:
        actions.add_memo(request.user, study, subject or study, text)
    return back(request, study)


@in_study
def memo(request: Request, study: Study, memo_id: int) -> HttpResponse:
    memo = get_object_or_404(Memo.objects.of(study), pk=memo_id)
    form = forms.MemoForm(request, initial={"text": memo.text})
    if form.submit(partial(actions.edit_memo, request.user, memo)):
        return redirect("memos", study.pk)
    return render(request, "coding/memo.html", {"study": study, "tab": "codebook", "memo": memo, "form": form})
