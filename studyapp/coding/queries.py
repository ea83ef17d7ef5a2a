"""These functions narrow down a study's codings for a search, and find passages that resemble coded ones."""

from collections.abc import Sequence

import numpy as np

from analysis.qualitative import retrieval
from studyapp.coding import tables
from studyapp.coding.codebook import Tree
from studyapp.coding.index import Bools, Codings, overlapping
from studyapp.coding.passages import Passages, passages_of
from studyapp.core.models import Study

SCOPES = {"overlap": "overlapping words", "passage": "the same passage", "interview": "the same interview"}
"""These say how near two codings must be to count as occurring together."""


def combine_codes(
    study: Study, codings: Codings, tree: Tree, scope: str, *, any_of: list[int], all_of: list[int], none_of: list[int]
) -> Codings:
    """Select codings by their codes. A code always includes those under it.

    Args:
        study: The study.
        codings: The codings to search.
        tree: The study's codes.
        scope: One of `SCOPES`.
        any_of: A match has one of these codes. If there are none, it has the first of `all_of`, or else any code.
        all_of: Each of these codes occurs together with a match.
        none_of: None of these codes does.
    """
    matches = codings
    if wanted := any_of or all_of[:1]:
        families = [member for code_id in wanted for member in tree.family(code_id)]
        matches = codings.with_codes(families)
    for code_id in all_of:
        required = codings.with_codes(tree.family(code_id))
        matches = matches.where(_occurs_with(study, matches, required, scope))
    for code_id in none_of:
        excluded = codings.with_codes(tree.family(code_id))
        matches = matches.where(~_occurs_with(study, matches, excluded, scope))
    return matches


def _occurs_with(study: Study, codings: Codings, others: Codings, scope: str) -> Bools:
    """Return, for each coding, whether any of the others is within the scope of it."""
    if scope == "interview":
        return np.isin(codings.interview, others.interview)
    start, end = codings.start, codings.end
    if scope == "passage" and len(start):  # Widen each range to the passages that it touches.
        passages = passages_of(study)
        first = (np.searchsorted(passages.start, start, "right") - 1).clip(0)
        last = np.searchsorted(passages.end, end).clip(max=len(passages.end) - 1)
        start = np.minimum(start, passages.start[first])
        end = np.maximum(end, passages.end[last])
    return overlapping(start, end, others.start, others.end)


def in_column(study: Study, codings: Codings, facet: str, heading: str | None) -> Codings:
    """Keep the codings that the matrix of this facet counts under one heading."""
    headings, column_of_coding = tables.facet_columns(codings, tables.facet_labels(study, facet), facet)
    is_wanted_column = np.array([candidate == heading for candidate in headings], dtype=bool)
    return codings.where(is_wanted_column[column_of_coding])


def with_words(study: Study, codings: Codings, words: str) -> Codings:
    """Keep the codings whose quotations match the words of a search."""
    texts = [retrieval.folded(text) for text in quoted_texts(passages_of(study), codings)]
    return codings.where(np.array(retrieval.matching(texts, words), dtype=np.int64))


def quoted_texts(passages: Passages, codings: Codings, limit: int | None = None) -> list[str]:
    """Return the quoted words of each coding, or of the first `limit` codings."""
    ranges = zip(codings.start[:limit].tolist(), codings.end[:limit].tolist(), strict=True)
    return [passages.between(start, end) for start, end in ranges]


def similar_passages(passages: Passages, examples: Sequence[str], coded: Codings) -> list[int]:
    """Return the rows of the passages that resemble the examples, best first, except those that `coded` touches."""
    is_coded = overlapping(passages.start, passages.end, coded.start, coded.end)
    return [row for row in retrieval.similar(passages.folded, examples) if not is_coded[row]]
