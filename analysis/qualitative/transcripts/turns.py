"""Turns, their times, and their speakers' names."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches

TIME = r"-?\d{1,3}(?::-?\d{1,2}){1,2}(?:[.,]-?\d{1,9})?"
MAX_NAME = 120


@dataclass(frozen=True)
class Turn:
    speaker: str
    """Empty where the file names none."""
    start: float | None
    text: str


@dataclass(frozen=True)
class Transcript:
    turns: list[Turn]
    warnings: list[str]


def seconds_of(text: str) -> float:
    """From `1:02`, `00:01:02,500`, or Teams' `0:0:10.20` (20 ms) and `0:0:-6.-820` (before the recording began)."""
    whole, fraction = (*re.split("[.,]", text.replace("-", "")), "")[:2]
    parts = whole.split(":")
    unpadded = len(parts) == 3 and min(map(len, parts[1:])) < 2
    size = sum(int(part) * 60**power for power, part in enumerate(reversed(parts)))
    rest = int(fraction or 0) / 1000 if unpadded and len(fraction) < 3 else float(f"0.{fraction or 0}")
    return round((-1 if "-" in text else 1) * (size + rest), 3)


def tidied(turns: list[Turn]) -> Transcript:
    """One spelling for each speaker. Letter case never tells two apart, and neither does a single slip."""
    turns = [replace(turn, speaker=" ".join(turn.speaker.split())[:MAX_NAME]) for turn in turns if turn.text]
    spelling: dict[str, str] = {}
    for name, _ in Counter(turn.speaker for turn in turns).most_common():
        spelling.setdefault(name.casefold(), name)
    counts, warnings = Counter(turn.speaker.casefold() for turn in turns), []
    frequent = [name for name, count in counts.most_common(50) if count >= 10]
    for name in (name for name, count in counts.items() if count == 1 and len(name) >= 8):
        # Participant A and B, or 1 and 2, are two people however alike they look.
        alike = [other for other in frequent if _marks(other) == _marks(name)]
        for meant in get_close_matches(name, alike, 1, 0.9):
            warnings.append(f"“{spelling[name]}” speaks once, and was taken for “{spelling[meant]}”.")
            spelling[name] = spelling[meant]
    return Transcript([replace(turn, speaker=spelling[turn.speaker.casefold()]) for turn in turns], warnings)


def _marks(name: str) -> list[str]:
    return re.findall(r"\d+|\b\w{1,5}\b", name)
