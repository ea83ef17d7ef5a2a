"""This module sums up the responses to a study's ratings, choices and rankings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from studyapp.core.models import Study
from studyapp.interviews.models import NO_GROUP, Question, Response

if TYPE_CHECKING:
    from analysis.qualitative.ratings import Ratings


@dataclass(frozen=True)
class Tally:
    """The result of one choice or ranking, over all participants."""

    text: str
    kind: str
    count: int
    """How many complete responses it has."""
    rows: list[tuple[str, str]]
    """Each option, with how often it was chosen or with its mean place from 1."""


def ratings_of(study: Study) -> dict[str, "Ratings"]:
    """Return a summary for each wording of a rating question and its two ends. Different wordings are never pooled."""
    from analysis.qualitative.ratings import summarise  # It loads SciPy, which would slow the server's start.

    ratings_by_wording = defaultdict(list)
    for response in _responses_to(study, Question.Kind.RATING):
        (option_index,) = response.value
        if option_index is None:
            continue
        question = response.question
        participant = response.interview.participant
        wording = f"{question.text} ({question.labels[0]} to {question.labels[-1]})"
        rating = (participant.pseudonym, participant.group or NO_GROUP, question.step.explanation, option_index + 1)
        ratings_by_wording[wording].append(rating)
    return {wording: summarise(ratings) for wording, ratings in ratings_by_wording.items()}


def tallies_of(study: Study) -> list[Tally]:
    """Return a tally for each choice and ranking. A ranking with a gap or a tie is left out."""
    values_by_question = defaultdict(list)
    for response in _responses_to(study, Question.Kind.CHOICE, Question.Kind.RANKING):
        question = response.question
        has_gap = None in response.value
        has_tie = len(set(response.value)) < len(response.value)
        if not has_gap and not has_tie:
            values_by_question[question.text, question.kind, tuple(question.options)].append(response.value)
    return [_tally(text, kind, options, values) for (text, kind, options), values in values_by_question.items()]


def _tally(text: str, kind: str, options: Sequence[str], values: list[list[int]]) -> Tally:
    if kind == Question.Kind.CHOICE:
        chosen = [option_index for (option_index,) in values]
        results = [str(chosen.count(option_index)) for option_index in range(len(options))]
    else:
        ranks_by_option = zip(*values, strict=True)
        results = [f"{fmean(ranks) + 1:.1f}" for ranks in ranks_by_option]
    return Tally(text, kind, len(values), list(zip(options, results, strict=True)))


def _responses_to(study: Study, *kinds: Question.Kind) -> QuerySet[Response]:
    """Return the responses to questions of these kinds, in the order of the guide."""
    responses = Response.objects.of(study).filter(question__kind__in=kinds)
    responses = responses.select_related("question__step", "interview__participant")
    return responses.order_by("question__step__position", "question")
