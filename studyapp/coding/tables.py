"""This module counts a study's codings: by what was on screen, by group, and interview by interview.

A *facet* is a way to sort codings into columns. It is the participant's group, or else the explanation, the model or
the patient of the step that was on screen.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from analysis.qualitative import saturation
from studyapp.coding.codebook import Tree
from studyapp.coding.index import NO_STEP, Codings, Ints, distinct_counts
from studyapp.coding.models import Finished
from studyapp.core.models import Study
from studyapp.interviews.models import NO_GROUP, Event, Interview, Participant, Step

FACETS = {"explanation": "Explanation", "model": "Model", "patient": "Patient", "group": "Group"}
EVERYONE = "Everyone"
_NO_RUN = "None"


def facet_labels(study: Study, facet: str) -> dict[int, str]:
    """Return a facet's labels: by participant's ID for `group`, and otherwise by step's ID."""
    if facet == "group":
        groups = Participant.objects.of(study).values_list("pk", "group")
        return {pk: group or NO_GROUP for pk, group in groups}
    steps = Step.objects.of(study).select_related("run__patient").defer("run__whole_score")
    labels = {step.pk: _step_label(step, facet) for step in steps.order_by("guide", "position")}
    labels[NO_STEP] = "No explanation" if facet == "explanation" else _NO_RUN
    return labels


def _step_label(step: Step, facet: str) -> str:
    if facet == "explanation":
        return step.explanation
    if step.run is None:
        return _NO_RUN
    return step.run.model if facet == "model" else step.run.subject.title


def facet_columns(codings: Codings, labels: dict[int, str], facet: str) -> tuple[list[str], Ints]:
    """Sort codings into a facet's columns, given its `facet_labels`.

    Returns:
        The columns' headings, and the number of each coding's column.
    """
    headings = list(dict.fromkeys(labels.values()))
    column_of_id = np.zeros(max(labels, default=0) + 1, dtype=np.int64)
    column_of_id[list(labels)] = [headings.index(label) for label in labels.values()]
    ids = codings.participant if facet == "group" else codings.step
    return headings, column_of_id[ids]


@dataclass(frozen=True)
class Matrix:
    """A matrix counts codings with a row for each code, and a column for each label of a facet."""

    columns: list[str]
    minutes: list[float]
    """How long each column's steps were on screen, in all interviews together."""
    cells: dict[int, list[tuple[int, int]]]
    """By code's ID, the numbers of participants and of quotations in each column. The codes under it are included."""


def matrix(study: Study, codings: Codings, tree: Tree, facet: str, code_ids: Sequence[int]) -> Matrix:
    """Count the codings of these codes by a facet. A column with no coding and no time on screen is left out."""
    labels = facet_labels(study, facet)
    headings, column_of_coding = facet_columns(codings, labels, facet)
    width = len(headings)

    rows, codes = codings.rolled_up(tree)
    is_wanted = np.isin(codes, code_ids)
    rows = rows[is_wanted]
    cell_numbers = codes[is_wanted] * width + column_of_coding[rows]
    participants = distinct_counts(cell_numbers, codings.participant[rows])
    quotations = distinct_counts(cell_numbers, codings.quotation[rows])

    seconds = _seconds_on_screen(study, labels, facet)
    used_columns = [column for column in range(width) if seconds[headings[column]] or column in column_of_coding]
    cells = {}
    for code_id in code_ids:
        numbers_in_row = [code_id * width + column for column in used_columns]
        cells[code_id] = [(participants.get(cell, 0), quotations.get(cell, 0)) for cell in numbers_in_row]
    used_headings = [headings[column] for column in used_columns]
    return Matrix(used_headings, [seconds[heading] / 60 for heading in used_headings], cells)


def _seconds_on_screen(study: Study, labels: dict[int, str], facet: str) -> defaultdict[str, float]:
    """Add up, by label, the time from the showing of each step to the next step or the end of its interview."""
    events = (
        Event.objects.of(study).filter(kind__in=(Event.Kind.STEP, Event.Kind.FINISH)).order_by("interview", "seconds")
    )
    rows = events.values_list("interview", "interview__participant", "step", "seconds")
    seconds: defaultdict[str, float] = defaultdict(float)
    for (interview, participant, step, start), (next_interview, _, _, end) in pairwise(rows):
        if step and interview == next_interview:
            label = labels[participant] if facet == "group" else labels[step]
            seconds[label] += end - start
    return seconds


def saturations(study: Study, codings: Codings, **parameters: Any) -> dict[str, saturation.Saturation]:
    """Assess code saturation over the interviews that have been coded or marked as finished.

    Args:
        study: The study.
        codings: The codings that count.
        **parameters: Any of `base`, `run` and `threshold`, as `saturation.assess` takes them.

    Returns:
        The saturation for `EVERYONE` and, if there are several groups, for each. It is empty if nothing is coded.
    """
    group_of_interview = _groups_of_coded_interviews(study, codings)
    if not group_of_interview:
        return {}
    codes, column_of_coding = np.unique(codings.code, return_inverse=True)
    row_of_coding = np.searchsorted(list(group_of_interview), codings.interview)
    has_code = np.zeros((len(group_of_interview), len(codes)), dtype=bool)
    has_code[row_of_coding, column_of_coding] = True

    by_group = {EVERYONE: saturation.assess(has_code, **parameters)}
    groups = sorted(set(group_of_interview.values()))
    if len(groups) > 1:
        for group in groups:
            is_in_group = [name == group for name in group_of_interview.values()]
            by_group[group] = saturation.assess(has_code[is_in_group], **parameters)
    return by_group


def _groups_of_coded_interviews(study: Study, codings: Codings) -> dict[int, str]:
    """Return the participant's group for each interview that is coded or finished, in the order of their IDs."""
    coded = set(np.unique(codings.interview).tolist())
    coded.update(Finished.objects.of(study).values_list("interview", flat=True))
    interviews = Interview.objects.of(study).filter(participant__withdrawn=None).order_by("pk")
    return {pk: group or NO_GROUP for pk, group in interviews.values_list("pk", "participant__group") if pk in coded}
