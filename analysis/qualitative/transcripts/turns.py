"""A transcript is a list of turns. This module holds them, reads their times, and tidies their speakers' names."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches

TIME = r"-?\d{1,3}(?::-?\d{1,2}){1,2}(?:[.,]-?\d{1,9})?"
"""The pattern of the times that `seconds_of` reads."""
MAX_NAME = 120

# A long name that speaks once is taken for a slip if it is almost that of a speaker with many turns.
_SHORTEST_CORRECTED_NAME = 8
_FEWEST_TURNS_OF_A_REGULAR = 10
_MOST_REGULARS = 50
_LEAST_SIMILARITY = 0.9


@dataclass(frozen=True)
class Turn:
    """What one speaker said before the next began."""

    speaker: str
    """The speaker's name, which is empty where the file gives none."""
    start: float | None
    """The seconds since the recording began, if the file gives them."""
    text: str


@dataclass(frozen=True)
class Transcript:
    """The turns of a file, with warnings about what had to be guessed."""

    turns: list[Turn]
    warnings: list[str]


def seconds_of(text: str) -> float:
    """Read a time such as `1:02` or `00:01:02,500` as seconds.

    Teams pads nothing, so its `0:0:10.20` has 20 ms, and it writes `0:0:-6.-820` for a time before the recording began.
    """
    clock, _, decimals = text.replace("-", "").replace(",", ".").partition(".")
    parts = clock.split(":")
    whole_seconds = sum(int(part) * 60**power for power, part in enumerate(reversed(parts)))
    is_unpadded = len(parts) == 3 and min(map(len, parts[1:])) < 2
    if not decimals:
        fraction = 0.0
    elif is_unpadded and len(decimals) < 3:
        fraction = int(decimals) / 1000
    else:
        fraction = float(f"0.{decimals}")
    seconds = round(whole_seconds + fraction, 3)
    return -seconds if "-" in text else seconds


def tidied(turns: list[Turn]) -> Transcript:
    """Drop empty turns and give each speaker one spelling. Neither letter case nor a single slip makes two speakers."""
    turns = [replace(turn, speaker=" ".join(turn.speaker.split())[:MAX_NAME]) for turn in turns if turn.text]
    usual_spelling: dict[str, str] = {}
    for name, _ in Counter(turn.speaker for turn in turns).most_common():
        usual_spelling.setdefault(name.casefold(), name)

    warnings = []
    turn_counts = Counter(turn.speaker.casefold() for turn in turns)
    for slip, meant in _misspelt_names(turn_counts).items():
        warnings.append(f"“{usual_spelling[slip]}” speaks once, and was taken for “{usual_spelling[meant]}”.")
        usual_spelling[slip] = usual_spelling[meant]
    return Transcript([replace(turn, speaker=usual_spelling[turn.speaker.casefold()]) for turn in turns], warnings)


def _misspelt_names(turn_counts: Counter[str]) -> dict[str, str]:
    """Map each name that looks like a slip to the name that was meant."""
    regulars = [name for name, count in turn_counts.most_common(_MOST_REGULARS) if count >= _FEWEST_TURNS_OF_A_REGULAR]
    corrections = {}
    for name, count in turn_counts.items():
        if count > 1 or len(name) < _SHORTEST_CORRECTED_NAME:
            continue
        # Participant A and B, or 1 and 2, are two people however alike they look.
        candidates = [other for other in regulars if _numbers_and_short_words(other) == _numbers_and_short_words(name)]
        if matches := get_close_matches(name, candidates, n=1, cutoff=_LEAST_SIMILARITY):
            corrections[name] = matches[0]
    return corrections


def _numbers_and_short_words(name: str) -> list[str]:
    return re.findall(r"\d+|\b\w{1,5}\b", name)
