"""These views show what participants rated, chose and ranked."""

from django.http import Http404, HttpResponse
from django.shortcuts import render

from studyapp.core.access import Request, in_study
from studyapp.core.models import Study
from studyapp.interviews.responses import ratings_of, tallies_of


@in_study
def ratings(request: Request, study: Study) -> HttpResponse:
    """Show a summary of each rating question, and a tally of each choice and ranking."""
    context = {
        "study": study,
        "tab": "ratings",
        "ratings": list(ratings_of(study).items()),
        "tallies": tallies_of(study),
    }
    return render(request, "interviews/ratings.html", context)


@in_study
def chart(request: Request, study: Study, number: int) -> HttpResponse:
    """Draw the ratings of one question, which is given by its place on the ratings page, from 0."""
    from explanations.drawing import figures  # It loads matplotlib, which would slow the server's start.

    summaries = list(ratings_of(study).items())
    if number >= len(summaries):
        raise Http404
    wording, summary = summaries[number]
    return HttpResponse(figures.render(summary, "svg", wording), "image/svg+xml")
