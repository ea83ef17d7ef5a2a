"""Finding whole phrases in a text, however their case, accents and spaces are typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from analysis.qualitative.privacy import vocabulary

PLACEHOLDER = re.compile(r"\[(?:[A-Z][\w-]* \d{1,6}|withdrawn|withheld|removed|name)\]")
"""What stands in place of erased words. Nothing is looked for inside one."""

MARKS = "".join(chr(code) for code in range(0x300, 0x1E00) if unicodedata.category(chr(code)).startswith("M"))
"""Accents and vowel signs, which are part of a word though Python's patterns do not count them as letters."""

_ACCENTS = "\u0300-\u036f"
_WORD_START = rf"(?<![^\W_])(?<![{MARKS}])"
_WORD_END = rf"(?![^\W_]|[{MARKS}])"
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}
"""Letters that Unicode does not take apart into a plain letter and an accent."""
_SPELT_OUT = {"ae": "äæ", "oe": "öøœ", "ue": "ü", "aa": "å", "ss": "ß"}
_LETTER_OR_PAIR = re.compile("|".join([*_SPELT_OUT, "."]), re.IGNORECASE)
_SENTENCE_START = re.compile(r"(\A|[.?!…:\n])[\s\"“'‘(]*\Z")
_NUMBER = re.compile(r"\+?[\d ().-]+")
_BETWEEN_DIGITS = "[ ().-]{0,3}"
_NATIONAL_DIGITS = 9
"""This many of a telephone number's last digits are the same with or without the country's code."""


@dataclass(frozen=True)
class Match:
    start: int
    end: int
    phrase: str
    is_doubtful: bool
    """It may be an ordinary word here, like "will" or "Will you" for the name Will."""


class PhraseFinder:
    """Finds any of some phrases. Where two overlap, the one that starts first wins, and then the longer."""

    def __init__(self, phrases: Iterable[str]) -> None:
        # Phrases that begin alike share one test of their start, which is several times as quick for hundreds.
        by_start = defaultdict(list)
        for phrase in sorted({phrase for phrase in phrases if phrase.strip()}, key=lambda each: (-len(each), each)):
            by_start[_pattern_of_start(phrase)].append(phrase)
        self._phrases = [phrase for alike in by_start.values() for phrase in alike]
        branches = [f"(?-i:{PLACEHOLDER.pattern})"]
        for start, alike in by_start.items():
            groups = "|".join(f"({_pattern_of(phrase)})" for phrase in alike)
            branches.append(f"{start}(?:{groups})")
        self._pattern = re.compile("|".join(branches), re.IGNORECASE)

    def find(self, text: str) -> list[Match]:
        if not self._phrases:
            return []
        matches = []
        for found in self._pattern.finditer(text):
            if found.lastindex:
                phrase = self._phrases[found.lastindex - 1]
                matches.append(Match(found.start(), found.end(), phrase, _may_be_a_plain_word(phrase, found)))
        return matches


def without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text).translate(str.maketrans(_STROKED))
    return re.sub(f"[{_ACCENTS}]", "", decomposed)


def _may_be_a_plain_word(phrase: str, found: re.Match[str]) -> bool:
    word = found[0]
    if phrase.islower() or " " in phrase:
        return False
    is_ordinary = word.lower() in vocabulary.ORDINARY_WORDS
    if word.islower():
        return is_ordinary or len(word) <= 3
    if not is_ordinary:
        return False
    before = found.string[max(found.start() - 20, 0) : found.start()]
    previous = before.lower().split()[-1:]
    if " ".join([*previous, word.lower()]) in vocabulary.TERMS:
        return True
    follows_a_title = bool(previous) and previous[0].rstrip(".") in vocabulary.TITLES
    following = re.match(r" (\w+)", found.string[found.end() : found.end() + 20])
    if follows_a_title or not following or not _SENTENCE_START.search(before):
        return False
    return following[1] not in vocabulary.AFTER_A_NAME


def _pattern_of_start(phrase: str) -> str:
    first = unicodedata.normalize("NFC", phrase.strip())[0].lower()[0]
    return r"(?=[\d+(])" if first.isdigit() or first in "+(" else f"(?={_pattern_of_letter(first)})"


def _pattern_of(phrase: str) -> str:
    phrase = unicodedata.normalize("NFC", phrase.strip())
    digits = re.sub(r"\D", "", phrase)
    if _NUMBER.fullmatch(phrase) and len(digits) >= 7:
        return _pattern_of_number(digits)
    body = r"\s+".join("".join(map(_pattern_of_spelling, _LETTER_OR_PAIR.findall(word))) for word in phrase.split())
    start = _WORD_START if _has_word_edges(phrase[0]) else ""
    end = _WORD_END if _has_word_edges(phrase[-1]) else ""
    return start + body + end


def _pattern_of_number(digits: str) -> str:
    """A number in any grouping. A long one may also have gained or lost the country's code."""
    pattern = _BETWEEN_DIGITS.join(digits)
    if len(digits) >= _NATIONAL_DIGITS:
        prefix = r"(?:(?:\+|00)\d{1,3}[ .-]?(?:\(0\) ?)?)?\(?\d{0,2}[ .-]?"
        pattern += f"|{prefix}{_BETWEEN_DIGITS.join(digits[-_NATIONAL_DIGITS:])}"
    return rf"(?<![\w+])(?:\+?\(?{pattern})(?!\d)"


def _pattern_of_spelling(letters: str) -> str:
    """One letter or a pair, and what is written for it on other keyboards, such as "ue" for "ü"."""
    own = "".join(map(_pattern_of_letter, letters))
    for pair, single_letters in _SPELT_OUT.items():
        if letters.lower() == pair or letters.lower() in single_letters:
            return f"(?:{pair}|[{single_letters}]|{own})"
    return own


def _pattern_of_letter(character: str) -> str:
    """A letter with or without any accent, composed or not."""
    if character in "'’":
        return "['’]"
    plain = without_accents(character.lower())
    if plain not in _accented_letters():
        forms = dict.fromkeys((character, unicodedata.normalize("NFD", character)))
        return f"(?:{'|'.join(map(re.escape, forms))})"
    return f"[{plain}{_accented_letters()[plain]}][{_ACCENTS}]*"


@cache
def _accented_letters() -> dict[str, str]:
    """For each plain letter of the Latin and Greek alphabets, its accented forms."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, (*range(0xC0, 0x250), *range(0x386, 0x3CF), *range(0x1E00, 0x1F00))):
        plain = without_accents(letter)
        if letter.islower() and plain != letter:
            forms[plain] += letter
    return dict(forms)


def _has_word_edges(character: str) -> bool:
    """Scripts from Thai onwards, Chinese among them, may be written without spaces around a name."""
    return character.isalnum() and (ord(character) < 0xE00 or 0x1E00 <= ord(character) < 0x2000)
