"""This module cuts a study's texts into passages, which are the units of searching and of agreement.

A passage is a turn of a transcript, or a line of any other text. Passages are kept between requests, and only a text
that has changed is read again. `index` explains the study's line, on which they are placed.
"""

import re
import threading
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from analysis.qualitative.retrieval import folded
from studyapp.coding.index import SOURCE_STRIDE, Ints, as_array
from studyapp.core.models import Study
from studyapp.interviews.models import Source
from studyapp.transcripts.models import Turn, turn_ends

_LINE_WITH_WORDS = re.compile(r"[^\S\n]*\S[^\n]*")


def passage_edges(text: str, turn_starts: list[int]) -> list[tuple[int, int]]:
    """Return the start and end of each turn of a transcript, or without turns, of each line that has words."""
    if not turn_starts:
        return [line.span() for line in _LINE_WITH_WORDS.finditer(text)]
    return list(zip(turn_starts, turn_ends(text, turn_starts), strict=True))


@dataclass(frozen=True, eq=False)
class _SourceText:
    """This is one revision of a source's text, with its passages."""

    revision: int
    text: str
    passages: Ints
    """A row for each passage: its start and end on the study's line, and its interview's ID."""

    @cached_property
    def folded(self) -> list[str]:
        edges = self.passages[:, :2] % SOURCE_STRIDE
        return [folded(self.text[start:end]) for start, end in edges.tolist()]


@dataclass(frozen=True, eq=False)
class Passages:
    """This is a table of all of a study's passages, in their order along the study's line."""

    start: Ints
    end: Ints
    interview: Ints
    sources: dict[int, _SourceText]

    def between(self, start: int, end: int) -> str:
        """Return the text between two places on the study's line, which must be in one source."""
        source_id, offset = divmod(start, SOURCE_STRIDE)
        return self.sources[source_id].text[offset : offset + end - start]

    def anchor(self, row: int) -> str:
        """Return the URL fragment that opens an interview's coding page at this passage."""
        source_id, offset = divmod(int(self.start[row]), SOURCE_STRIDE)
        return f"{source_id}-{offset}"

    @cached_property
    def folded(self) -> list[str]:
        """The text of each passage in the form that searches compare, without letter case or accents."""
        return list(chain.from_iterable(source.folded for source in self.sources.values()))


@dataclass
class _Cache:
    passages: Passages
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=4)
def _cache_for(study: Study, created: datetime) -> _Cache:
    """Return a study's cache. The time of creation tells apart two studies that have had the same ID."""
    return _Cache(_join({}))


def passages_of(study: Study) -> Passages:
    """Return a study's passages. This takes one query unless a text has changed."""
    cache = _cache_for(study, study.created)
    with cache.lock:
        cached = cache.passages.sources
        sources = Source.objects.of(study).order_by("pk").values_list("pk", "revision")
        revisions = dict(as_array(sources, 2).tolist())
        stale = [pk for pk, revision in revisions.items() if pk not in cached or cached[pk].revision != revision]
        if stale or len(cached) != len(revisions):
            texts = cached | _read(study, stale)
            cache.passages = _join({pk: texts[pk] for pk in revisions if pk in texts})
        return cache.passages


def _read(study: Study, source_ids: list[int]) -> dict[int, _SourceText]:
    """Read these sources and cut them into passages, with two queries."""
    turns = Turn.objects.of(study).filter(source__in=source_ids).order_by().values_list("source", "start")
    source_of_turn, offset_of_turn = as_array(turns, 2).T
    turn_places = np.sort(source_of_turn * SOURCE_STRIDE + offset_of_turn)

    texts = {}
    sources = Source.objects.of(study).filter(pk__in=source_ids)
    for pk, interview, revision, text in sources.values_list("pk", "interview", "revision", "text"):
        origin = pk * SOURCE_STRIDE
        first_turn, past_last_turn = np.searchsorted(turn_places, [origin, origin + SOURCE_STRIDE])
        turn_starts = turn_places[first_turn:past_last_turn] - origin
        edges = np.array(passage_edges(text, turn_starts.tolist()), dtype=np.int64).reshape(-1, 2)
        passages = np.column_stack([origin + edges, np.full(len(edges), interview)])
        texts[pk] = _SourceText(revision, text, passages)
    return texts


def _join(texts: dict[int, _SourceText]) -> Passages:
    """Put the passages of all these sources into one table."""
    no_passages = np.empty((0, 3), np.int64)
    rows = np.concatenate([no_passages, *(text.passages for text in texts.values())])
    start, end, interview = rows.T.copy()
    return Passages(start, end, interview, texts)
