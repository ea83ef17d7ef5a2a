"""Finding proper names, and the shorter forms under which one person or place also goes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from analysis.qualitative.privacy import vocabulary
from analysis.qualitative.privacy.phrases import MARKS, without_accents

_WORD = re.compile(rf"[^\W\d_](?:[^\W\d_]|[{MARKS}]|['’-](?=[^\W\d_]{{3}})|['’]s(?= [A-Z]))*")
_JOINS_A_NAME = re.compile(rf" (?:(?:{'|'.join(vocabulary.PARTICLES)}) ){{0,2}}")
_MID_SENTENCE = re.compile(r"\w[^\w.?!…:\n]*\Z")
_TITLE_BEFORE = re.compile(rf"\b(?:{'|'.join(vocabulary.TITLES)}|st)\.? \Z", re.IGNORECASE)
_CHINESE_NAME = re.compile("[\u3400-\u9fff]{3}")
_SHORTEST_STEM = 4
_MASK = re.compile("X{2,}")
_LOOK_BACK = 14
MOST_NAMES = 500


def forms_of_person(name: str) -> list[str]:
    """A known person's name, and each part of it that could stand alone."""
    name = " ".join(name.split())
    words = [word for word in _WORD.findall(name) if word.casefold() not in vocabulary.TITLES]
    halves = [half for word in words if "-" in word for half in word.split("-")]
    parts = [
        part[0].upper() + part[1:]
        for part in (*words, *halves)
        if len(part) > 1 and not (part.islower() and part in vocabulary.PARTICLES)
    ]
    first_and_last = [f"{parts[0]} {words[-1]}"] if len(words) > 2 and parts else []
    given_name = [name[1:]] if _CHINESE_NAME.fullmatch(name) else []
    return [form for form in dict.fromkeys([name, *first_and_last, *parts, *given_name]) if form]


def inflections_in(text: str, forms: Iterable[str]) -> list[str]:
    """The words of a text that may be one of these names with another ending or a prefix, as many languages have."""
    folded = [without_accents(form.lower()) for form in forms if " " not in form and len(form) >= _SHORTEST_STEM]
    stems = [re.escape(form[:-1] if len(form) > _SHORTEST_STEM else form) for form in folded]
    if not stems:
        return []
    inflected = re.compile(rf"[\u0590-\u06ff]{{0,2}}(?:{'|'.join(stems)})\w{{0,3}}")
    words = (word for word in dict.fromkeys(_WORD.findall(text)) if not word.islower())
    return [word for word in words if inflected.fullmatch(without_accents(word.lower()))]


def is_full_name(label: str) -> bool:
    """Whether a speaker's label is like "Maria Santos", rather than a role or a number."""
    words = [word for word in label.split() if word not in vocabulary.PARTICLES]
    return len(words) > 1 and all(_WORD.fullmatch(word.rstrip(",")) and _may_be_a_name(word) for word in words)


@dataclass
class _Run:
    """Capitalised words that stand together."""

    start: int
    end: int
    is_mid_sentence: bool


def names_in(text: str) -> list[list[str]]:
    """Each person or place that the text seems to name, as the forms that it has there, longest first."""
    phrases = _capitalised_phrases(text)
    groups: list[list[str]] = []
    for phrase in sorted(phrases[:MOST_NAMES], key=lambda phrase: -len(_significant_words(phrase))):
        longer = [group for group in groups if _is_short_for(phrase, group[0])]
        longer = [group for group in longer if not _is_institution(group[0])] or longer
        if len(longer) == 1:
            longer[0].append(phrase)
        else:
            groups.append([phrase])
    return sorted(groups, key=lambda group: min(map(phrases.index, group)))


def _capitalised_phrases(text: str) -> list[str]:
    """The phrases that are capitalised for some other reason than a sentence's start, the surest first."""
    lower_case = {word for word in _WORD.findall(text) if word.islower()}
    runs = _runs_in(text)
    certain = dict.fromkeys(text[run.start : run.end] for run in runs if run.is_mid_sentence)
    possible: dict[str, None] = {}
    for run in runs:
        phrase = text[run.start : run.end]
        first, _, rest = phrase.partition(" ")
        if phrase in certain:
            continue
        if first.lower() not in lower_case or _is_institution(phrase):
            possible[phrase] = None
        elif rest[:1].isupper():
            certain[rest] = None
    return list(certain | possible)


def _runs_in(text: str) -> list[_Run]:
    runs: list[_Run] = []
    for found in _WORD.finditer(text):
        word = found[0]
        if not _may_be_a_name(word):
            continue
        if runs and _JOINS_A_NAME.fullmatch(text, runs[-1].end, found.start()):
            runs[-1].end = found.end()
            continue
        before = text[max(found.start() - _LOOK_BACK, 0) : found.start()]
        title = _TITLE_BEFORE.search(before)
        start = found.start() - (len(title[0]) if title and title[0][0].isupper() else 0)
        is_mid_sentence = bool(title or word.isupper() or _MID_SENTENCE.search(before.rstrip(" \"“'‘(")))
        runs.append(_Run(start, found.end(), is_mid_sentence))
    return runs


def _may_be_a_name(word: str) -> bool:
    folded = word.casefold().replace("’", "'")
    if len(word) < 2 or not word[0].isupper() or folded in vocabulary.NEVER_NAMES or folded == "st":
        return False
    if _MASK.fullmatch(word):
        return False
    is_acronym = word.rstrip("s").isupper()
    return not (is_acronym and {folded, folded.removesuffix("s")} & vocabulary.FIELD_ACRONYMS)


def _significant_words(phrase: str) -> list[str]:
    words = [word.casefold() for word in _WORD.findall(phrase)]
    return [word for word in words if word not in vocabulary.TITLES and word not in vocabulary.PARTICLES]


def _is_institution(phrase: str) -> bool:
    words = _significant_words(phrase)
    return len(words) > 1 and any(word in vocabulary.INSTITUTION_WORDS for word in words)


def _is_short_for(short: str, long: str) -> bool:
    """Whether `short` is `long` with a title or some words left out, or its initials."""
    own = _significant_words(short)
    whole = _significant_words(long)
    if short.isupper() and len(whole) > 1 and own == ["".join(word[0] for word in whole)]:
        return True
    if not own or not set(own) <= set(whole):
        return False
    # One ordinary word of an institution's name, such as "Great", does not stand for it.
    return len(own) > 1 or not _is_institution(long) or own[0] not in vocabulary.ALSO_WORDS
