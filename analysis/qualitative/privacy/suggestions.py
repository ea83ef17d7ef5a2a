"""What a reviewer is offered for anonymising."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from analysis.qualitative.privacy.contacts import addresses_in, numbers_in
from analysis.qualitative.privacy.names import names_in
from analysis.qualitative.privacy.phrases import PLACEHOLDER, Match, PhraseFinder

_CONTEXT = 25


class Category(StrEnum):
    """What some words seem to be. The value is also the first word of their placeholder."""

    PERSON = "Person"
    ADDRESS = "Address"
    NUMBER = "Number"
    NAME = "Name"


@dataclass(frozen=True)
class Suggestion:
    """One person, place, address or number, which gets one placeholder."""

    forms: tuple[str, ...]
    category: Category
    count: int
    example: str
    key: str = ""
    """What the caller knows a known person by."""

    @property
    def is_certain(self) -> bool:
        """A mere proper noun may be a drug or a method, so only the other categories are chosen at first."""
        return self.category != Category.NAME


def suggest(texts: Iterable[str], known: Mapping[str, Sequence[str]]) -> list[Suggestion]:
    """Find what might identify someone in the texts.

    `known` has, under any key, the forms of each name that is known to be someone's. Each occurrence counts for one
    suggestion alone, and the certain ones come first.
    """
    text = PLACEHOLDER.sub("[]", "\n".join(texts))
    bearers = Counter(form.casefold() for forms in known.values() for form in set(forms))
    shared = {form.casefold(): form for forms in known.values() for form in forms if bearers[form.casefold()] > 1}
    certain = [
        *((Category.PERSON, key, [f for f in forms if f.casefold() not in shared]) for key, forms in known.items()),
        *((Category.PERSON, "", [form]) for form in shared.values()),
        *((Category.ADDRESS, "", [address]) for address in addresses_in(text)),
        *((Category.NUMBER, "", [number]) for number in numbers_in(text)),
    ]
    matches = _sure_matches(text, [form for *_, forms in certain for form in forms])
    names = [(Category.NAME, "", forms) for forms in names_in(_blanked(text, matches))]
    matches += _sure_matches(_blanked(text, matches), [form for *_, forms in names for form in forms])
    suggestions = []
    for category, key, forms in (*certain, *names):
        own = [match for match in matches if match.phrase in forms]
        matches = [match for match in matches if match.phrase not in forms]
        if own:
            # A known name is given away only as far as the text has it.
            spelt_out = {word for match in own for word in match.phrase.split()}
            present = tuple(form for form in forms if spelt_out.issuperset(form.split()))
            suggestions.append(Suggestion(present, category, len(own), _example(text, own[0]), key))
    return suggestions


def _sure_matches(text: str, phrases: Iterable[str]) -> list[Match]:
    return [match for match in PhraseFinder(phrases).find(text) if not match.is_doubtful]


def _blanked(text: str, matches: Iterable[Match]) -> str:
    """The text with digits in place of the matches, so that they are neither found again nor end a sentence."""
    characters = list(text)
    for match in matches:
        characters[match.start : match.end] = "0" * (match.end - match.start)
    return "".join(characters)


def _example(text: str, match: Match) -> str:
    """The match with some of its own line on either side."""
    before = text[max(match.start - _CONTEXT, 0) : match.start].rpartition("\n")[2]
    after = text[match.end : match.end + _CONTEXT].partition("\n")[0]
    return " ".join((before + text[match.start : match.end] + after).split())
