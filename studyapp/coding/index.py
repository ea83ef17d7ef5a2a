"""This module holds a study's codings as arrays, so that tables and searches take a fixed number of queries.

All of a study's texts are laid end to end on one *line*. A place on it is a source's ID times `SOURCE_STRIDE`, plus an
offset in that source. Ranges in different sources never overlap there, so one array operation covers the whole study.
"""

import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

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
Bools = NDArray[np.bool_]

SOURCE_STRIDE = 2**28
"""The room that each source has on the study's line, in code points."""
NO_STEP = 0
"""This stands in for a step's ID where nothing was on screen."""

_CHANGE_NO_CODING = {
    Action.ADD_MEMO,
    Action.CONDUCT,
    Action.DELETE_MEMO,
    Action.DESCRIBE_CODE,
    Action.EDIT_MEMO,
    Action.EXPORT,
    Action.ISSUE_LINK,
    Action.LINK_CODES,
    Action.MOVE_CODE,
    Action.QUICK_CODE,
    Action.RECORD_AUDIO,
    Action.RENAME_CODE,
    Action.SAVE_RESPONSE,
    Action.START_INTERVIEW,
}
_CHANGE_ONE_CODING = {Action.APPLY_CODE, Action.REMOVE_CODING, Action.MARK_NEGATIVE_CASE, Action.UNMARK_NEGATIVE_CASE}
_CHANGE_ONE_SOURCE = {Action.SAVE_TEXT, Action.CORRECT_TEXT}
_FOLLOWED_ACTIONS = _CHANGE_NO_CODING | _CHANGE_ONE_CODING | _CHANGE_ONE_SOURCE
"""After any other action, the cached codings are all read again."""
_MOST_CHANGES_FOLLOWED = 500


def is_blind(study: Study, user: User | None) -> bool:
    """Return whether the user codes in a blind study, and so must not see others' codings too early."""
    if user is None or not study.blind:
        return False
    return Right.CODE in rights_of(user, study)


def visible(study: Study, user: User | None) -> QuerySet[Coding]:
    """Return the codings that a user may see, or all of them for None.

    In a blind study, a coder sees their own codings and those of the interviews that they have finished.
    """
    codings = Coding.objects.of(study)
    if not is_blind(study, user):
        return codings
    finished = Finished.objects.of(study).filter(coder__user=user).values("interview")
    return codings.filter(Q(coder__user=user) | Q(quotation__source__interview__in=finished))


def as_array(rows: QuerySet, width: int) -> Ints:
    """Run a `values_list` query of `width` integer columns, and return an array with shape (rows, width)."""
    try:
        sql, parameters = rows.query.sql_with_params()
    except EmptyResultSet:
        return np.empty((0, width), dtype=np.int64)
    with connection.cursor() as cursor:  # Django's own loop over rows would double the time.
        cursor.execute(sql, parameters)
        values = chain.from_iterable(cursor.fetchall())
        return np.fromiter(values, np.int64).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Codings:
    """This is a table of codings. Each field is a column with one entry for each coding, and most hold IDs."""

    id: Ints
    quotation: Ints
    code: Ints
    coder: Ints
    verdict: Ints
    """A value of `Coding.Verdict`."""
    negative: Ints
    """1 for a negative case, and otherwise 0."""
    start: Ints
    end: Ints
    """The quotation's range on the study's line."""
    step: Ints
    """The step that was on screen, or `NO_STEP`."""
    interview: Ints
    participant: Ints

    def where(self, rows: Bools | Ints) -> "Codings":
        """Return the rows that a mask or an array of positions selects."""
        return Codings(**{name: column[rows] for name, column in vars(self).items()})

    def with_codes(self, code_ids: list[int]) -> "Codings":
        return self.where(np.isin(self.code, code_ids))

    def not_dropped(self) -> "Codings":
        """Leave out the codings that were dropped when a disagreement was settled."""
        return self.where(self.verdict != Coding.Verdict.DROPPED)

    def rolled_up(self, tree: Tree) -> tuple[Ints, Ints]:
        """List each coding once for its own code, and again for each code above that one in the tree.

        Returns:
            Two arrays of equal length: rows of this table, and the ID of the code that each counts for.
        """
        parent_of = np.zeros(max(tree.codes, default=0) + 1, dtype=np.int64)  # A top-level code has 0.
        parent_of[list(tree.codes)] = [code.parent_id or 0 for code in tree.codes.values()]
        rows = np.flatnonzero(self.code < len(parent_of))  # A code may be newer than the tree.
        codes = self.code[rows]
        rows_by_level = [rows]
        codes_by_level = [codes]
        while len(rows):
            parents = parent_of[codes]
            rows = rows[parents > 0]
            codes = parents[parents > 0]
            rows_by_level.append(rows)
            codes_by_level.append(codes)
        return np.concatenate(rows_by_level), np.concatenate(codes_by_level)


def distinct_counts(keys: Ints, values: Ints) -> dict[int, int]:
    """Count the different values that go with each key, given two arrays of equal length."""
    pairs = np.sort(keys << 32 | values)  # One sort of packed pairs is far quicker than `np.unique` over rows.
    is_first_of_its_kind = np.diff(pairs, prepend=-1) > 0
    distinct_keys, counts = np.unique(pairs[is_first_of_its_kind] >> 32, return_counts=True)
    return dict(zip(distinct_keys.tolist(), counts.tolist(), strict=True))


def overlapping(start: Ints, end: Ints, other_start: Ints, other_end: Ints) -> Bools:
    """Return, for each range [start, end), whether any of the other ranges shares a character with it."""
    order = np.argsort(other_start)
    furthest_end_of_first = np.r_[0, np.maximum.accumulate(other_end[order])]
    others_starting_before_end = np.searchsorted(other_start[order], end)
    return np.asarray(furthest_end_of_first[others_starting_before_end] > start)


class _LoggedChange(NamedTuple):
    pk: int
    time: datetime
    """An ID can come again after a rollback or a restore, but not with the same time."""
    action: str
    subject_id: int


@dataclass
class _Cache:
    """A cache holds the codings that one reader sees, as they stood after `latest_change`."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    latest_change: _LoggedChange | None = None
    codings: Codings | None = None


@lru_cache(maxsize=32)
def _cache_for(study: Study, created: datetime, reader: User | None) -> _Cache:
    """Return a reader's cache. The time of creation tells apart two studies that have had the same ID."""
    return _Cache()


def codings_of(study: Study, user: User | None) -> Codings:
    """Return the codings that a user may see, or all of them for None, in the order of their IDs.

    The table is kept between requests, and the study's change log says which of its rows to read again.
    """
    reader = user if is_blind(study, user) else None
    cache = _cache_for(study, study.created, reader)
    with cache.lock:
        changes = _changes_back_to(study, cache.latest_change)
        rows = visible(study, reader)
        if cache.codings is not None and _can_follow(changes, cache.latest_change):
            cache.codings = _follow(study, rows, cache.codings, changes[:-1])
        else:
            cache.codings = _read(study, rows)
        cache.latest_change = changes[0] if changes else None
        return cache.codings


def _changes_back_to(study: Study, oldest: _LoggedChange | None) -> list[_LoggedChange]:
    """Return the log from its newest row back to `oldest`, as far as the limit allows. For None, return the newest."""
    log = Change.objects.of(study).order_by("-pk").values_list(*_LoggedChange._fields)
    rows = log.filter(pk__gte=oldest.pk)[:_MOST_CHANGES_FOLLOWED] if oldest else log[:1]
    return [_LoggedChange(*row) for row in rows]


def _can_follow(changes: list[_LoggedChange], cached_change: _LoggedChange | None) -> bool:
    """Return whether the changes reach back to the cached one, and all later ones say which codings they touched."""
    if not changes or changes[-1] != cached_change:
        return False
    return all(change.action in _FOLLOWED_ACTIONS for change in changes[:-1])


def _follow(study: Study, rows: QuerySet[Coding], cached: Codings, changes: Collection[_LoggedChange]) -> Codings:
    """Bring a table up to date by reading only those of the `rows` that the changes touched."""
    coding_ids = [change.subject_id for change in changes if change.action in _CHANGE_ONE_CODING]
    source_ids = [change.subject_id for change in changes if change.action in _CHANGE_ONE_SOURCE]
    if not coding_ids and not source_ids:
        return cached
    coding_ids += Coding.objects.of(study).filter(quotation__source__in=source_ids).values_list("pk", flat=True)
    is_stale = np.isin(cached.id, coding_ids) | np.isin(cached.start // SOURCE_STRIDE, source_ids)
    kept = cached.where(~is_stale)
    fresh = _read(study, rows.filter(pk__in=coding_ids))
    positions = np.searchsorted(kept.id, fresh.id)
    return Codings(**{name: np.insert(column, positions, getattr(fresh, name)) for name, column in vars(kept).items()})


def _read(study: Study, rows: QuerySet[Coding]) -> Codings:
    """Read codings from the database into a table, in the order of their IDs, with two queries."""
    of_coding = ("pk", "quotation", "code", "coder", "verdict", "negative")
    of_quotation = ("quotation__start", "quotation__end", Coalesce("quotation__step", NO_STEP), "quotation__source")
    table = as_array(rows.values_list(*of_coding, *of_quotation), len(of_coding) + len(of_quotation))
    table = table[np.argsort(table[:, 0])]
    ids, quotation, code, coder, verdict, negative, start, end, step, source = np.ascontiguousarray(table.T)

    sources = Source.objects.of(study).order_by("pk").values_list("pk", "interview", "interview__participant")
    source_ids, interview_of_source, participant_of_source = as_array(sources, 3).T
    source_row = np.searchsorted(source_ids, source)
    return Codings(
        id=ids,
        quotation=quotation,
        code=code,
        coder=coder,
        verdict=verdict,
        negative=negative,
        start=source * SOURCE_STRIDE + start,
        end=source * SOURCE_STRIDE + end,
        step=step,
        interview=interview_of_source[source_row],
        participant=participant_of_source[source_row],
    )
