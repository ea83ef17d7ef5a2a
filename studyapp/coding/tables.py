"""The figures of a study's coding."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from django.contrib.auth.models import User

from analysis.qualitative import agreement, saturation
from studyapp.coding.codebook import Tree
from studyapp.coding.index import Codings, Ints, codings_of, distinct_counts, is_blind
from studyapp.coding.models import Coder, Finished
from studyapp.coding.passages import passages_of
from studyapp.core.models import Study
from studyapp.interviews.models import NO_GROUP, Event, Interview, Participant, Step

FACETS = {"explanation": "Explanation", "model": "Model", "patient": "Patient", "group": "Group"}


def facet_labels(study: Study, facet: str) -> dict[int, str]:
    """By participant for `group`, and otherwise by step."""
    if facet == "group":
        return {pk: group or NO_GROUP for pk, group in Participant.objects.of(study).values_list("pk", "group")}
    labels = {}
    for step in (
        Step.objects.of(study).select_related("run__patient").defer("run__whole_score").order_by("guide", "position")
    ):
        about = {"model": step.run.model, "patient": step.run.subject.title} if step.run else {}
        labels[step.pk] = step.explanation if facet == "explanation" else about.get(facet, "None")
    return labels | {0: "No explanation" if facet == "explanation" else "None"}


def facet_of(codings: Codings, labels: dict[int, str], facet: str) -> tuple[list[str], Ints]:
    """The facet's values, and each coding's position among them."""
    values = list(dict.fromkeys(labels.values()))
    position = np.zeros(max(labels, default=0) + 1, dtype=np.int64)
    position[list(labels)] = [values.index(label) for label in labels.values()]
    return values, position[codings.participant if facet == "group" else codings.step]


@dataclass(frozen=True)
class Matrix:
    columns: list[str]
    minutes: list[float]
    """How long each was on screen, in all interviews together."""
    cells: dict[int, list[tuple[int, int]]]
    """For each code with those under it: participants and quotations."""


def matrix(study: Study, codings: Codings, tree: Tree, facet: str, shown: Sequence[int]) -> Matrix:
    labels = facet_labels(study, facet)
    values, column = facet_of(codings, labels, facet)
    rows, codes = codings.rolled_up(tree)
    rows, codes = rows[np.isin(codes, shown)], codes[np.isin(codes, shown)]
    keys = codes * len(values) + column[rows]
    people, quotations = (distinct_counts(keys, things[rows]) for things in (codings.participant, codings.quotation))
    seconds: dict[str, float] = defaultdict(float)
    events = Event.objects.of(study).filter(kind__in=("step", "finish")).order_by("interview", "seconds")
    for (interview, person, step, start), (following, _, _, end) in pairwise(
        events.values_list("interview", "interview__participant", "step", "seconds")
    ):
        if step and interview == following:
            seconds[labels[person if facet == "group" else step]] += end - start
    used = [n for n, value in enumerate(values) if seconds[value] or n in column]
    cells = {
        code: [(people.get(key := code * len(values) + n, 0), quotations.get(key, 0)) for n in used] for code in shown
    }
    return Matrix([values[n] for n in used], [seconds[values[n]] / 60 for n in used], cells)


def saturations(study: Study, codings: Codings, **guest: float) -> dict[str, saturation.Saturation]:
    """For everyone and for each group, over the interviews that have been coded or marked as finished."""
    read = set(np.unique(codings.interview).tolist()) | set(
        Finished.objects.of(study).values_list("interview", flat=True)
    )
    rows = (
        Interview.objects.of(study)
        .filter(participant__withdrawn=None)
        .order_by("pk")
        .values_list("pk", "participant__group")
    )
    groups = {pk: group or NO_GROUP for pk, group in rows if pk in read}
    if not groups:
        return {}
    codes, column = np.unique(codings.code, return_inverse=True)
    present = np.zeros((len(groups), len(codes)), dtype=bool)
    present[np.searchsorted(list(groups), codings.interview), column] = True
    parts = {"Everyone": present}
    if len(set(groups.values())) > 1:
        parts |= {name: present[[own == name for own in groups.values()]] for name in sorted(set(groups.values()))}
    return {name: saturation.assess(part, **guest) for name, part in parts.items()}  # type: ignore[arg-type]


@dataclass(frozen=True)
class Comparison:
    coders: list[Coder]
    """All who have finished anything."""
    chosen: list[Coder]
    codes: list[int]
    """The most used first."""
    codings: Codings
    material: agreement.Material


def comparison(study: Study, user: User | None, coder_ids: Sequence[str] = ()) -> Comparison:
    marks = list(Finished.objects.of(study).values_list("interview", "coder", "coder__user"))
    if user and is_blind(study, user):
        own = {interview for interview, _, account in marks if account == user.pk}
        marks = [mark for mark in marks if mark[0] in own]
    coders = list(Coder.objects.of(study).filter(pk__in={coder for _, coder, _ in marks}))
    chosen = [coder for coder in coders if str(coder.pk) in coder_ids] or coders
    passages, codings, ids = passages_of(study), codings_of(study, user), [coder.pk for coder in chosen]
    finished = np.zeros((len(passages.start), len(chosen)), dtype=bool)
    for place, pk in enumerate(ids):
        finished[:, place] = np.isin(passages.interview, [interview for interview, coder, _ in marks if coder == pk])
    twice = [interview for interview, count in Counter(i for i, coder, _ in marks if coder in ids).items() if count > 1]
    codings = codings.where(np.isin(codings.coder, ids) & np.isin(codings.interview, twice))
    codes, column, counts = np.unique(codings.code, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    spans = np.column_stack(
        [np.argsort(order)[column], np.searchsorted(ids, codings.coder), codings.start, codings.end]
    )
    return Comparison(
        coders,
        chosen,
        codes[order].tolist(),
        codings,
        agreement.Material(passages.start, passages.end, finished, spans),
    )
