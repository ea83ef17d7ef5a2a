"""Anonymising in two steps: choosing the words, and then checking each occurrence before it is replaced."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from analysis.qualitative.privacy.phrases import PhraseFinder
from analysis.qualitative.privacy.suggestions import Category
from pipeline.errors import InputError
from studyapp.core.access import Request, Right, requires
from studyapp.core.models import Study
from studyapp.core.submissions import StalePage
from studyapp.interviews.actions import refuse_withdrawn
from studyapp.interviews.models import Interview
from studyapp.privacy import anonymising
from studyapp.privacy.forms import check_terms, ticked_terms
from studyapp.privacy.suggesting import Numbering, Offer, Term, offers
from studyapp.privacy.texts import texts_of
from studyapp.transcripts.models import spans


@requires(Right.INTERVIEW)
def anonymise(request: Request, study: Study, interview_id: int) -> HttpResponse:
    interview = get_object_or_404(Interview.objects.of(study), pk=interview_id)
    refuse_withdrawn(interview)
    if request.method != "POST":
        return _choosing(request, study, interview)
    terms = ticked_terms(request.POST)
    if request.POST.get("do") == "back":
        return _choosing(request, study, interview, terms)
    try:
        check_terms(terms)
        if request.POST.get("do") != "approve":
            return _checking(request, study, interview, terms)
        ticked = set(request.POST.getlist("erase"))
        anonymising.approve(request.user, interview, terms, request.POST.get("reviewed", ""), ticked)
    except InputError as error:
        return _choosing(request, study, interview, terms, error)
    messages.info(request, "The interview is approved.")
    return redirect(interview)


def _choosing(
    request: Request,
    study: Study,
    interview: Interview,
    chosen: Sequence[Term] | None = None,
    problem: InputError | None = None,
) -> HttpResponse:
    """The first step. `chosen` is what the reviewer had ticked, when they come back to it."""
    texts = texts_of(study)
    numbering = Numbering(study, texts, [term.placeholder for term in chosen or ()])
    rows = offers(interview, texts, numbering)
    if chosen is not None:
        rows = _with_choices(rows, chosen)
    finder = PhraseFinder(form for row in rows for form in row.term.forms)
    context = {
        "study": study,
        "tab": "interviews",
        "interview": interview,
        "problem": problem,
        "offers": rows,
        "used_placeholders": sorted(numbering.used),
        "free_placeholder": numbering.next(Category.NAME),
        "passages": list(_passages(interview, finder)),
    }
    return render(request, "privacy/choose_words.html", context, status=409 if isinstance(problem, StalePage) else 200)


def _with_choices(offered: Sequence[Offer], chosen: Sequence[Term]) -> list[Offer]:
    by_forms = {offer.term.forms: offer for offer in offered}
    ticked = [replace(by_forms.get(term.forms, Offer(term, True)), term=term, is_ticked=True) for term in chosen]
    taken = {form for term in chosen for form in term.forms}
    return ticked + [replace(offer, is_ticked=False) for offer in offered if not taken.issuperset(offer.term.forms)]


def _passages(interview: Interview, finder: PhraseFinder) -> Iterator[tuple[str, str, SafeString]]:
    """Each answer and turn of the interview, with its heading and its speaker."""
    for source in interview.sources.exclude(text="").select_related("question"):
        turns = [(turn.speaker, source.text[turn.start : end]) for turn, end in spans(source)]
        for speaker, words in turns or [("", source.text)]:
            yield source.heading, speaker, _highlighted(words, finder)


def _highlighted(words: str, finder: PhraseFinder) -> SafeString:
    html = SafeString()
    done = 0
    for match in finder.find(words):
        if not match.is_doubtful:
            html += format_html("{}<mark>{}</mark>", words[done : match.start], words[match.start : match.end])
            done = match.end
    return html + escape(words[done:])


def _checking(request: Request, study: Study, interview: Interview, terms: Sequence[Term]) -> HttpResponse:
    """The second step."""
    review = anonymising.review(interview, terms)
    context = {
        "study": study,
        "tab": "interviews",
        "interview": interview,
        "terms": terms,
        "review": review,
        "ticked": review.proposed,
        "backups": anonymising.backups_holding(study, review),
    }
    return render(request, "privacy/check_replacements.html", context)
