"""Every place in a study where words are stored, so that they can be searched and rewritten alike."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.apps import apps
from django.db.models import Q, QuerySet

from analysis.qualitative.anchoring import Edit, applied
from studyapp.core.models import Study, StudyData
from studyapp.interviews.marks import InterviewIds
from studyapp.interviews.models import Guide, Mark, Question, Source, Step
from studyapp.transcripts import actions as transcripts
from studyapp.transcripts.models import SEPARATOR, Turn

_WITHIN_ONE_TURN = re.compile(rf"(?:(?!{SEPARATOR})(?!(?<=\n)\n).)+", re.DOTALL)
_NOUNS = {"change": "history", "source": "transcript"}


@dataclass(frozen=True)
class Text:
    """One stored piece of text: a field of a row, or one item of a field that is a list or a mapping."""

    model: type[StudyData]
    pk: int
    field: str
    value: str
    item: int | str | None = None
    part_of: frozenset[int] = frozenset()
    """The interviews that it belongs to. A memo or a code belongs to none."""
    made_from: frozenset[int | None] = frozenset()
    """The interviews that it is marked with."""

    @property
    def key(self) -> tuple[str, int, str, int | str | None]:
        return self.model._meta.label_lower, self.pk, self.field, self.item

    @property
    def place(self) -> str:
        """Where it stands, in a few words."""
        noun = str(self.model._meta.verbose_name)
        return f"{_NOUNS.get(noun, noun).capitalize()}: {'earlier words' if self.field == 'was' else self.field}"

    @property
    def is_of_a_guide(self) -> bool:
        return self.model in (Guide, Step, Question)

    def row(self, study: Study) -> StudyData:
        return self.model.objects.of(study).get(pk=self.pk)

    def rewrite(self, study: Study, edits: Sequence[Edit]) -> None:
        """Inside a change: apply edits that are in order and do not overlap."""
        stored: Any = self._edited(edits)
        if self.item is not None:
            whole = getattr(self.row(study), self.field)
            whole[self.item] = stored
            stored = whole
        self.model.objects.of(study).filter(pk=self.pk).update(**{self.field: stored})

    def _edited(self, edits: Sequence[Edit]) -> str:
        longest = getattr(self.model._meta.get_field(self.field), "max_length", None)
        return applied(self.value, edits)[:longest]


@dataclass(frozen=True)
class SpokenText(Text):
    """An answer, the interviewer's notes, or a transcript. Its turns and quotations move with its words."""

    kind: str = field(kw_only=True)

    @property
    def place(self) -> str:
        return Source.Kind(self.kind).label

    def rewrite(self, study: Study, edits: Sequence[Edit]) -> None:
        # Words that straddle two turns are replaced in each, so that the turns stay apart.
        within_turns = [
            (start + part.start(), start + part.end(), new)
            for start, end, new in edits
            for part in _WITHIN_ONE_TURN.finditer(self.value[start:end])
        ]
        transcripts.edit(Source.objects.of(study).get(pk=self.pk), within_turns, anonymising=True)


@dataclass(frozen=True)
class SpeakerLabel(Text):
    """What one speaker is called in all of their turns of a transcript. `pk` is the first of those turns."""

    turn_ids: tuple[int, ...] = ()

    @property
    def place(self) -> str:
        return f"Speaker's label, on {len(self.turn_ids)} turn{'' if len(self.turn_ids) == 1 else 's'}"

    def rewrite(self, study: Study, edits: Sequence[Edit]) -> None:
        transcripts.relabel(Turn.objects.of(study).get(pk=self.pk).source, {self.value: self._edited(edits)})


def texts_of(study: Study) -> list[Text]:
    """All of a study's words."""
    return [*spoken_texts(study), *speaker_labels(study), *written_texts(study)]


def spoken_texts(study: Study, *conditions: Q) -> list[SpokenText]:
    rows = Source.objects.of(study).filter(*conditions).exclude(text="").values_list("pk", "interview", "kind", "text")
    return [
        SpokenText(Source, pk, "text", text, part_of=frozenset([interview]), kind=kind)
        for pk, interview, kind, text in rows
    ]


def speaker_labels(study: Study, *conditions: Q) -> list[SpeakerLabel]:
    turns = defaultdict(list)
    rows = Turn.objects.of(study).filter(*conditions).exclude(speaker="").order_by("pk")
    for pk, interview, source, speaker in rows.values_list("pk", "source__interview", "source", "speaker"):
        turns[interview, source, speaker].append(pk)
    return [
        SpeakerLabel(Turn, ids[0], "speaker", speaker, part_of=frozenset([interview]), turn_ids=tuple(ids))
        for (interview, _, speaker), ids in turns.items()
    ]


def written_texts(study: Study) -> list[Text]:
    """What researchers wrote: every other field that a model lists as `WORDS`."""
    marks = marks_of(study)
    texts: list[Text] = []
    for model in apps.get_models():
        if issubclass(model, StudyData) and model is not Turn:
            for name in model.WORDS:
                if (model, name) != (Source, "text"):
                    texts += _texts_in_field(model.objects.of(study), name, marks)
    return texts


def marks_of(study: Study) -> dict[tuple[str, int, str], InterviewIds]:
    """The interviews behind each marked field, by its model's label, its row's ID and its name."""
    marks: dict[tuple[str, int, str], InterviewIds] = defaultdict(set)
    rows = Mark.objects.of(study).values_list("subject", "subject_id", "field", "interview")
    for subject, pk, name, interview in rows:
        marks[subject, pk, name].add(interview)
    return dict(marks)


def _texts_in_field(rows: QuerySet, name: str, marks: dict[tuple[str, int, str], InterviewIds]) -> Iterator[Text]:
    model = rows.model
    rows = rows.exclude(**{name: ""}).order_by("pk")
    interviews = defaultdict(set)
    if model.INTERVIEW:
        for pk, interview in rows.values_list("id", model.INTERVIEW):
            if interview is not None:
                interviews[pk].add(interview)
    for pk, stored in rows.values_list("pk", name):
        made_from = frozenset(marks.get((model._meta.label_lower, pk, name), ()))
        for item, value in _items_of(stored):
            yield Text(model, pk, name, value, item, frozenset(interviews[pk]), made_from)


def _items_of(stored: str | list[str] | dict[str, str]) -> Iterator[tuple[Any, str]]:
    if isinstance(stored, dict):
        yield from stored.items()
    elif isinstance(stored, list):
        yield from enumerate(stored)
    else:
        yield None, stored
