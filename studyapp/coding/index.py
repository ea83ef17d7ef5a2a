"""A study's codings and passages as arrays, so that tables and searches take a fixed number of queries."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count, Max, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from analysis.qualitative.retrieval import folded
from studyapp.coding.codebook import Tree
from studyapp.coding.models import Coding, Finished
from studyapp.core.access import Right, rights_of
from studyapp.core.models import Change, Study
from studyapp.interviews.models import Source
from studyapp.transcripts.models import SEPARATOR, Turn

Ints = NDArray[np.int64]
SOURCE_STRIDE = 2**28
"""A source's ID times this, plus an offset in it, is a place on one line through the whole study."""


def is_blind(study: Study, user: User | None) -> bool:
    return bool(study.blind and user and Right.CODE in rights_of(user, study))


def visible(study: Study, user: User | None) -> QuerySet[Coding]:
    """In a blind study, a coder's own codings and those of interviews that they have finished. None sees all."""
    codings = Coding.objects.of(study)
    if not is_blind(study, user):
        return codings
    done = Finished.objects.of(study).filter(coder__user=user).values("interview")
    return codings.filter(Q(coder__user=user) | Q(quotation__source__interview__in=done))


def _array(rows: QuerySet, width: int) -> Ints:
    with connection.cursor() as cursor:  # Django's own loop over rows would double the time.
        cursor.execute(*rows.query.sql_with_params())
        return np.fromiter(chain.from_iterable(cursor.fetchall()), np.int64).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Codings:
    """One entry a coding. `start` and `end` are on the study's line, and `step` is 0 for none."""

    id: Ints
    quotation: Ints
    code: Ints
    coder: Ints
    verdict: Ints
    negative: Ints
    start: Ints
    end: Ints
    step: Ints
    interview: Ints
    participant: Ints

    def where(self, chosen: NDArray[np.bool_] | Ints) -> "Codings":
        return Codings(**{name: values[chosen] for name, values in vars(self).items()})

    def of(self, codes: list[int]) -> "Codings":
        return self.where(np.isin(self.code, codes))

    def standing(self) -> "Codings":
        return self.where(self.verdict != Coding.Verdict.DROPPED)

    def rolled_up(self, tree: Tree) -> tuple[Ints, Ints]:
        """Each coding's position with its code, and again with each code above that."""
        parents = np.zeros(max(tree.codes, default=0) + 1, dtype=np.int64)
        parents[list(tree.codes)] = [code.parent_id or 0 for code in tree.codes.values()]
        rows, codes = [np.flatnonzero(self.code < len(parents))], [self.code[self.code < len(parents)]]
        while (above := parents[codes[-1]]).any():
            rows.append(rows[-1][above > 0])
            codes.append(above[above > 0])
        return np.concatenate(rows), np.concatenate(codes)


def distinct_counts(groups: Ints, things: Ints) -> dict[int, int]:
    """How many different things each group has."""
    keys = np.sort(groups << 32 | things)
    found, counts = np.unique(keys[np.diff(keys, prepend=-1) > 0] >> 32, return_counts=True)
    return dict(zip(found.tolist(), counts.tolist(), strict=True))


def codings_of(study: Study, user: User | None) -> Codings:
    latest = Change.objects.of(study).order_by("-pk").values_list("pk", "time").first()
    return _codings(study, user if is_blind(study, user) else None, latest)


@lru_cache(maxsize=8)
def _codings(study: Study, user: User | None, version: object) -> Codings:
    own = "pk", "quotation", "code", "coder", "verdict", "negative"
    places = "quotation__start", "quotation__end", Coalesce("quotation__step", 0), "quotation__source"
    *first, start, end, step, source = _array(visible(study, user).values_list(*own, *places), 10).T
    sources = _array(
        Source.objects.of(study).order_by("pk").values_list("pk", "interview", "interview__participant"), 3
    )
    people = sources[np.searchsorted(sources[:, 0], source), 1:].T
    return Codings(*[*first, source * SOURCE_STRIDE + start, source * SOURCE_STRIDE + end, step, *people])


def passage_edges(text: str, turn_starts: list[int]) -> list[tuple[int, int]]:
    """The turns of a transcript, or else the lines that have words."""
    if not turn_starts:
        return [line.span() for line in re.finditer(r"[^\S\n]*\S[^\n]*", text)]
    return list(zip(turn_starts, [*(start - len(SEPARATOR) for start in turn_starts[1:]), len(text)], strict=True))


@dataclass(frozen=True, eq=False)
class Passages:
    """In order along the study's line."""

    start: Ints
    end: Ints
    interview: Ints
    sources: dict[int, str]

    def between(self, start: int, end: int) -> str:
        source, first = divmod(start, SOURCE_STRIDE)
        return self.sources[source][first : first + end - start]

    @cached_property
    def folded(self) -> list[str]:
        return [
            folded(self.between(start, end)) for start, end in zip(self.start.tolist(), self.end.tolist(), strict=True)
        ]


def passages_of(study: Study) -> Passages:
    version = Source.objects.of(study).aggregate(Count("pk"), Max("pk"), Sum("revision"))
    return _passages(study, (study.created, *version.values()))


@lru_cache(maxsize=2)
def _passages(study: Study, version: object) -> Passages:
    turns = _array(Turn.objects.of(study).order_by().values_list("source", "start"), 2)
    starts = np.sort(turns[:, 0] * SOURCE_STRIDE + turns[:, 1])
    parts, texts = [np.empty((0, 3), dtype=np.int64)], {}
    for pk, interview, texts[pk] in Source.objects.of(study).order_by("pk").values_list("pk", "interview", "text"):
        low, high = np.searchsorted(starts, [pk * SOURCE_STRIDE, (pk + 1) * SOURCE_STRIDE])
        edges = np.array(passage_edges(texts[pk], (starts[low:high] % SOURCE_STRIDE).tolist()), dtype=np.int64).reshape(
            -1, 2
        )
        parts.append(np.column_stack([edges + pk * SOURCE_STRIDE, np.full(len(edges), interview)]))
    start, end, interviews = np.concatenate(parts).T.copy()
    return Passages(start, end, interviews, texts)


def overlapping(start: Ints, end: Ints, other_start: Ints, other_end: Ints) -> NDArray[np.bool_]:
    """For each range, whether any of the others shares a character with it."""
    order = np.argsort(other_start)
    reach = np.r_[0, np.maximum.accumulate(other_end[order])]
    return np.asarray(reach[np.searchsorted(other_start[order], end)] > start)
