"""This module compares coders: it gathers what several of them have finished, and finds where they disagree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User

from analysis.qualitative import agreement
from studyapp.coding.index import Bools, Codings, Ints, codings_of, is_blind
from studyapp.coding.models import Coder, Coding, Finished
from studyapp.coding.passages import Passages, passages_of
from studyapp.core.models import Study


@dataclass(frozen=True)
class Comparison:
    """A comparison holds the chosen coders' work on the interviews that at least two of them have finished."""

    coders: list[Coder]
    """Everyone who has finished an interview."""
    chosen: list[Coder]
    """The coders who are compared."""
    codes: list[int]
    """The IDs of the codes that they used, the most used first."""
    codings: Codings
    passages: Passages
    material: agreement.Material
    """The same codings and passages, with codes and coders numbered by their positions in `codes` and `chosen`."""


class _Finish(NamedTuple):
    interview_id: int
    coder_id: int
    user_id: int | None


def compare_coders(study: Study, user: User | None, coder_ids: Sequence[str] = ()) -> Comparison:
    """Gather what is needed to measure agreement.

    Args:
        study: The study.
        user: The reader. In a blind study, only the interviews that they have finished count. None sees all.
        coder_ids: The IDs of the coders to compare, as a query string has them. If none matches, all are compared.
    """
    finishes = _visible_finishes(study, user)
    coders = list(Coder.objects.of(study).filter(pk__in={finish.coder_id for finish in finishes}))
    chosen = [coder for coder in coders if str(coder.pk) in coder_ids] or coders
    chosen_ids = [coder.pk for coder in chosen]
    passages = passages_of(study)

    times_finished = Counter(finish.interview_id for finish in finishes if finish.coder_id in chosen_ids)
    shared_interviews = [interview_id for interview_id, count in times_finished.items() if count > 1]
    codings = codings_of(study, user)
    codings = codings.where(np.isin(codings.coder, chosen_ids) & np.isin(codings.interview, shared_interviews))

    codes, code_numbers = _rank_by_use(codings.code)
    coder_numbers = np.searchsorted(chosen_ids, codings.coder)
    material = agreement.Material(
        starts=passages.start,
        ends=passages.end,
        finished=_finished_passages(passages, finishes, chosen_ids),
        codings=np.column_stack([code_numbers, coder_numbers, codings.start, codings.end]),
    )
    return Comparison(coders, chosen, codes, codings, passages, material)


def _visible_finishes(study: Study, user: User | None) -> list[_Finish]:
    """List who has finished which interview. A blind coder learns this only of those that they finished too."""
    rows = Finished.objects.of(study).values_list("interview", "coder", "coder__user")
    finishes = [_Finish(*row) for row in rows]
    if user is None or not is_blind(study, user):
        return finishes
    finished_by_user = {finish.interview_id for finish in finishes if finish.user_id == user.pk}
    return [finish for finish in finishes if finish.interview_id in finished_by_user]


def _finished_passages(passages: Passages, finishes: list[_Finish], coder_ids: list[int]) -> Bools:
    """Return whether each coder has finished each passage, with shape (passages, coders)."""
    finished = np.zeros((len(passages.start), len(coder_ids)), dtype=bool)
    for column, coder_id in enumerate(coder_ids):
        interview_ids = [finish.interview_id for finish in finishes if finish.coder_id == coder_id]
        finished[:, column] = np.isin(passages.interview, interview_ids)
    return finished


def _rank_by_use(code_ids: Ints) -> tuple[list[int], Ints]:
    """Return the different codes with the most used first, and the position of each given code in that list."""
    codes, position, counts = np.unique(code_ids, return_inverse=True, return_counts=True)
    most_used_first = np.argsort(-counts, kind="stable")
    rank = np.argsort(most_used_first)
    return codes[most_used_first].tolist(), rank[position]


def estimate_in_words(estimate: agreement.Estimate) -> str:
    """Write a coefficient with its interval, if it has one: “0.71 (0.55 to 0.84)”."""
    if estimate.value is None:
        return "undefined"
    if estimate.interval is None:
        return f"{estimate.value:z.2f}"
    low, high = estimate.interval
    return f"{estimate.value:z.2f} ({low:z.2f} to {high:z.2f})"


@dataclass(frozen=True)
class Disagreement:
    """In a disagreement, only some of the coders who finished a passage gave it a certain code."""

    code_id: int
    passage: int
    """The passage's row in the comparison's `passages`."""
    codings: Codings
    """The codings that gave the code to the passage."""
    votes: list[tuple[Coder, bool]]
    """Each coder who finished the passage, and whether they gave it the code."""


class Cells:
    """A cell is a code and a passage to which some coder gave it. These are all the cells of a comparison.

    They are held as arrays and known by their positions, so that objects are built only for one page of them.
    """

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._code, self._passage, self._applied_by = comparison.material.cells()
        # A mark is one coding that touches one passage. It has the same key as its cell.
        code_of_mark, _, passage_of_mark, self._coding_of_mark = comparison.material.marks()
        passage_count = max(len(comparison.passages.start), 1)
        self._key_of_cell = self._code * passage_count + self._passage
        self._key_of_mark = code_of_mark * passage_count + passage_of_mark

    def disputed(self, *, settled: bool, code_ids: Sequence[int] = ()) -> list[int]:
        """Return the settled or else the open cells on which coders disagree, in the order of the text.

        If any `code_ids` are given, only the cells of those codes are returned.
        """
        comparison = self._comparison
        readers = comparison.material.finished[self._passage].sum(axis=1)
        is_wanted = self._applied_by.sum(axis=1) < readers
        is_open_mark = comparison.codings.verdict[self._coding_of_mark] == Coding.Verdict.OPEN
        is_open = np.isin(self._key_of_cell, self._key_of_mark[is_open_mark])
        is_wanted &= ~is_open if settled else is_open
        if code_ids:
            code_id_of_cell = np.array(comparison.codes, dtype=np.int64)[self._code]
            is_wanted &= np.isin(code_id_of_cell, code_ids)
        text_order = np.argsort(self._passage[is_wanted], kind="stable")
        return np.flatnonzero(is_wanted)[text_order].tolist()

    def disagreement(self, cell: int) -> Disagreement:
        """Describe one of the cells that `disputed` returned."""
        comparison = self._comparison
        passage = int(self._passage[cell])
        coding_rows = self._coding_of_mark[self._key_of_mark == self._key_of_cell[cell]]
        votes = [
            (coder, bool(self._applied_by[cell, column]))
            for column, coder in enumerate(comparison.chosen)
            if comparison.material.finished[passage, column]
        ]
        return Disagreement(comparison.codes[self._code[cell]], passage, comparison.codings.where(coding_rows), votes)
