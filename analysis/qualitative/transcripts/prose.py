"""This module reads running text into turns.

A speaker is named by a label, as in `Name: words` with or without a time, or by a heading, as in Otter's `Name  m:ss`
above a paragraph.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.qualitative.transcripts.turns import TIME, Turn, seconds_of

_MOST_WORDS_IN_A_NAME = 6
_MOST_WORDS_IN_A_LOWER_CASE_NAME = 3
_MOST_REPEATS_BY_ACCIDENT = 3


def _timestamp(group: str) -> str:
    """Return the pattern of a time that may be in brackets, captured under the name `group`."""
    return rf"[\[(]?(?P<{group}>{TIME})[\])]?"


_NAME = r"(?P<name>[^\W\d][^:：.?!\n]{0,59}?(?:\. ?[^:：.?!\n]{0,40}?){0,2}?)"
"""A name begins with a letter, and may hold up to two full stops, as in “Dr. A. Silva”."""
LABELLED = re.compile(
    rf"(?:{_timestamp('before')}\s+(?:- )?)?"  # A time may come first.
    rf"\**{_NAME}\**\s*"  # The name may be in Markdown's bold.
    rf"(?:{_timestamp('after')}\s*)?"  # Or the time may follow the name.
    r"(?::\**(?:\s+|$|(?=[^\W\d]))|：\s*)"  # A colon directly before a digit is part of a time.
    r"(?P<text>.*)"
)
_HEADING = re.compile(rf"(?:(?P<name>\S.{{0,79}}?)\s+)?{_timestamp('time')}")
_TIMED_WITHOUT_NAME = re.compile(rf"\[(?P<time>{TIME})(?: *--> *{TIME})?\]\s*(?P<text>.+)")


@dataclass
class _Line:
    """A line of the text, with the ways in which it could name a speaker."""

    text: str
    starts_paragraph: bool
    label: re.Match[str] | None
    heading: re.Match[str] | None


@dataclass
class _OpenTurn:
    """A turn to which further lines may still be added."""

    speaker: str
    start: float | None
    pieces: list[str] = field(default_factory=list)


class _Layout:
    """How a text names its speakers, judged from all of its lines."""

    def __init__(self, lines: Sequence[_Line]) -> None:
        self.label_counts = Counter(line.label["name"].casefold() for line in lines if line.label)
        labels = self.label_counts.total()
        labels_starting_paragraphs = sum(1 for line in lines if line.label and line.starts_paragraph)
        named_headings = sum(1 for line in lines if line.heading and line.heading["name"])
        self.has_blank_lines_between_turns = labels > 2 and labels_starting_paragraphs > labels / 2
        self.uses_headings = named_headings > labels

    def heading_starts_turn(self, heading: re.Match[str]) -> bool:
        is_only_a_time = not heading["name"]
        return self.uses_headings or is_only_a_time

    def label_starts_turn(self, label: re.Match[str], starts_paragraph: bool) -> bool:
        if self.uses_headings:
            return False
        if starts_paragraph or not self.has_blank_lines_between_turns:
            return True
        # A wrapped line may begin with “Word:” by accident. Only a name that recurs counts there.
        return self.label_counts[label["name"].casefold()] > 1


def read(text: str) -> list[Turn]:
    """Split running text into turns. Until a speaker is named, each paragraph is a turn of its own."""
    lines = _parse_lines(text)
    layout = _Layout(lines)
    turns = [_OpenTurn("", None)]  # This one takes any words that come before the first speaker.
    for line in lines:
        if not line.text:
            continue
        current = turns[-1]
        if new_turn := _turn_started_by(line, current, layout):
            turns.append(new_turn)
        else:
            separator = "\n" if line.starts_paragraph else " "
            current.pieces.append(separator + line.text)
    if not turns[0].pieces:
        del turns[0]
    return [Turn(turn.speaker, turn.start, "".join(turn.pieces).strip()) for turn in turns]


def _turn_started_by(line: _Line, current: _OpenTurn, layout: _Layout) -> _OpenTurn | None:
    """Return the turn that a line starts, or None if the line goes on with the current turn."""
    if line.heading and layout.heading_starts_turn(line.heading):
        return _OpenTurn(line.heading["name"] or current.speaker, seconds_of(line.heading["time"]))
    if line.label and layout.label_starts_turn(line.label, line.starts_paragraph):
        return _OpenTurn(line.label["name"], _start_of_labelled_turn(line.label, current), [line.label["text"]])
    if timed := _TIMED_WITHOUT_NAME.fullmatch(line.text):
        return _OpenTurn(current.speaker, seconds_of(timed["time"]), [timed["text"]])
    if line.starts_paragraph and current.pieces and not current.speaker:
        return _OpenTurn("", None, [line.text])
    return None


def _start_of_labelled_turn(label: re.Match[str], previous: _OpenTurn) -> float | None:
    """Return the time in the label, or else a time that stands alone on the line above it."""
    if timestamp := label["before"] or label["after"]:
        return seconds_of(timestamp)
    return None if previous.pieces else previous.start


def _parse_lines(text: str) -> list[_Line]:
    """Find each line's heading and label. A label is kept only if it names a speaker."""
    lines = []
    previous = ""
    for raw in text.split("\n"):
        words = " ".join(raw.split())
        starts_paragraph = bool(words) and not previous
        lines.append(_Line(words, starts_paragraph, LABELLED.fullmatch(words), _heading(words)))
        previous = words

    names = [line.label["name"] for line in lines if line.label]
    speakers = speakers_among(names, paragraphs=sum(line.starts_paragraph for line in lines))
    for line in lines:
        if line.label and line.label["name"] not in speakers:
            line.label = None
    return lines


def _heading(line: str) -> re.Match[str] | None:
    """Match a time that stands alone or after a name. “We met at 10:30” is no heading."""
    match = _HEADING.fullmatch(line)
    if match is None:
        return None
    words = (match["name"] or "").split()
    return match if len(words) <= 1 or _looks_like_a_name(words) else None


def _looks_like_a_name(words: Sequence[str]) -> bool:
    ends_in_lower_case = bool(words) and words[-1][0].islower()
    return len(words) <= _MOST_WORDS_IN_A_NAME and not ends_in_lower_case


def speakers_among(labels: Sequence[str], paragraphs: int) -> set[str]:
    """Return the labels that are speakers, and not the start of a sentence such as “One thing: …”.

    Args:
        labels: The words before the colon, for each line that has one.
        paragraphs: The number of paragraphs in the text. Where at least half have a label, more labels are believed.
    """
    counts = Counter(label.casefold() for label in labels)
    labels_are_usual = len(labels) >= paragraphs / 2

    def is_speaker(label: str) -> bool:
        words = label.split()
        count = counts[label.casefold()]
        if _looks_like_a_name(words):
            return count > 1 or labels_are_usual
        if count == 1 or len(words) > _MOST_WORDS_IN_A_LOWER_CASE_NAME:
            return False
        return labels_are_usual or count > _MOST_REPEATS_BY_ACCIDENT

    return set(filter(is_speaker, set(labels)))
