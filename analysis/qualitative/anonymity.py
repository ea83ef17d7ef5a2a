"""Finding what might identify someone, and replacing it. Suggestions are for a person to review."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from analysis.qualitative.anchoring import Edit

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"(?<![\w.,+(])(?!\d{4}-\d\d-\d\d\b)\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?!\w)")
_PLACEHOLDER = re.compile(r"\[([^\[\]\n]{1,60}?)(?: (\d{1,6}))?\]")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f]|['’-](?=[^\W\d_]{3}))*")
_TITLES = {"dr", "mr", "mrs", "ms", "prof", "st", "dra", "sr", "sra", "doctor", "professor"}
_ORDINARY = _TITLES | set(
    "i okay ok yeah yes yep no nope um uh ah oh hmm mm mhm so well right sure thanks hello hi alright and but the "  # noqa: SIM905
    "interviewer participant speaker firing power shapley hjorth python english god "
    "monday tuesday wednesday thursday friday saturday sunday".split()
)
_ALSO_WORDS = set(
    "will mark may bill rose hope grace faith joy art pat rob sue frank grant chase drew jack ray max miles "  # noqa: SIM905
    "white brown black green gray young king long little hall hill wood park day best case page price field ward "
    "general hospital university clinic centre center medical institute college school royal new north south east "
    "west city street department unit first next research data science".split()
)
"""As names, these are replaced only where they have a capital."""
CONTEXT = 40


@dataclass(frozen=True)
class Suggestion:
    words: str
    kind: str
    replacement: str
    count: int
    example: str
    likely: bool


def suggest(texts: Iterable[str], people: Mapping[str, str], used: Iterable[str] = ()) -> list[Suggestion]:
    """`people` gives known names their replacements. Numbering goes on from the placeholders in `used`."""
    text, numbers = _PLACEHOLDER.sub("[]", "\n".join(texts)), Counter[str]()
    for kind, number in (found for other in used for found in _PLACEHOLDER.findall(other)):
        numbers[kind] = max(numbers[kind], int(number or 0))
    suggestions: dict[str, Suggestion] = {}

    def add(words: str, kind: str, replacement: str = "", likely: bool = True) -> None:
        found = finder({words: "x"})(text) if words.casefold() not in suggestions else []
        if found:
            numbers[kind] += not replacement
            start, end, _ = found[0]
            example = " ".join(text[max(start - CONTEXT, 0) : end + CONTEXT].split())
            replacement = replacement or f"[{kind} {numbers[kind]}]"
            suggestions[words.casefold()] = Suggestion(words, kind, replacement, len(found), example, likely)

    for name, replacement in people.items():
        for words in (name, *(part for part in _WORD.findall(name) if len(part) > 2 and part[0].isupper())):
            if words.casefold() not in _ORDINARY:
                add(words, "Known person", replacement)
    for kind, pattern in (("E-mail", _EMAIL), ("Phone", _PHONE)):
        for words in pattern.findall(text):
            add(words, kind)
    for words, likely in list(_proper_nouns(_EMAIL.sub("", text)).items())[:500]:
        add(words, "Name", likely=likely)
        if (whole := suggestions.get(words.casefold())) and " " in words:
            for part in words.split():
                add(part, "Name", whole.replacement, likely and part.casefold() not in _ALSO_WORDS)
    return sorted(suggestions.values(), key=lambda suggestion: not suggestion.likely)


def _proper_nouns(text: str) -> dict[str, bool]:
    """Runs of capitalised words, longest first, and whether each ever stands where no sentence begins."""
    lower, runs = {word for word in _WORD.findall(text) if word.islower()}, list[tuple[int, int, bool]]()
    for found in _WORD.finditer(text):
        word, start = found[0], found.start()
        if not word[0].isupper() or word.isupper() or word[:-1].isupper() or word.casefold() in _ORDINARY:
            continue
        before = text[max(start - 12, 0) : start].rstrip(" \"“'‘(")
        titled = before.rstrip(".").rpartition(" ")[2].casefold() in _TITLES
        inside = titled or bool(re.search(r"\w[^\w.?!…:\n]*\Z", before))
        if runs and runs[-1][2] and text[runs[-1][1] : start] == " ":  # Not on from a sentence's first word.
            runs[-1] = (runs[-1][0], found.end(), True)
        elif inside or word.lower() not in lower:
            runs.append((start, found.end(), inside))
    names: dict[str, bool] = {}
    for start, end, inside in runs:
        names[text[start:end]] = names.get(text[start:end], False) or inside
    return dict(sorted(names.items(), key=lambda item: (not item[1], -item[0].count(" "))))


def finder(replacements: Mapping[str, str]) -> Callable[[str], list[Edit]]:
    """Finds whole words in any letter case, with accents composed or not. The longest wins, and placeholders stay."""
    forms = {
        unicodedata.normalize(form, w): new for w, new in replacements.items() if w.strip() for form in ("NFC", "NFD")
    }
    order = sorted(forms, key=len, reverse=True)
    kept = [r"\[(?:Name|Phone|E-mail) \d+\]", *(re.escape(new) for new in {*replacements.values()} if new[:1] == "[")]
    pattern = re.compile("|".join([*kept, *(f"({_pattern(words)})" for words in order)]), re.IGNORECASE)
    return lambda text: [
        (*each.span(), forms[order[each.lastindex - 1]]) for each in pattern.finditer(text) if each.lastindex
    ]


def _pattern(words: str) -> str:
    """Scripts that are written without spaces have no word edges to ask for."""
    edges = [r"(?<![^\W_])", r"(?![^\W_]|[\u0300-\u036f])"]
    first, last = (
        edge * (ord(c) < 0xE00 or 0x1E00 <= ord(c) < 0x2000)
        for edge, c in zip(edges, (words[0], words[-1]), strict=True)
    )
    first += "(?-i:(?![a-z]))" * (words.casefold() in _ALSO_WORDS and not words.islower())
    return first + r"\s+".join(map(re.escape, words.split())) + last
