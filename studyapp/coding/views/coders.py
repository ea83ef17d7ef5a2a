"""These views show how well coders agree, and let them settle where they do not."""

from functools import lru_cache
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from analysis.qualitative import agreement
from studyapp.coding import actions
from studyapp.coding.codebook import Tree
from studyapp.coding.comparison import Cells, Comparison, Disagreement, compare_coders, estimate_in_words
from studyapp.coding.forms import posted_reason
from studyapp.coding.index import Codings, visible
from studyapp.coding.listings import ROWS_PER_PAGE, interviews_of_passages, requested_page
from studyapp.coding.models import Coding
from studyapp.coding.passages import Passages
from studyapp.coding.responses import redirect_back
from studyapp.core.access import Request, in_study
from studyapp.core.actions import set_blind, undoable
from studyapp.core.forms import numbers
from studyapp.core.models import Study
from studyapp.core.submissions import Basis

_DISAGREEMENTS_PER_PAGE = 20
_CONTEXT_LENGTH = 300
"""At most this many characters of a passage are shown on each side of the disputed words."""


@in_study
def agreement_table(request: Request, study: Study) -> HttpResponse:
    """Show the measures of agreement for each code and overall. A POST sets whether coding is blind."""
    if request.method == "POST":
        set_blind(request.user, study, "blind" in request.POST)
        return redirect("agreement", study.pk)

    comparison = compare_coders(study, request.user, request.GET.getlist("coder"))
    page = requested_page(request, range(len(comparison.codes)), ROWS_PER_PAGE)
    context: dict[str, Any] = {
        "study": study,
        "tab": "analysis",
        "compared": comparison,
        "page": page,
        "measures": agreement.MEASURES.values(),
    }
    if comparison.codes:
        context |= _agreement_rows(study, comparison, tuple(page))
    return render(request, "coding/agreement.html", context)


def _agreement_rows(study: Study, comparison: Comparison, shown: tuple[int, ...]) -> dict[str, Any]:
    """Return the table's context for the codes at these positions in the comparison, and for all codes together."""
    measured = _measure(comparison.material, len(comparison.codes), shown)
    cells_by_row = []
    for estimates in zip(*measured.estimates.values(), strict=True):
        cells_by_row.append([estimate_in_words(estimate) for estimate in estimates])
    overall = cells_by_row.pop()

    codes = Tree(study).codes
    rows = [
        (codes[comparison.codes[position]], measured.coded[position], cells)
        for position, cells in zip(shown, cells_by_row, strict=True)
    ]
    return {"units": measured.units, "overall": overall, "rows": rows}


@lru_cache(maxsize=4)
def _measure(material: agreement.Material, code_count: int, shown: tuple[int, ...]) -> agreement.Agreement:
    """Measure agreement, and keep the result so that an unchanged study is not resampled again."""
    return agreement.measure(material, code_count, list(shown))


@in_study
def disagreements(request: Request, study: Study) -> HttpResponse:
    """List the open disagreements, or the settled ones. A POST keeps or drops the codings of one."""
    if request.method == "POST":
        disputed = visible(study, request.user).filter(pk__in=numbers(request.POST.getlist("coding")))
        actions.settle(request.user, study, list(disputed), "keep" in request.POST, posted_reason(request))
        return redirect_back(request, study)

    comparison = compare_coders(study, request.user, request.GET.getlist("coder"))
    cells = Cells(comparison)
    disputed_cells = cells.disputed(settled="settled" in request.GET, code_ids=numbers(request.GET.getlist("code")))
    page = requested_page(request, disputed_cells, _DISAGREEMENTS_PER_PAGE)
    shown = [cells.disagreement(cell) for cell in page]
    context = {
        "study": study,
        "tab": "analysis",
        "rows": _disagreement_rows(study, comparison.passages, shown),
        "page": page,
        "undoable": undoable(request.user, study),
    }
    return render(request, "coding/disagreements.html", context)


def _disagreement_rows(study: Study, passages: Passages, shown: list[Disagreement]) -> list[dict[str, Any]]:
    """Return what the template shows of each disagreement."""
    codes = Tree(study).codes
    interviews = interviews_of_passages(study, passages, [disagreement.passage for disagreement in shown])
    return [
        {
            "code": codes[disagreement.code_id],
            "interview": interview,
            "place": passages.anchor(disagreement.passage),
            "parts": _words_in_context(passages, disagreement),
            "codings": disagreement.codings.id.tolist(),
            "basis": _basis_of_verdicts(disagreement.codings),
            "verdict": Coding.Verdict(int(disagreement.codings.verdict.max())).label,
            "coders": disagreement.votes,
        }
        for disagreement, interview in zip(shown, interviews, strict=True)
    ]


def _words_in_context(passages: Passages, disagreement: Disagreement) -> tuple[str, str, str]:
    """Return the passage's text before the disputed words, those words, and its text after them."""
    passage_start = int(passages.start[disagreement.passage])
    passage_end = int(passages.end[disagreement.passage])
    start = max(int(disagreement.codings.start.min()), passage_start)
    end = min(int(disagreement.codings.end.max()), passage_end)

    before = passages.between(max(passage_start, start - _CONTEXT_LENGTH), start)
    if start - passage_start > _CONTEXT_LENGTH:
        before = "… " + before.split(" ", 1)[-1]  # The first word may have been cut.
    after = passages.between(end, min(passage_end, end + _CONTEXT_LENGTH))
    if passage_end - end > _CONTEXT_LENGTH:
        after = after.rsplit(" ", 1)[0] + " …"
    return before, passages.between(start, end), after


def _basis_of_verdicts(codings: Codings) -> Basis:
    """Record the verdicts that the page shows, without a query, so that its form is refused once they have changed."""
    verdict_of = dict(zip(codings.id.tolist(), codings.verdict.tolist(), strict=True))
    ids = sorted(verdict_of)
    shown = [Coding(verdict=verdict_of[pk]) for pk in ids]
    return Basis.of(Coding._meta.label_lower, {"pk__in": ids}, ["verdict"], shown)
