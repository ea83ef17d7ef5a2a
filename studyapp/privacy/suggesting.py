"""What the reviewer of an interview is offered, with one placeholder for each person."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analysis.qualitative.privacy.names import forms_of_person
from analysis.qualitative.privacy.phrases import PLACEHOLDER
from analysis.qualitative.privacy.suggestions import Category, suggest
from studyapp.core.models import Study
from studyapp.interviews.models import Interview
from studyapp.privacy.models import Placeholder
from studyapp.privacy.people import known_people, names_among
from studyapp.privacy.texts import SpeakerLabel, Text

_NUMBERED = re.compile(r"\[(\S+) (\d+)\]")


@dataclass(frozen=True)
class Term:
    """The forms of one name, address or number, and the placeholder for all of them."""

    forms: tuple[str, ...]
    placeholder: str

    @property
    def typed(self) -> str:
        """The forms as a reviewer types them."""
        return "; ".join(self.forms)


@dataclass(frozen=True)
class Offer:
    term: Term
    is_ticked: bool
    category: Category = Category.NAME
    count: int | None = None
    """How often it stands in the interview. None for words that the reviewer added."""
    example: str = ""


class Numbering:
    """Gives out placeholders that the study has not used yet."""

    def __init__(self, study: Study, texts: Iterable[Text], reserved: Iterable[str] = ()) -> None:
        self.used = {label for text in texts for label in PLACEHOLDER.findall(text.value)}
        self.used.update(reserved)
        self.used.update(Placeholder.objects.of(study).values_list("label", flat=True))
        self._last = Counter[str]()
        for category, number in _NUMBERED.findall(" ".join(self.used)):
            self._last[category] = max(self._last[category], int(number))

    def next(self, category: Category) -> str:
        self._last[category] += 1
        return f"[{category} {self._last[category]}]"


def is_of(interview: Interview, text: Text) -> bool:
    """Whether a text is part of the interview or was made from it."""
    return interview.pk in text.part_of or interview.pk in text.made_from


def offers(interview: Interview, texts: Sequence[Text], numbering: Numbering) -> list[Offer]:
    """What may identify someone in an interview, given all of the study's texts.

    No placeholder is a pseudonym, so a reviewer does not learn which participant has which name.
    """
    study = interview.study
    own = [text for text in texts if is_of(interview, text)]
    known = known_people(study)
    placeholders = {}
    for row in Placeholder.objects.of(study).order_by("pk"):
        placeholders[row.person or row.label] = row.label
        if row.words:
            known.setdefault(row.label, []).append(row.words)
    known_forms = {form.casefold() for forms in known.values() for form in forms}
    for name in names_among(study, [text.value for text in own if isinstance(text, SpeakerLabel)]):
        if name.casefold() not in known_forms:
            known[f"speaker {name}"] = forms_of_person(name)
    found = []
    for suggestion in suggest([text.value for text in own], known):
        placeholder = placeholders.get(suggestion.key) or numbering.next(suggestion.category)
        term = Term(suggestion.forms, placeholder)
        found.append(Offer(term, suggestion.is_certain, suggestion.category, suggestion.count, suggestion.example))
    return found


def remember_placeholders(study: Study, terms: Iterable[Term]) -> None:
    """Inside a change: keep what stood in for whom."""
    people = known_people(study)
    rows = Placeholder.objects.of(study)
    for term in terms:
        for form in term.forms:
            bearers = [key for key, forms in people.items() if form.casefold() in map(str.casefold, forms)]
            person = bearers[0] if len(bearers) == 1 else ""
            words = "" if person else form
            rows.update_or_create(study=study, person=person, words=words, defaults={"label": term.placeholder})
