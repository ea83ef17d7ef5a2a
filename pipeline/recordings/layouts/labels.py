"""Which free-text labels mark a seizure."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pipeline.errors import InputError
from pipeline.recordings.layouts.listing import DAY, Marked

_SEIZURE = r"(seizures?|seiz|sz|ictal|(fn|gn|sp|cp|ab|tn|cn|tc|at|my)sz)"
_KIND = r"(eeg|electrographic|electroclinical|clinical|subclinical|focal|generali[sz]ed|absence|tonic|clonic|epileptic)"
_MARK = re.compile(
    rf"(?P<before>(start|onset|end) (of )?)?({_KIND} )*{_SEIZURE}( {_KIND})*( ?(no |n )?\d+)?"
    r"( (?P<after>onset|start|starts|begin|begins|end|ends|offset|stop|stops))?( ?\d+)?"
)
_SZCORE = re.compile(r"sz( (foc|gen|uo)\b.*)")
_DENIED = re.compile(rf"\b(no|non|not|pre|post|inter) ?{_SEIZURE}\b|\b{_SEIZURE} free\b")


def marked_seizures(where: Path | str, rows: Iterable[tuple[float, float | None, str]]) -> list[Marked]:
    """The seizures among rows of onset, duration and label. One ends by its duration or an end mark.

    A label that mentions a seizure in some other way, such as “seizure?”, is refused.
    """
    seizures: list[Marked] = []
    for onset, duration, label in sorted(rows, key=lambda row: row[0]):
        words = " ".join(re.split(r"[\s_:#.,()!-]+", unicodedata.normalize("NFKC", label).lower())).strip()
        mark = _MARK.fullmatch(words)
        if not mark and not _SZCORE.fullmatch(words):
            if re.search(rf"seizure|\b{_SEIZURE}\b", _DENIED.sub("", words)):
                raise InputError(
                    f"{where}: “{label[:60]}” at {onset:g} s may or may not mark a seizure. Add seizures.csv with "
                    "the onsets that count."
                )
            continue
        length = duration if duration and not math.isnan(duration) else 0
        if not (abs(onset) < 1e9 and 0 <= length <= DAY):
            raise InputError(f"{where}: “{label[:60]}” needs an onset and a duration in seconds. Correct that row.")
        edge = (mark["before"] or mark["after"] or "") if mark else ""
        last = seizures[-1] if seizures else None
        if edge.startswith(("end", "off", "stop")):
            if last:
                seizures[-1] = replace(last, end=onset if last.end is None else max(onset, last.end))
            else:  # It began in the file before, where its onset is marked.
                seizures.append(Marked(math.nan, onset))
        else:
            kind = label.strip() if not edge and words not in ("seizure", "seiz", "sz") else ""
            seizures.append(Marked(onset, onset + length if length else None, kind))
    return seizures
