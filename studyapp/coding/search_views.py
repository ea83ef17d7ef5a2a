"""Constant comparison: quotations side by side, searches, and passages that look alike."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.qualitative import retrieval
from studyapp.coding import actions, tables
from studyapp.coding.codebook import Tree
from studyapp.coding.forms import options
from studyapp.coding.index import SOURCE_STRIDE, Codings, Ints, codings_of, overlapping, visible
from studyapp.coding.models import Code, Quotation
from studyapp.coding.passages import passages_of
from studyapp.core.access import Request, in_study
from studyapp.core.forms import numbers
from studyapp.core.models import Study
from studyapp.interviews.models import Interview

PAGE = 40
SCOPES = {"overlap": "overlapping words", "passage": "the same passage", "interview": "the same interview"}


def _quotations(request: Request, study: Study) -> QuerySet[Quotation]:
    codings = visible(study, request.user).select_related("code", "coder").order_by("pk")
    rows = Quotation.objects.of(study).select_related("source__interview__participant", "step__run__patient")
    return rows.defer("source__text", "step__run__whole_score").prefetch_related(Prefetch("codings", codings))


def by_group(request: Request, study: Study, codings: Codings) -> dict[str, Any]:
    """A page of the quotations of these codings, with a column for each group."""
    groups, column = tables.facet_of(codings, tables.facet_labels(study, "group"), "group")
    order = np.argsort(codings.start, kind="stable")
    firsts = order[np.sort(np.unique(codings.quotation[order], return_index=True)[1])]
    ids = {
        group: codings.quotation[firsts[column[firsts] == n]].tolist() for n, group in enumerate(groups) if n in column
    }
    each = max(PAGE // max(len(ids), 1), 1)
    page = Paginator(range(max(map(len, ids.values()), default=0)), each).get_page(request.GET.get("page"))
    shown = {group: own[(page.number - 1) * each :][:each] for group, own in ids.items()}
    rows = _quotations(request, study).in_bulk([pk for own in shown.values() for pk in own])
    columns = [(group, len(ids[group]), [rows[pk] for pk in own if pk in rows]) for group, own in shown.items()]
    return {"columns": columns, "page": page, "count": len(firsts), "people": len(np.unique(codings.participant))}


def _as_passages(request: Request, study: Study, rows: list[int]) -> dict[str, Any]:
    passages, page = passages_of(study), Paginator(rows, PAGE).get_page(request.GET.get("page"))
    interviews = (
        Interview.objects.of(study).select_related("participant").in_bulk(passages.interview[list(page)].tolist())
    )
    found = []
    for row in page:
        start, end = int(passages.start[row]), int(passages.end[row])
        source, first = divmod(start, SOURCE_STRIDE)
        found.append(
            {
                "interview": interviews[int(passages.interview[row])],
                "text": passages.between(start, end),
                "place": f"{source}-{first}",
            }
        )
    return {"passages": found, "page": page, "count": len(rows)}


def _near(study: Study, codings: Codings, others: Codings, scope: str) -> np.ndarray:
    if scope == "interview":
        return np.isin(codings.interview, others.interview)
    start: Ints = codings.start
    end: Ints = codings.end
    if scope == "passage" and len(start):
        passages = passages_of(study)
        start = np.minimum(start, passages.start[(np.searchsorted(passages.start, start, "right") - 1).clip(0)])
        end = np.maximum(end, passages.end[np.searchsorted(passages.end, end).clip(max=len(passages.end) - 1)])
    return overlapping(start, end, others.start, others.end)


@in_study
def search(request: Request, study: Study) -> HttpResponse:
    """Words alone find passages. With codes it finds quotations; a code always includes those under it."""
    query, tree = request.GET, Tree(study)
    words, scope, facet = query.get("q", "").strip()[:500], query.get("scope", "overlap"), query.get("by", "")
    chosen = {
        name: [pk for pk in numbers(query.getlist(name))[:100] if pk in tree.codes] for name in ("any", "all", "none")
    }
    context: dict[str, Any] = {"study": study, "tab": "search", "words": words, "scopes": SCOPES, "scope": scope}
    context["selects"] = [
        (name, label, options(tree, chosen[name]))
        for name, label in (("any", "Any of"), ("all", "And all of"), ("none", "But none of"))
    ]
    if any(chosen.values()):
        codings = codings_of(study, request.user).standing()
        wanted = chosen["any"] or chosen["all"][:1]
        found = codings.of([pk for code in wanted for pk in tree.family(code)]) if wanted else codings
        for name in ("all", "none"):
            for code in chosen[name]:
                found = found.where(_near(study, found, codings.of(tree.family(code)), scope) == (name == "all"))
        if facet in tables.FACETS:
            values, column = tables.facet_of(found, tables.facet_labels(study, facet), facet)
            found = found.where(np.array([value == query.get("value") for value in values], dtype=bool)[column])
            context["only"] = f"{tables.FACETS[facet]}: {query.get('value')}"
        if "negative" in query:
            found = found.where(found.negative > 0)
        if words:
            passages = passages_of(study)
            texts = [
                retrieval.folded(passages.between(a, b))
                for a, b in zip(found.start.tolist(), found.end.tolist(), strict=True)
            ]
            found = found.where(np.array(retrieval.matching(texts, words), dtype=np.int64))
        context |= by_group(request, study, found)
    elif words:
        context |= _as_passages(request, study, retrieval.matching(passages_of(study).folded, words))
    return render(request, "coding/search.html", context)


@in_study
def similar(
    request: Request, study: Study, code_id: int | None = None, quotation_id: int | None = None
) -> HttpResponse:
    """Passages like a code's quotations, or like one, that do not have those codes yet. Nothing is coded here."""
    codings, passages = codings_of(study, request.user).standing(), passages_of(study)
    subject: Code | Quotation
    if code_id:
        subject = get_object_or_404(Code.objects.of(study), pk=code_id)
        coded = codings.of(Tree(study).family(code_id))
        examples = [
            subject.name,
            *(passages.between(a, b) for a, b in zip(coded.start[:200].tolist(), coded.end.tolist(), strict=False)),
        ]
    else:
        subject = get_object_or_404(Quotation.objects.of(study), pk=quotation_id)
        coded, examples = codings.of(codings.code[codings.quotation == subject.pk].tolist()), [subject.text]
    taken = overlapping(passages.start, passages.end, coded.start, coded.end)
    rows = [row for row in retrieval.similar(passages.folded, examples) if not taken[row]][:PAGE]
    return render(
        request,
        "coding/similar.html",
        {"study": study, "tab": "search", "subject": subject} | _as_passages(request, study, rows),
    )


@in_study
def quotation(request: Request, study: Study, quotation_id: int) -> HttpResponse:
    quotation = get_object_or_404(_quotations(request, study), pk=quotation_id)
    if request.method == "POST":
        actions.accept_edit(request.user, quotation)
        return redirect(quotation)
    return render(request, "coding/quotation_page.html", {"study": study, "tab": "codebook", "quotation": quotation})
