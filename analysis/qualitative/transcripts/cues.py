"""Subtitles: WebVTT and SRT, as Zoom, Teams and Whisper write them."""

import html
import re

from analysis.qualitative.transcripts.prose import LABELLED, speakers_among
from analysis.qualitative.transcripts.turns import TIME, Turn, seconds_of

TIMING = re.compile(rf"\s*({TIME})\s*(?:-->|–>|—>|→)\s*{TIME}.*")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]{0,200})>", re.IGNORECASE)
_MARKUP = re.compile(rf"(?i)</?(?:[biuvc]|font|lang|ruby|rt)(?:[ .][^<>]{{0,200}})?>|<{TIME}>|\{{\\an\d\}}")
_IDENTIFIER = re.compile(r"\d+|[0-9a-f-]{36}\S*")


def read(text: str, bare_names: bool = False) -> list[Turn]:
    """One turn a cue and voice, in time order. With `bare_names`, a cue's first line may be its speaker."""
    lines, is_vtt = [line.strip() for line in text.split("\n")], text.lstrip().startswith("WEBVTT")
    timings = [(row, found[1]) for row, line in enumerate(lines) if (found := TIMING.fullmatch(line))]
    cues = []
    for (row, start), stop in zip(timings, [*(row for row, _ in timings[1:]), None], strict=True):
        body = lines[row + 1 : stop]
        while body and not body[-1] and _double_spaced(lines, row):
            body.pop()
        if stop and len(body) > 1 and body[-1] and (_IDENTIFIER.fullmatch(body[-1]) or (is_vtt and not body[-2])):
            body.pop()  # The next cue's identifier.
        blocks = "\n".join(body).strip().split("\n\n")
        spoken = [b for n, b in enumerate(blocks) if not (is_vtt and n and re.match(r"(NOTE|STYLE|REGION)\b", b))]
        cues.append((seconds_of(start), "\n".join(spoken)))
    firsts = [body.split("\n")[0] for _, body in cues if "\n" in body]
    if bare_names and len(firsts) == len(cues) and 2 * len(set(firsts)) <= len(cues):
        cues = [(start, "<v {}>{}".format(*body.split("\n", 1))) for start, body in cues]
    turns = []
    for start, cue_text in sorted(cues, key=lambda cue: cue[0]):
        pieces = ["", *_VOICE.split(cue_text)]
        for speaker, words in zip(pieces[::2], pieces[1::2], strict=True):
            turns.append(Turn(html.unescape(speaker), start, " ".join(html.unescape(_MARKUP.sub("", words)).split())))
    turns = [turn for turn in turns if turn.text]
    return turns if any(turn.speaker for turn in turns) else _named_in_text(turns)


def _double_spaced(lines: list[str], row: int) -> bool:
    return row + 1 < len(lines) and not lines[row + 1]


def _named_in_text(turns: list[Turn]) -> list[Turn]:
    """Zoom's `Name: text`. A cue without a name goes on from the one before."""
    found = [LABELLED.fullmatch(turn.text) for turn in turns]
    speakers = speakers_among([each["name"] for each in found if each], len(turns))
    result, speaker = [], ""
    for turn, label in zip(turns, found, strict=True):
        named = label if label and label["name"] in speakers else None
        speaker = named["name"] if named else speaker
        result.append(Turn(speaker, turn.start, named["text"] if named else turn.text))
    return result
