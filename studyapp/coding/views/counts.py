"""These views count codes over the whole study: the matrix of codes by a facet, and saturation."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.html import escape
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

from analysis.qualitative.saturation import Saturation
from studyapp.coding import tables
from studyapp.coding.codebook import Tree
from studyapp.coding.forms import SaturationForm
from studyapp.coding.index import codings_of
from studyapp.coding.listings import ROWS_PER_PAGE, requested_page
from studyapp.core.access import Request, in_study
from studyapp.core.models import Study


@in_study
def matrix(request: Request, study: Study) -> HttpResponse:
    """Show how many participants and quotations each code has, by explanation, model, patient or group."""
    facet = request.GET.get("by", "explanation")
    if facet not in tables.FACETS:
        raise Http404
    tree = Tree(study)
    page = requested_page(request, list(tree.walk()), ROWS_PER_PAGE)
    codings = codings_of(study, request.user).not_dropped()
    counts = tables.matrix(study, codings, tree, facet, [code.pk for code, _ in page])
    html_by_code = _cells_as_html(counts, facet)
    context = {
        "study": study,
        "tab": "analysis",
        "facets": tables.FACETS,
        "facet": facet,
        "matrix": counts,
        "page": page,
        "rows": [(code, depth, html_by_code[code.pk]) for code, depth in page],
    }
    return render(request, "coding/matrix.html", context)


def _cells_as_html(counts: tables.Matrix, facet: str) -> dict[int, str]:
    """Return each code's `<td>` elements, which link to their quotations. A template is too slow for thousands."""
    filters = [escape(urlencode({"by": facet, "value": heading})) for heading in counts.columns]
    most_people = max((people for row in counts.cells.values() for people, _ in row), default=0)
    html_by_code: dict[int, str] = {}
    for code_id, row in counts.cells.items():
        cells = []
        for (people, quotations), column_filter in zip(row, filters, strict=True):
            if not quotations:
                cells.append("<td></td>")
                continue
            link = f'<a href="../search/?any={code_id}&amp;{column_filter}">{people} <small>({quotations})</small></a>'
            cells.append(f'<td class="n" style="--share:{people / most_people:.2f}">{link}</td>')
        html_by_code[code_id] = mark_safe("".join(cells))
    return html_by_code


@in_study
def saturation(request: Request, study: Study) -> HttpResponse:
    """Show when new interviews stopped adding codes, for everyone and for each group."""
    form, by_group = _assess_saturation(request, study)
    context = {
        "study": study,
        "tab": "analysis",
        "form": form,
        "groups": list(by_group.items()),
        "group": request.GET.get("group", tables.EVERYONE),
    }
    return render(request, "coding/saturation.html", context)


@in_study
def saturation_figure(request: Request, study: Study) -> HttpResponse:
    """Draw the new codes of each interview, for the group that the address names."""
    from explanations.drawing import figures  # It loads matplotlib.

    _, by_group = _assess_saturation(request, study)
    group = request.GET.get("group", tables.EVERYONE)
    if group not in by_group:
        raise Http404
    return HttpResponse(figures.render(by_group[group], "svg", group), "image/svg+xml")


def _assess_saturation(request: Request, study: Study) -> tuple[SaturationForm, dict[str, Saturation]]:
    """Return the form with the address's parameters, and each group's saturation under them or the defaults."""
    is_filled_in = "base" in request.GET
    form = SaturationForm(request.GET if is_filled_in else None, label_suffix="")
    codings = codings_of(study, request.user).not_dropped()
    return form, tables.saturations(study, codings, **form.parameters())
