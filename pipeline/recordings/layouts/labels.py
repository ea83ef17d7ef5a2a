"""This module decides which free-text labels mark a seizure, or its onset or end."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.edf_file import LONGEST_SECONDS
from pipeline.recordings.layouts.listing import DAY_SECONDS, SeizureMark

LabelledEvent = tuple[float, float | None, str]
"""An event's onset in seconds after the start of its file, its duration in seconds, and its label."""

# The patterns apply to a label in lower case, with single spaces for its punctuation.
# Words such as `fnsz` are TUH's codes for types of seizure.
_SEIZURE = r"(seizures?|seiz|sz|ictal|(fn|gn|sp|cp|ab|tn|cn|tc|at|my)sz)"
_KIND = r"(eeg|electrographic|electroclinical|clinical|subclinical|focal|generali[sz]ed|absence|tonic|clonic|epileptic)"
# This matches, for example, “seizure”, “onset of focal seizure”, “sz no 3” and “seizure 2 end”.
_SEIZURE_LABEL = re.compile(
    r"(?P<edge_before>(start|onset|end) (of )?)?"
    rf"({_KIND} )*{_SEIZURE}( {_KIND})*( ?(no |n )?\d+)?"
    r"( (?P<edge_after>onset|start|starts|begin|begins|end|ends|offset|stop|stops))?( ?\d+)?"
)
_SZCORE_LABEL = re.compile(r"sz( (foc|gen|uo)\b.*)")
_MENTION = re.compile(rf"seizure|\b{_SEIZURE}\b")
_DENIAL = re.compile(rf"\b(no|non|not|pre|post|inter) ?{_SEIZURE}\b|\b{_SEIZURE} free\b")
_END_WORDS = ("end", "off", "stop")
_LABELS_WITHOUT_TYPE = ("seizure", "seiz", "sz")


def marked_seizures(where: Path | str, events: Iterable[LabelledEvent]) -> list[SeizureMark]:
    """Return the seizures among one file's events, in time order. Each ends by its duration or at an end mark.

    Args:
        where: The file that the events came from, for messages.
        events: Events of any kind, in any order.

    Raises:
        InputError: If a label mentions a seizure without clearly marking or denying one, such as “seizure?”, or a
            seizure's times are impossible.
    """
    seizures: list[SeizureMark] = []
    for onset, duration, label in sorted(events, key=lambda event: event[0]):
        words = _plain_words(label)
        if not _marks_seizure(words):
            if _mentions_seizure(words):
                raise InputError(
                    f"{where}: “{label[:60]}” at {onset:g} s may or may not mark a seizure. Add seizures.csv with "
                    "the onsets that count."
                )
            continue
        if duration is None or math.isnan(duration):
            duration = 0
        if not (abs(onset) < LONGEST_SECONDS and 0 <= duration <= DAY_SECONDS):
            raise InputError(f"{where}: “{label[:60]}” needs an onset and a duration in seconds. Correct that row.")

        edge = _edge_word(words)
        if edge.startswith(_END_WORDS):
            _end_latest(seizures, onset)
        else:
            end = onset + duration if duration else None
            gives_type = not edge and words not in _LABELS_WITHOUT_TYPE
            seizures.append(SeizureMark(onset, end, type=label.strip() if gives_type else ""))
    return seizures


def _plain_words(label: str) -> str:
    """Return a label in lower case, with single spaces for its punctuation. A question mark stays."""
    lower_case = unicodedata.normalize("NFKC", label).lower()
    return re.sub(r"[\s_:#.,()!-]+", " ", lower_case).strip()


def _marks_seizure(words: str) -> bool:
    return bool(_SEIZURE_LABEL.fullmatch(words) or _SZCORE_LABEL.fullmatch(words))


def _mentions_seizure(words: str) -> bool:
    """Return whether a label speaks of a seizure other than to deny one, as “no seizure” and “postictal” do."""
    return bool(_MENTION.search(_DENIAL.sub("", words)))


def _edge_word(words: str) -> str:
    """Return what makes a label mark a seizure's start or end, such as “onset”. It is empty for a whole seizure."""
    match = _SEIZURE_LABEL.fullmatch(words)
    if match is None:
        return ""
    return match["edge_before"] or match["edge_after"] or ""


def _end_latest(seizures: list[SeizureMark], end: float) -> None:
    """Make the last of `seizures` go on until at least `end`. If there is none, add one that has only an end."""
    if not seizures:  # It began in the file before, where its onset is marked.
        seizures.append(SeizureMark(math.nan, end))
        return
    latest = seizures[-1]
    if latest.end is None or latest.end < end:
        seizures[-1] = replace(latest, end=end)
