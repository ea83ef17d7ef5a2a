"""Storing a REFI-QDA project or codebook: all of it, or nothing."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import count

from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone

from analysis.qualitative.refi import project as refi
from studyapp.coding.models import COLOURS, Code, Coder, Coding, Link, Memo, Quotation
from studyapp.core.access import Right, change
from studyapp.core.actions import create_study
from studyapp.core.models import Action, Study
from studyapp.interviews.marks import interviews_behind, mark
from studyapp.interviews.models import Interview, Participant, Source
from studyapp.privacy.approval import record_approvals
from studyapp.transcripts.models import Arrival

GROUP = "Group"
"""The attribute that carries a participant's group."""


@dataclass
class Counts:
    """How much an import added."""

    sources: int = 0
    codes: int = 0
    codings: int = 0


@transaction.atomic
def import_project(user: User, project: refi.Project, study: Study | None = None) -> tuple[Study, Counts]:
    """Add a project to a study, or make a new one of it. What a study has had, by its GUID, is not added again."""
    if study is None:
        study = create_study(user, _unused(project.name, _folded(Study.objects.values_list("name", flat=True))))
    with change(user, study, Action.IMPORT_PROJECT, Right.MANAGE) as entry:
        counts = _Importer(user, study, project).run()
        return entry.about(study, **asdict(counts)), counts


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold() for name in names}


def _unused(name: str, taken: set[str]) -> str:
    """The name as it can be stored, with a number if it is among the folded names `taken`, to which it is added."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    name = " ".join(printable.split())[:110] or "Unnamed"
    candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
    free = next(candidate for candidate in candidates if candidate.casefold() not in taken)
    taken.add(free.casefold())
    return free


class _Importer:
    def __init__(self, user: User, study: Study, project: refi.Project) -> None:
        self.user = user
        self.study = study
        self.project = project
        self.counts = Counts()
        self.coders = {str(coder.guid): coder for coder in Coder.objects.of(study)}
        self.codes = {str(code.guid): code for code in Code.objects.of(study)}
        self.subjects: dict[str, models.Model] = {}
        """What a note may be about, other than a code, by its GUID."""
        self.withdrawn = set(Arrival.objects.of(study).filter(source=None).values_list("fingerprint", flat=True))
        stored = (model.objects.of(study).values_list("guid", flat=True) for model in (Source, Memo))
        self.known = self.withdrawn | {str(guid) for guids in stored for guid in guids}

    def run(self) -> Counts:
        for guid in self.project.users:
            self._coder(guid)
        self._add_codes()
        self._add_cases()
        self._add_notes()
        return self.counts

    def _coder(self, guid: str) -> Coder:
        if guid not in self.coders:
            coder = Coder(study=self.study, name=self.project.users.get(guid, "")[:150] or "Unknown coder")
            coder.guid = guid or coder.guid
            coder.save()
            self.coders[guid] = coder
        return self.coders[guid]

    def _add_codes(self) -> None:
        for code in self.project.codes:
            if code.guid in self.codes:
                continue
            self.codes[code.guid] = Code.objects.of(self.study).create(
                study=self.study,
                guid=code.guid,
                name=code.name or "Unnamed",
                kind=code.kind,
                parent=self.codes[code.parent] if code.parent else None,
                description=code.description,
                colour=code.colour or COLOURS[self.counts.codes % len(COLOURS)],
            )
            self.counts.codes += 1
        for origin, target, kind in self.project.links:
            Link.objects.of(self.study).get_or_create(
                study=self.study, origin=self.codes[origin], target=self.codes[target], kind=kind[:120] or "goes with"
            )

    def _add_cases(self) -> None:
        """Each case becomes a participant, with one interview that holds their texts."""
        new_sources = {source.guid: source for source in self.project.sources if source.guid not in self.known}
        taken = _folded(Participant.objects.of(self.study).values_list("pseudonym", flat=True))
        interview_ids = []
        for case in self.project.cases:
            sources = [new_sources[guid] for guid in case.sources if guid in new_sources]
            is_new_without_texts = not case.sources and case.name.casefold() not in taken
            if not (sources or is_new_without_texts):
                continue
            participant = self._add_participant(case, _unused(case.name, taken))
            if sources:
                interview = participant.interviews.create(study=self.study, interviewer=self.user)
                for source in sources:
                    self._add_source(interview, source)
                interview_ids.append(interview.pk)
        # These texts have been exchanged before, so they may be again until someone says otherwise.
        record_approvals(self.study, interview_ids)

    def _add_participant(self, case: refi.Case, pseudonym: str) -> Participant:
        attributes = dict(case.attributes)
        participant = Participant.objects.of(self.study).create(
            study=self.study,
            pseudonym=pseudonym,
            group=attributes.pop(GROUP, "")[:120],
            attributes=attributes,
            may_quote=True,
            may_share=True,
        )
        self.subjects[case.guid] = participant
        return participant

    def _add_source(self, interview: Interview, source: refi.Source) -> None:
        study = self.study
        title = source.name[:255] or "Unnamed"
        row = interview.sources.create(
            study=study, guid=source.guid, kind=Source.Kind.TRANSCRIPT, title=title, text=source.text
        )
        self.subjects[source.guid] = interview
        quotations = Quotation.objects.of(study).bulk_create(
            Quotation(study=study, source=row, guid=s.guid, start=s.start, end=s.end, text=source.text[s.start : s.end])
            for s in source.selections
        )
        codings = []
        for selection, quotation in zip(source.selections, quotations, strict=True):
            self.subjects[selection.guid] = quotation
            for coding in selection.codings:
                self.subjects[coding.guid] = quotation
                codings.append(self._unsaved_coding(coding, quotation))
        Coding.objects.of(study).bulk_create(codings)
        self.counts.sources += 1
        self.counts.codings += len(codings)

    def _unsaved_coding(self, coding: refi.Coding, quotation: Quotation) -> Coding:
        return Coding(
            study=self.study,
            guid=coding.guid,
            quotation=quotation,
            code=self.codes[coding.code],
            coder=self._coder(coding.user),
            created=coding.created or timezone.now(),
        )

    def _add_notes(self) -> None:
        off_limits = self._parts_of_withdrawn_texts()
        for note in self.project.notes:
            if note.guid in self.known or note.about in off_limits:
                continue
            about = self.codes.get(note.about) or self.subjects.get(note.about) or self.study
            memo = Memo.objects.of(self.study).create(
                study=self.study,
                guid=note.guid,
                title=note.title,
                text=note.text,
                author=self._coder(note.user),
                subject=about._meta.label_lower,
                subject_id=about.pk,
                created=note.created or timezone.now(),
            )
            mark(memo, Memo.WORDS, interviews_behind(about))

    def _parts_of_withdrawn_texts(self) -> set[str]:
        guids = set()
        for source in self.project.sources:
            if source.guid in self.withdrawn:
                guids.add(source.guid)
                guids.update(selection.guid for selection in source.selections)
        return guids
