"""Running text: `Name: words`, with or without times, and Otter's `Name  m:ss` above a paragraph."""

import re
from collections import Counter
from collections.abc import Sequence

from analysis.qualitative.transcripts.turns import TIME, Turn, seconds_of

_STAMP = rf"[\[(]?(?P<{{}}>{TIME})[\])]?"
_NAME = r"(?P<name>[^\W\d][^:：.?!\n]{0,59}?(?:\. ?[^:：.?!\n]{0,40}?){0,2}?)"
LABELLED = re.compile(
    rf"(?:{_STAMP.replace('{}', 'before', 1)}\s+(?:- )?)?\**{_NAME}\**\s*(?:{_STAMP.replace('{}', 'after', 1)}\s*)?"
    r"(?::\**(?:\s+|$|(?=[^\W\d]))|：\s*)(?P<text>.*)"
)
_HEADING = re.compile(rf"(?:(?P<name>\S.{{0,79}}?)\s+)?{_STAMP.replace('{}', 'time', 1)}")
_TIMED = re.compile(rf"\[(?P<time>{TIME})(?: *--> *{TIME})?\]\s*(?P<text>.+)")


def speakers_among(labels: Sequence[str], paragraphs: int) -> set[str]:
    """Which of the words before a colon are speakers, and not the start of a sentence such as “One thing: …”."""
    counts = Counter(label.casefold() for label in labels)
    usual = 2 * len(labels) >= paragraphs

    def is_speaker(label: str) -> bool:
        words = label.split()
        like_a_name = not any(word[0].islower() for word in words[-1:]) and len(words) <= 6
        if counts[label.casefold()] > 1:
            return like_a_name or (len(words) <= 3 and (usual or counts[label.casefold()] > 3))
        return like_a_name and usual

    return set(filter(is_speaker, set(labels)))


def read(text: str) -> list[Turn]:
    lines = [" ".join(line.split()) for line in text.split("\n")]
    starts = [bool(line) and not (row and lines[row - 1]) for row, line in enumerate(lines)]
    labels = [LABELLED.fullmatch(line) for line in lines]
    headings = [_heading(line) for line in lines]
    speakers = speakers_among([label["name"] for label in labels if label], sum(starts))
    labels = [label if label and label["name"] in speakers else None for label in labels]
    # A wrapped line may begin with “Word:” by accident. Only a name that recurs counts there.
    recurring = Counter(label["name"].casefold() for label in labels if label)
    spaced = 2 * sum(s for s, label in zip(starts, labels, strict=True) if label) > recurring.total() > 2
    by_headings = sum(bool(h and h["name"]) for h in headings) > recurring.total()
    parts: list[tuple[str, float | None, list[str]]] = []
    for line, start, label, heading in zip(lines, starts, labels, headings, strict=True):
        speaker = parts[-1][0] if parts else ""
        if heading and (by_headings or not heading["name"]):
            parts.append((heading["name"] or speaker, seconds_of(heading["time"]), []))
        elif label and not by_headings and (start or not spaced or recurring[label["name"].casefold()] > 1):
            stamp, waiting = label["before"] or label["after"], parts[-1][1] if parts and not parts[-1][2] else None
            parts.append((label["name"], seconds_of(stamp) if stamp else waiting, [label["text"]]))
        elif timed := _TIMED.fullmatch(line):
            parts.append((speaker, seconds_of(timed["time"]), [timed["text"]]))
        elif line and (not parts or (start and not speaker and parts[-1][2])):
            parts.append(("", None, [line]))
        elif line:
            parts[-1][2].append(("\n" if start else " ") + line)
    return [Turn(speaker, time, "".join(words).strip()) for speaker, time, words in parts]


def _heading(line: str) -> re.Match[str] | None:
    """“We met at 10:30” is no heading."""
    found = _HEADING.fullmatch(line)
    words = (found["name"] or "").split() if found else []
    return None if len(words) > 6 or (len(words) > 1 and words[-1][0].islower()) else found
