"""These views serve constant comparison: searches, single quotations, and passages that look alike."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.qualitative import retrieval
from studyapp.coding import actions, listings, queries, tables
from studyapp.coding.codebook import Tree
from studyapp.coding.forms import code_options
from studyapp.coding.index import codings_of
from studyapp.coding.models import Code, Quotation
from studyapp.coding.passages import passages_of
from studyapp.core.access import Request, in_study
from studyapp.core.forms import numbers
from studyapp.core.models import Study

_CODE_LISTS = {"any": "Any of", "all": "And all of", "none": "But none of"}
"""The names and labels of the search form's three lists of codes."""
_MOST_CODES_IN_A_LIST = 100
_LONGEST_SEARCH = 500
_MOST_EXAMPLES = 200


@in_study
def search(request: Request, study: Study) -> HttpResponse:
    """Search the study. Words alone find passages, and any choice of codes finds quotations."""
    tree = Tree(study)
    words = request.GET.get("q", "").strip()[:_LONGEST_SEARCH]
    scope = request.GET.get("scope", "overlap")
    chosen = {name: _chosen_codes(request, name, tree) for name in _CODE_LISTS}
    context: dict[str, Any] = {
        "study": study,
        "tab": "search",
        "words": words,
        "scopes": queries.SCOPES,
        "scope": scope,
        "selects": [(name, label, code_options(tree, chosen[name])) for name, label in _CODE_LISTS.items()],
    }
    if any(chosen.values()):
        context |= _search_quotations(request, study, tree, chosen, scope, words)
    elif words:
        rows = retrieval.matching(passages_of(study).folded, words)
        context |= listings.passage_list(request, study, rows)
    return render(request, "coding/search.html", context)


def _chosen_codes(request: Request, list_name: str, tree: Tree) -> list[int]:
    ids = numbers(request.GET.getlist(list_name))[:_MOST_CODES_IN_A_LIST]
    return [pk for pk in ids if pk in tree.codes]


def _search_quotations(
    request: Request, study: Study, tree: Tree, chosen: dict[str, list[int]], scope: str, words: str
) -> dict[str, Any]:
    """Return the context that lists the quotations with the chosen codes which pass the address's other filters."""
    context = {}
    codings = codings_of(study, request.user).not_dropped()
    matches = queries.combine_codes(
        study, codings, tree, scope, any_of=chosen["any"], all_of=chosen["all"], none_of=chosen["none"]
    )
    facet = request.GET.get("by", "")
    if facet in tables.FACETS:  # The reader came from a cell of the matrix.
        heading = request.GET.get("value")
        matches = queries.in_column(study, matches, facet, heading)
        context["only"] = f"{tables.FACETS[facet]}: {heading}"
    if "negative" in request.GET:
        matches = matches.where(matches.negative > 0)
    if words:
        matches = queries.with_words(study, matches, words)
    return context | listings.quotations_by_group(request, study, matches)


@in_study
def like_code(request: Request, study: Study, code_id: int) -> HttpResponse:
    """Suggest passages that resemble a code's name and quotations, and do not have the code yet."""
    code = get_object_or_404(Code.objects.of(study), pk=code_id)
    coded = codings_of(study, request.user).not_dropped().with_codes(Tree(study).family(code.pk))
    passages = passages_of(study)
    examples = [code.name, *queries.quoted_texts(passages, coded, _MOST_EXAMPLES)]
    return _render_similar(request, study, code, queries.similar_passages(passages, examples, coded))


@in_study
def like_quotation(request: Request, study: Study, quotation_id: int) -> HttpResponse:
    """Suggest passages that resemble a quotation, and have none of its codes yet."""
    quotation = get_object_or_404(Quotation.objects.of(study), pk=quotation_id)
    codings = codings_of(study, request.user).not_dropped()
    code_ids = codings.code[codings.quotation == quotation.pk].tolist()
    rows = queries.similar_passages(passages_of(study), [quotation.text], codings.with_codes(code_ids))
    return _render_similar(request, study, quotation, rows)


def _render_similar(request: Request, study: Study, subject: Code | Quotation, rows: list[int]) -> HttpResponse:
    best = listings.passage_list(request, study, rows[: listings.RESULTS_PER_PAGE])
    return render(request, "coding/similar.html", {"study": study, "tab": "search", "subject": subject, **best})


@in_study
def quotation_page(request: Request, study: Study, quotation_id: int) -> HttpResponse:
    """Show a quotation. A POST confirms that its codes still fit after an edit."""
    quotation = get_object_or_404(listings.quotations_to_show(request, study), pk=quotation_id)
    if request.method == "POST":
        actions.accept_edit(request.user, quotation)
        return redirect(quotation)
    return render(request, "coding/quotation_page.html", {"study": study, "tab": "codebook", "quotation": quotation})
