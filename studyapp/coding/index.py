"""A study's codings as arrays, so that tables and searches take a fixed number of queries."""

import threading
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain

import numpy as np
from django.contrib.auth.models import User
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from studyapp.coding.codebook import Tree
from studyapp.coding.models import Coding, Finished
from studyapp.core.access import Right, rights_of
from studyapp.core.models import Action, Change, Study
from studyapp.interviews.models import Source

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


def as_array(rows: QuerySet, width: int) -> Ints:
    try:
        query = rows.query.sql_with_params()
    except EmptyResultSet:
        return np.empty((0, width), dtype=np.int64)
    with connection.cursor() as cursor:  # Django's own loop over rows would double the time.
        cursor.execute(*query)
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


_KEEP_CODINGS = {
    *(
        Action.CONDUCT,
        Action.SAVE_RESPONSE,
        Action.RECORD_AUDIO,
        Action.ADD_MEMO,
        Action.EDIT_MEMO,
        Action.DELETE_MEMO,
        Action.QUICK_CODE,
        Action.EXPORT,
    ),
    *(
        Action.START_INTERVIEW,
        Action.ISSUE_LINK,
        Action.DESCRIBE_CODE,
        Action.RENAME_CODE,
        Action.MOVE_CODE,
        Action.LINK_CODES,
    ),
}
_OF_ONE_CODING = {Action.APPLY_CODE, Action.REMOVE_CODING, Action.MARK_NEGATIVE_CASE, Action.UNMARK_NEGATIVE_CASE}
_OF_ONE_SOURCE = {Action.SAVE_TEXT, Action.CORRECT_TEXT}
_FOLLOWED = 500


class _Followed:
    """What one reader sees. The change log says which rows to read again; after any other change, all are."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.last: tuple[int, datetime] | None = None
        self.codings: Codings | None = None


@lru_cache(maxsize=32)
def _followed(study: Study, created: datetime, user: User | None) -> _Followed:
    return _Followed()


def codings_of(study: Study, user: User | None) -> Codings:
    """In the order of their IDs."""
    user = user if is_blind(study, user) else None
    known, log = _followed(study, study.created, user), Change.objects.of(study).order_by("-pk")
    with known.lock:
        since = log.filter(pk__gte=known.last[0])[:_FOLLOWED] if known.last else log[:1]
        changes = list(since.values_list("pk", "time", "action", "subject_id"))
        actions = {action for _, _, action, _ in changes[:-1]} - _KEEP_CODINGS
        rows, old = visible(study, user), known.codings
        if old is None or not changes or changes[-1][:2] != known.last or actions - _OF_ONE_CODING - _OF_ONE_SOURCE:
            old = _read(study, rows)
        elif actions:
            ids, sources = (
                [pk for _, _, action, pk in changes[:-1] if action in own] for own in (_OF_ONE_CODING, _OF_ONE_SOURCE)
            )
            ids += Coding.objects.of(study).filter(quotation__source__in=sources).values_list("pk", flat=True)
            new = _read(study, rows.filter(pk__in=ids))
            kept = old.where(~np.isin(old.id, ids) & ~np.isin(old.start // SOURCE_STRIDE, sources))
            places = np.searchsorted(kept.id, new.id)
            old = Codings(
                **{name: np.insert(values, places, getattr(new, name)) for name, values in vars(kept).items()}
            )
        known.codings, known.last = old, changes[0][:2] if changes else None
        return old


def _read(study: Study, rows: QuerySet[Coding]) -> Codings:
    own = "pk", "quotation", "code", "coder", "verdict", "negative"
    places = "quotation__start", "quotation__end", Coalesce("quotation__step", 0), "quotation__source"
    table = as_array(rows.values_list(*own, *places), 10)
    *first, start, end, step, source = np.ascontiguousarray(table[np.argsort(table[:, 0])].T)
    sources = as_array(
        Source.objects.of(study).order_by("pk").values_list("pk", "interview", "interview__participant"), 3
    )
    people = sources[np.searchsorted(sources[:, 0], source), 1:].T
    return Codings(*[*first, source * SOURCE_STRIDE + start, source * SOURCE_STRIDE + end, step, *people])


def overlapping(start: Ints, end: Ints, other_start: Ints, other_end: Ints) -> NDArray[np.bool_]:
    """For each range, whether any of the others shares a character with it."""
    order = np.argsort(other_start)
    reach = np.r_[0, np.maximum.accumulate(other_end[order])]
    return np.asarray(reach[np.searchsorted(other_start[order], end)] > start)
