"""This module reads subtitles into turns: WebVTT and SRT, as Zoom, Teams and Whisper write them."""

import html
import re
from typing import NamedTuple

from analysis.qualitative.transcripts.prose import LABELLED, speakers_among
from analysis.qualitative.transcripts.turns import TIME, Turn, seconds_of

TIMING = re.compile(rf"\s*({TIME})\s*(?:-->|–>|—>|→)\s*{TIME}.*")
"""The line with a cue's start and end. Word processors turn its arrow into other characters."""
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]{0,200})>", re.IGNORECASE)
_MARKUP = re.compile(rf"(?i)</?(?:[biuvc]|font|lang|ruby|rt)(?:[ .][^<>]{{0,200}})?>|<{TIME}>|\{{\\an\d\}}")
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{36}\S*")
"""A cue's number, or the UUID that Teams gives it."""
_UNSPOKEN_BLOCK = re.compile(r"(NOTE|STYLE|REGION)\b")


class _Cue(NamedTuple):
    start: float
    text: str


def read(text: str, bare_names: bool = False) -> list[Turn]:
    """Return one turn for each cue and voice, in order of time.

    Args:
        text: The subtitles.
        bare_names: Whether a cue's first line may be its speaker's name, as in Teams' Word documents.
    """
    cues = _split_cues(text)
    if bare_names and _first_lines_are_names(cues):
        cues = [_with_first_line_as_voice(cue) for cue in cues]
    turns = []
    for cue in sorted(cues, key=lambda cue: cue.start):
        turns += _turns_by_voice(cue)
    if any(turn.speaker for turn in turns):
        return turns
    return _with_speakers_from_labels(turns)


def _split_cues(text: str) -> list[_Cue]:
    """Cut the text at its timing lines, and keep what is spoken after each."""
    is_vtt = text.lstrip().startswith("WEBVTT")
    lines = [line.strip() for line in text.split("\n")]
    timings = [(row, match[1]) for row, line in enumerate(lines) if (match := TIMING.fullmatch(line))]
    cues = []
    for number, (row, start) in enumerate(timings):
        is_last = number == len(timings) - 1
        end_row = len(lines) if is_last else timings[number + 1][0]
        body = lines[row + 1 : end_row]
        is_double_spaced = bool(body) and not body[0]
        while is_double_spaced and body and not body[-1]:
            body.pop()
        if not is_last and _ends_with_next_identifier(body, is_vtt):
            body.pop()
        cues.append(_Cue(seconds_of(start), _spoken_text(body, is_vtt)))
    return cues


def _ends_with_next_identifier(body: list[str], is_vtt: bool) -> bool:
    """Return whether the last line names the next cue. In WebVTT, any line that follows a blank one does."""
    if len(body) < 2 or not body[-1]:
        return False
    return bool(_IDENTIFIER.fullmatch(body[-1])) or (is_vtt and not body[-2])


def _spoken_text(body: list[str], is_vtt: bool) -> str:
    """Join a cue's lines, without the comments and styles that WebVTT allows between cues."""
    first_block, *later_blocks = "\n".join(body).strip().split("\n\n")
    if is_vtt:
        later_blocks = [block for block in later_blocks if not _UNSPOKEN_BLOCK.match(block)]
    return "\n".join([first_block, *later_blocks])


def _first_lines_are_names(cues: list[_Cue]) -> bool:
    """Return whether every cue has several lines, and the same few first lines keep coming back."""
    if not all("\n" in cue.text for cue in cues):
        return False
    first_lines = {cue.text.split("\n")[0] for cue in cues}
    return len(first_lines) <= len(cues) / 2


def _with_first_line_as_voice(cue: _Cue) -> _Cue:
    name, words = cue.text.split("\n", 1)
    return _Cue(cue.start, f"<v {name}>{words}")


def _turns_by_voice(cue: _Cue) -> list[Turn]:
    """Split a cue at its `<v Name>` tags, and strip its markup. Words before the first tag have no speaker."""
    names_and_words = ["", *_VOICE.split(cue.text)]
    turns = []
    for speaker, marked_up in zip(names_and_words[::2], names_and_words[1::2], strict=True):
        words = html.unescape(_MARKUP.sub("", marked_up)).split()
        if words:
            turns.append(Turn(html.unescape(speaker), cue.start, " ".join(words)))
    return turns


def _with_speakers_from_labels(turns: list[Turn]) -> list[Turn]:
    """Take the speakers from Zoom's `Name: words`. A cue without a name goes on from the one before."""
    labels = [LABELLED.fullmatch(turn.text) for turn in turns]
    speakers = speakers_among([label["name"] for label in labels if label], paragraphs=len(turns))
    named = []
    speaker = ""
    for turn, label in zip(turns, labels, strict=True):
        text = turn.text
        if label and label["name"] in speakers:
            speaker = label["name"]
            text = label["text"]
        named.append(Turn(speaker, turn.start, text))
    return named
