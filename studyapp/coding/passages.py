"""A study's texts, cut into passages. Only a text that has changed is read again."""

import re
import threading
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from analysis.qualitative.retrieval import folded
from studyapp.coding.index import SOURCE_STRIDE, Ints, as_array
from studyapp.core.models import Study
from studyapp.interviews.models import Source
from studyapp.transcripts.models import Turn, turn_ends


def passage_edges(text: str, turn_starts: list[int]) -> list[tuple[int, int]]:
    """The turns of a transcript, or else the lines that have words."""
    if not turn_starts:
        return [line.span() for line in re.finditer(r"[^\S\n]*\S[^\n]*", text)]
    return list(zip(turn_starts, turn_ends(text, turn_starts), strict=True))


@dataclass(frozen=True, eq=False)
class _Text:
    revision: int
    text: str
    rows: Ints
    """Each passage's start and end on the study's line, and its interview."""

    @cached_property
    def folded(self) -> list[str]:
        return [folded(self.text[start:end]) for start, end in (self.rows[:, :2] % SOURCE_STRIDE).tolist()]


@dataclass(frozen=True, eq=False)
class Passages:
    """In order along the study's line."""

    start: Ints
    end: Ints
    interview: Ints
    sources: dict[int, _Text]

    def between(self, start: int, end: int) -> str:
        source, first = divmod(start, SOURCE_STRIDE)
        return self.sources[source].text[first : first + end - start]

    @cached_property
    def folded(self) -> list[str]:
        return list(chain.from_iterable(source.folded for source in self.sources.values()))


@lru_cache(maxsize=4)
def _latest(study: Study, created: datetime) -> tuple[threading.Lock, list[Passages]]:
    return threading.Lock(), [_joined({})]


def passages_of(study: Study) -> Passages:
    lock, latest = _latest(study, study.created)
    with lock:
        known, sources = latest[0].sources, Source.objects.of(study).order_by("pk")
        revisions = dict(as_array(sources.values_list("pk", "revision"), 2).tolist())
        stale = [pk for pk, revision in revisions.items() if pk not in known or known[pk].revision != revision]
        if stale or len(known) != len(revisions):
            texts = known | _read(study, stale)
            latest[0] = _joined({pk: texts[pk] for pk in revisions if pk in texts})
        return latest[0]


def _read(study: Study, ids: list[int]) -> dict[int, _Text]:
    turns = as_array(Turn.objects.of(study).filter(source__in=ids).order_by().values_list("source", "start"), 2)
    starts, texts = np.sort(turns[:, 0] * SOURCE_STRIDE + turns[:, 1]), {}
    rows = Source.objects.of(study).filter(pk__in=ids).values_list("pk", "interview", "revision", "text")
    for pk, interview, revision, text in rows:
        low, high = np.searchsorted(starts, [pk * SOURCE_STRIDE, (pk + 1) * SOURCE_STRIDE])
        edges = np.array(passage_edges(text, (starts[low:high] % SOURCE_STRIDE).tolist()), dtype=np.int64).reshape(
            -1, 2
        )
        texts[pk] = _Text(revision, text, np.column_stack([edges + pk * SOURCE_STRIDE, np.full(len(edges), interview)]))
    return texts


def _joined(texts: dict[int, _Text]) -> Passages:
    start, end, interviews = np.concatenate(
        [np.empty((0, 3), np.int64), *(text.rows for text in texts.values())]
    ).T.copy()
    return Passages(start, end, interviews, texts)
