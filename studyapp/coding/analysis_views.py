"""Tables of the whole study: codes by explanation, saturation, agreement and history."""

from functools import lru_cache
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

from analysis.qualitative import agreement
from studyapp.coding import actions, tables
from studyapp.coding.codebook import Tree
from studyapp.coding.forms import GuestForm
from studyapp.coding.index import SOURCE_STRIDE, Codings, codings_of, is_blind, visible
from studyapp.coding.models import Code, Coding
from studyapp.coding.passages import Passages, passages_of
from studyapp.coding.views import back
from studyapp.core.access import Request, in_study
from studyapp.core.actions import set_blind, undoable
from studyapp.core.forms import numbers
from studyapp.core.models import Action, Change, Study
from studyapp.core.submissions import Basis
from studyapp.interviews.models import Interview

ROWS, CONTEXT = 100, 300
_ROUTINE = (Action.CONDUCT, Action.SAVE_TEXT, Action.SAVE_RESPONSE, Action.RECORD_AUDIO)


@in_study
def matrix(request: Request, study: Study) -> HttpResponse:
    facet, tree = request.GET.get("by", "explanation"), Tree(study)
    if facet not in tables.FACETS:
        raise Http404
    page = Paginator(list(tree.walk()), ROWS).get_page(request.GET.get("page"))
    found = tables.matrix(study, codings_of(study, request.user).standing(), tree, facet, [code.pk for code, _ in page])
    queries = [escape(urlencode({"by": facet, "value": value})) for value in found.columns]
    most = max((people for cells in found.cells.values() for people, _ in cells), default=0) or 1

    def cells(code: Code) -> str:
        """Joined here, because a template takes too long over thousands."""
        cell = '<td class="n" style="--share:{:.2f}"><a href="../search/?any={}&amp;{}">{} <small>({})</small></a></td>'
        own = zip(found.cells[code.pk], queries, strict=True)
        return mark_safe(
            "".join(cell.format(p / most, code.pk, query, p, q) if q else "<td></td>" for (p, q), query in own)
        )

    context = {
        "study": study,
        "tab": "analysis",
        "facets": tables.FACETS,
        "facet": facet,
        "matrix": found,
        "page": page,
    }
    return render(
        request, "coding/matrix.html", context | {"rows": [(code, depth, cells(code)) for code, depth in page]}
    )


@in_study
def saturation(request: Request, study: Study, figure: bool = False) -> HttpResponse:
    form = GuestForm(request.GET if "base" in request.GET else None, label_suffix="")
    guest = form.cleaned_data | {"threshold": form.cleaned_data["threshold"] / 100} if form.is_valid() else {}
    found = tables.saturations(study, codings_of(study, request.user).standing(), **guest)
    group = request.GET.get("group", "Everyone")
    if not figure:
        context = {"study": study, "tab": "analysis", "form": form, "groups": list(found.items()), "group": group}
        return render(request, "coding/saturation.html", context)
    from explanations.drawing.figures import render as draw

    if group not in found:
        raise Http404
    return HttpResponse(draw(found[group], "svg", group), "image/svg+xml")


def in_words(estimate: agreement.Estimate) -> str:
    if estimate.value is None:
        return "undefined"
    return f"{estimate.value:z.2f}" + (" ({:z.2f} to {:z.2f})".format(*estimate.interval) if estimate.interval else "")


@lru_cache(maxsize=4)
def _measured(material: agreement.Material, codes: int, shown: tuple[int, ...]) -> agreement.Agreement:
    return agreement.measure(material, codes, list(shown))


@in_study
def agreement_table(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        set_blind(request.user, study, "blind" in request.POST)
        return redirect("agreement", study.pk)
    compared = tables.comparison(study, request.user, request.GET.getlist("coder"))
    page = Paginator(range(len(compared.codes)), ROWS).get_page(request.GET.get("page"))
    context: dict[str, Any] = {
        "study": study,
        "tab": "analysis",
        "compared": compared,
        "page": page,
        "measures": agreement.MEASURES.values(),
    }
    if compared.codes:
        found, codes = (
            _measured(compared.material, len(compared.codes), tuple(page)),
            Tree(study).codes,
        )
        *rows, overall = ([in_words(each) for each in row] for row in zip(*found.estimates.values(), strict=True))
        context |= {"units": found.units, "overall": overall}
        context["rows"] = [(codes[compared.codes[n]], found.coded[n], row) for n, row in zip(page, rows, strict=True)]
    return render(request, "coding/agreement.html", context)


def _in_context(passages: Passages, start: int, low: int, high: int, end: int) -> tuple[str, str, str]:
    before, after = passages.between(max(start, low - CONTEXT), low), passages.between(high, min(end, high + CONTEXT))
    if low - start > CONTEXT:
        before = "… " + before.split(" ", 1)[-1]
    if end - high > CONTEXT:
        after = after.rsplit(" ", 1)[0] + " …"
    return before, passages.between(low, high), after


def _basis_of_verdicts(codings: Codings) -> Basis:
    verdicts = dict(zip(codings.id.tolist(), codings.verdict.tolist(), strict=True))
    shown = [Coding(verdict=verdicts[pk]) for pk in sorted(verdicts)]
    return Basis.of(Coding._meta.label_lower, {"pk__in": sorted(verdicts)}, ["verdict"], shown)


@in_study
def disagreements(request: Request, study: Study) -> HttpResponse:
    if request.method == "POST":
        disputed = list(visible(study, request.user).filter(pk__in=numbers(request.POST.getlist("coding"))))
        actions.settle(request.user, study, disputed, "keep" in request.POST, request.POST.get("reason", "")[:1000])
        return back(request, study)
    compared, passages = tables.comparison(study, request.user, request.GET.getlist("coder")), passages_of(study)
    material, codings, width = compared.material, compared.codings, max(len(passages.start), 1)
    (code, unit, said), (marked_code, _, marked_unit, coding) = material.cells(), material.marks()
    keys, marked = code * width + unit, marked_code * width + marked_unit
    differ = said.sum(axis=1) < material.finished[unit].sum(axis=1)
    still_open = np.isin(keys, marked[codings.verdict[coding] == Coding.Verdict.OPEN])
    wanted = differ & (still_open != ("settled" in request.GET))
    if only := numbers(request.GET.getlist("code")):
        wanted &= np.isin(np.array(compared.codes, dtype=np.int64)[code], only)
    page = Paginator(np.flatnonzero(wanted)[np.argsort(unit[wanted], kind="stable")].tolist(), 20).get_page(
        request.GET.get("page")
    )
    codes, rows = Tree(study).codes, []
    interviews = (
        Interview.objects.of(study).select_related("participant").in_bulk(passages.interview[unit[list(page)]].tolist())
    )
    for cell in page:
        own, start, end = (
            codings.where(coding[marked == keys[cell]]),
            int(passages.start[unit[cell]]),
            int(passages.end[unit[cell]]),
        )
        low, high = max(int(own.start.min()), start), min(int(own.end.max()), end)
        rows.append(
            {
                "code": codes[compared.codes[code[cell]]],
                "interview": interviews[int(passages.interview[unit[cell]])],
                "place": "{}-{}".format(*divmod(start, SOURCE_STRIDE)),
                "parts": _in_context(passages, start, low, high, end),
                "codings": own.id.tolist(),
                "basis": _basis_of_verdicts(own),
                "verdict": Coding.Verdict(int(own.verdict.max())).label,
                "coders": [
                    (c, said[cell, n]) for n, c in enumerate(compared.chosen) if material.finished[unit[cell], n]
                ],
            }
        )
    context = {"study": study, "tab": "analysis", "rows": rows, "page": page, "undoable": undoable(request.user, study)}
    return render(request, "coding/disagreements.html", context)


@in_study
def history(request: Request, study: Study) -> HttpResponse:
    changes = Change.objects.of(study).select_related("user").order_by("-pk")
    if "everything" not in request.GET:
        changes = changes.exclude(action__in=_ROUTINE)
    page, codes = Paginator(changes, ROWS).get_page(request.GET.get("page")), Tree(study).codes
    blind, rows = is_blind(study, request.user), []
    for entry in page:
        ids = [entry.subject_id] * (entry.subject == Code._meta.label_lower) + [
            entry.details.get(key) for key in ("code", "other")
        ]
        ids += entry.details.get("more", [])
        named = [
            codes[pk]
            for pk in ids
            if pk in codes and not (blind and entry.user != request.user and "code" in entry.details)
        ]
        details = [
            f"{key}: {value}".replace("_", " ")
            for key, value in entry.details.items()
            if key in ("role", "action", "replaced", "blind", "consents", "offset")
        ]
        about = "" if named else f"{entry.subject.rpartition('.')[2]} {entry.subject_id}"
        rows.append((entry, entry.in_words.capitalize(), named, "; ".join(filter(None, [about, *details]))))
    return render(
        request,
        "coding/history.html",
        {"study": study, "tab": "history", "rows": rows, "page": page, "undoable": undoable(request.user, study)},
    )
