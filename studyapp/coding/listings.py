"""These functions cut quotations and passages into pages, and return what the templates need to list them."""

from typing import Any

import numpy as np
from django.core.paginator import Page, Paginator
from django.db.models import Prefetch, QuerySet

from studyapp.coding import tables
from studyapp.coding.index import Codings, visible
from studyapp.coding.models import Quotation
from studyapp.coding.passages import Passages, passages_of
from studyapp.core.access import Request
from studyapp.core.models import Study
from studyapp.interviews.models import Interview

RESULTS_PER_PAGE = 40
ROWS_PER_PAGE = 100
"""A table's rows are short, so a page has more of them than of quotations or passages."""


def requested_page(request: Request, items: Any, per_page: int) -> Page:
    """Return the page of a sequence or a query that the address asks for."""
    return Paginator(items, per_page).get_page(request.GET.get("page"))


def quotations_to_show(request: Request, study: Study) -> QuerySet[Quotation]:
    """Return a study's quotations, each with its speaker, its step and the codings that the user may see."""
    codings = visible(study, request.user).select_related("code", "coder").order_by("pk")
    return (
        Quotation.objects.of(study)
        .select_related("source__interview__participant", "step__run__patient")
        .defer("source__text", "step__run__whole_score")
        .prefetch_related(Prefetch("codings", codings))
    )


def quotations_by_group(request: Request, study: Study, codings: Codings) -> dict[str, Any]:
    """Return the context for one page of these codings' quotations, with a column for each group of participants."""
    ids_by_group = _quotation_ids_by_group(study, codings)
    column_count = max(len(ids_by_group), 1)
    per_column = max(RESULTS_PER_PAGE // column_count, 1)
    longest_column = max((len(ids) for ids in ids_by_group.values()), default=0)
    page = requested_page(request, range(longest_column), per_column)
    on_page = slice((page.number - 1) * per_column, page.number * per_column)

    shown_ids = [pk for ids in ids_by_group.values() for pk in ids[on_page]]
    quotations = quotations_to_show(request, study).in_bulk(shown_ids)
    columns = []
    for group, ids in ids_by_group.items():
        shown = [quotations[pk] for pk in ids[on_page] if pk in quotations]
        columns.append((group, len(ids), shown))
    return {
        "columns": columns,
        "page": page,
        "count": sum(len(ids) for ids in ids_by_group.values()),
        "people": len(np.unique(codings.participant)),
    }


def _quotation_ids_by_group(study: Study, codings: Codings) -> dict[str, list[int]]:
    """Return the IDs of the codings' quotations for each group that has any, in the order of the text."""
    groups, column_of_coding = tables.facet_columns(codings, tables.facet_labels(study, "group"), "group")
    text_order = np.argsort(codings.start, kind="stable")
    _, first_mentions = np.unique(codings.quotation[text_order], return_index=True)
    one_row_per_quotation = text_order[np.sort(first_mentions)]
    quotation_ids = codings.quotation[one_row_per_quotation]
    column_of_quotation = column_of_coding[one_row_per_quotation]

    ids_by_group = {}
    for column, group in enumerate(groups):
        if ids := quotation_ids[column_of_quotation == column].tolist():
            ids_by_group[group] = ids
    return ids_by_group


def interviews_of_passages(study: Study, passages: Passages, rows: list[int]) -> list[Interview]:
    """Return the interview of each of these rows of `passages`, with its participant, in one query."""
    interview_ids = passages.interview[rows].tolist()
    interviews = Interview.objects.of(study).select_related("participant").in_bulk(interview_ids)
    return [interviews[pk] for pk in interview_ids]


def passage_list(request: Request, study: Study, rows: list[int]) -> dict[str, Any]:
    """Return the context for one page of these rows of the study's passages."""
    passages = passages_of(study)
    page = requested_page(request, rows, RESULTS_PER_PAGE)
    shown = []
    for row, interview in zip(page, interviews_of_passages(study, passages, list(page)), strict=True):
        text = passages.between(int(passages.start[row]), int(passages.end[row]))
        shown.append({"interview": interview, "text": text, "place": passages.anchor(row)})
    return {"passages": shown, "page": page, "count": len(rows)}
