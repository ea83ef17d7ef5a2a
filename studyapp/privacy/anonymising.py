"""Replacing the names in an interview, occurrence by occurrence, and approving what remains."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from django.contrib.auth.models import User

from analysis.qualitative.privacy.phrases import PhraseFinder
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.interviews.actions import refuse_withdrawn
from studyapp.interviews.models import Identity, Interview
from studyapp.privacy import erasing
from studyapp.privacy.approval import record_approvals
from studyapp.privacy.review import Occurrence, Review, Section
from studyapp.privacy.suggesting import Term, is_of, remember_placeholders
from studyapp.privacy.texts import texts_of


def review(interview: Interview, terms: Sequence[Term]) -> Review:
    """Every occurrence of the terms in the study. Those in other interviews are offered, and not ticked."""
    placeholders = {form: term.placeholder for term in terms for form in term.forms}
    finder = PhraseFinder(placeholders)
    here = []
    in_notes = []
    elsewhere = defaultdict(list)
    for text in texts_of(interview.study) if terms else ():
        for match in finder.find(text.value):
            occurrence = Occurrence(text, match.start, match.end, placeholders[match.phrase], not match.is_doubtful)
            if is_of(interview, text):
                here.append(occurrence)
            elif text.part_of:
                elsewhere[min(text.part_of)].append(replace(occurrence, is_proposed=False))
            else:
                in_notes.append(occurrence)
    others = Interview.objects.of(interview.study).filter(pk__in=elsewhere).select_related("participant")
    sections = [
        Section("In this interview", here),
        Section("In the study's codes, memos, claims and guides", in_notes),
        *(Section(f"In another interview: {other.name}", elsewhere[other.pk]) for other in others),
    ]
    return Review([section for section in sections if section.occurrences])


def backups_holding(study: Study, occurrences: Iterable[Occurrence]) -> list[Path]:
    """The automatic backups that have any of these words, other than as a participant's name, which stays."""
    words = {occurrence.words for occurrence in occurrences}
    if not words:
        return []
    kept = {value for pair in Identity.objects.of(study).values_list("name", "contact") for value in pair}
    return erasing.backups_mentioning(study, words, apart_from=kept)


def approve(
    user: User, interview: Interview, terms: Sequence[Term] = (), reviewed: str = "", keys: Collection[str] = ()
) -> None:
    """Replace the chosen occurrences for good, and approve the interview as it then stands.

    `reviewed` is the checksum of the `review` of these terms that the user saw, and `keys` are the ticked occurrences.
    """
    study = interview.study
    with change(user, study, Action.ANONYMISE, Right.INTERVIEW) as entry:
        refuse_withdrawn(interview)
        chosen = review(interview, terms).chosen(reviewed, keys) if terms else []
        if chosen:
            used = {occurrence.replacement for occurrence in chosen}
            remember_placeholders(study, [term for term in terms if term.placeholder in used])
            erasing.replace(study, chosen)
            erasing.leave_no_trace(study, backups_holding(study, chosen))
        record_approvals(study, [interview.pk])
        entry.about(interview, replaced=len(chosen))
