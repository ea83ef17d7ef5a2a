"""What participants rated, chose and ranked."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render

from studyapp.core.access import Request, in_study
from studyapp.core.models import Study
from studyapp.interviews.models import NO_GROUP, Question, Response

if TYPE_CHECKING:
    from analysis.qualitative.ratings import Ratings


def _responses(study: Study) -> QuerySet[Response]:
    rows = Response.objects.of(study).select_related("question__step", "interview__participant")
    return rows.order_by("question__step__position", "question")


def ratings_of(study: Study) -> dict[str, "Ratings"]:
    """For each wording of a rating question. Different questions are never pooled."""
    from analysis.qualitative.ratings import summarise

    given = defaultdict(list)
    for response in _responses(study).filter(question__kind=Question.Kind.RATING):
        person, question, (index,) = response.interview.participant, response.question, response.value
        if index is not None:
            row = person.pseudonym, person.group or NO_GROUP, question.step.explanation, index + 1
            given[f"{question.text} ({question.labels[0]} to {question.labels[-1]})"].append(row)
    return {text: summarise(rows) for text, rows in given.items()}


def _tallies(study: Study) -> list[dict[str, Any]]:
    """How often each option was chosen, or its mean place in the rankings that are complete."""
    given = defaultdict(list)
    for response in _responses(study).filter(question__kind__in=(Question.Kind.CHOICE, Question.Kind.RANKING)):
        question, value = response.question, response.value
        if None not in value and len(set(value)) == len(value):
            given[question.text, question.kind, tuple(question.options)].append(value)
    tallies = []
    for (text, kind, options), values in given.items():
        if kind == Question.Kind.CHOICE:
            results = [str(values.count([n])) for n in range(len(options))]
        else:
            results = [f"{sum(ranks) / len(values) + 1:.1f}" for ranks in zip(*values, strict=True)]
        tallies.append(
            {"text": text, "kind": kind, "count": len(values), "rows": list(zip(options, results, strict=True))}
        )
    return tallies


@in_study
def ratings(request: Request, study: Study) -> HttpResponse:
    context = {"study": study, "tab": "ratings", "ratings": list(ratings_of(study).items()), "tallies": _tallies(study)}
    return render(request, "interviews/ratings.html", context)


@in_study
def chart(request: Request, study: Study, number: int) -> HttpResponse:
    from explanations.drawing.figures import render as draw

    for text, found in list(ratings_of(study).items())[number : number + 1]:
        return HttpResponse(draw(found, "svg", text), "image/svg+xml")
    raise Http404
