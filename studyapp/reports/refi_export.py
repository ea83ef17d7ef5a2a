"""A study as a REFI-QDA project or codebook."""

import uuid
from collections import defaultdict

from analysis.qualitative.anchoring import applied, moved
from analysis.qualitative.refi import project as refi
from analysis.qualitative.refi.writing import write_codebook, write_project
from pipeline.errors import InputError
from studyapp.coding.codebook import Tree
from studyapp.coding.models import Code, Coder, Coding, Link, Memo, Quotation
from studyapp.interviews.models import Interview, Participant, Source
from studyapp.privacy.gate import Gate
from studyapp.reports.refi_import import GROUP

_PERSONAL_SUBJECTS = [model._meta.label_lower for model in (Quotation, Interview, Participant)]
"""A memo on one of these goes out only with what it is about."""


def project(gate: Gate) -> bytes:
    return write_project(_ProjectBuilder(gate).build(), False)


def project_for_nvivo(gate: Gate) -> bytes:
    return write_project(_ProjectBuilder(gate).build(), True)


def codebook(gate: Gate) -> bytes:
    tree = Tree(gate.study)
    if not tree.codes:
        raise InputError("This study has no codes yet, and a codebook needs one.")
    return write_codebook(refi.Project(gate.study.name, codes=_codes(gate, tree)))


def _codes(gate: Gate, tree: Tree) -> list[refi.Code]:
    codes = []
    for code, _ in tree.walk():
        parent = str(tree.codes[code.parent_id].guid) if code.parent_id else ""
        description = _description(gate, code)
        codes.append(refi.Code(str(code.guid), gate.name(code), parent, description, code.colour, code.kind))
    return codes


def _description(gate: Gate, code: Code) -> str:
    """The standard has one text for a code, so its examples and its lesson follow its definition."""
    labels = {"description": "", "examples": "Examples: ", "lesson": "Lesson: "}
    return "\n\n".join(label + gate.text(code, field) for field, label in labels.items() if getattr(code, field))


class _ProjectBuilder:
    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.study = gate.study
        self.tree = Tree(gate.study)
        self.coders = {coder.pk: coder for coder in Coder.objects.of(gate.study)}
        self.code_guids = {pk: str(code.guid) for pk, code in self.tree.codes.items()}
        # What a memo can be attached to in the file, by its model's label and its ID.
        self.subjects = {(Code._meta.label_lower, pk): guid for pk, guid in self.code_guids.items()}

    def build(self) -> refi.Project:
        users = {str(coder.guid): coder.name for coder in self.coders.values()}
        project = refi.Project(self.study.name, users, _codes(self.gate, self.tree))
        self._add_sources(project)
        project.notes = self._notes()
        project.links = [
            (self.code_guids[link.origin_id], self.code_guids[link.target_id], self.gate.text(link, "kind"))
            for link in Link.objects.of(self.study)
        ]
        return project

    def _add_sources(self, project: refi.Project) -> None:
        """Add the texts that may be shared, and a case for each of their participants."""
        selections = self._selections()
        cases: dict[int, refi.Case] = {}
        rows = Source.objects.of(self.study).filter(interview__in=self.gate.interviews)
        for row in rows.select_related("question").prefetch_related("turns"):
            interview = self.gate.interviews[row.interview_id]
            person = interview.participant
            source = self._source(row, interview, selections[row.pk])
            project.sources.append(source)
            if person.pk not in cases:
                cases[person.pk] = self._case(person)
            cases[person.pk].sources.append(source.guid)
            self.subjects.setdefault((Interview._meta.label_lower, interview.pk), source.guid)
            self.subjects.setdefault((Participant._meta.label_lower, person.pk), source.guid)
        project.cases = list(cases.values())

    def _selections(self) -> dict[int, list[refi.Selection]]:
        """By their source's ID, the quotations that may be shared and still have words."""
        codings = defaultdict(list)
        rows = Coding.objects.of(self.study).order_by("pk").values_list("quotation", "guid", "code", "coder", "created")
        for quotation_id, guid, code_id, coder_id, created in rows:
            coder = str(self.coders[coder_id].guid)
            codings[quotation_id].append(refi.Coding(str(guid), self.code_guids[code_id], coder, created))
        selections = defaultdict(list)
        quotations = Quotation.objects.of(self.study).filter(source__interview__in=self.gate.interviews).order_by("pk")
        for pk, source_id, guid, start, end in quotations.values_list("pk", "source", "guid", "start", "end"):
            if start < end:
                selections[source_id].append(refi.Selection(str(guid), start, end, codings[pk]))
                self.subjects[Quotation._meta.label_lower, pk] = str(guid)
        return selections

    def _source(self, row: Source, interview: Interview, selections: list[refi.Selection]) -> refi.Source:
        # Other programs know nothing of turns, so the speakers are written into the text.
        labels = [(turn.start, turn.start, f"{turn.speaker}: ") for turn in row.turns.all() if turn.speaker]
        for selection in selections:
            selection.start = moved(selection.start, labels, is_end=False)
            selection.end = moved(selection.end, labels, is_end=True)
        name = self.gate.clean(row.heading)
        if interview.guide_id or labels:
            name = f"{interview.participant}: {name}"
        if interview.invented:
            name += " (invented)"
        return refi.Source(str(row.guid), name, applied(row.text, labels), selections)

    def _case(self, person: Participant) -> refi.Case:
        attributes = {name: self.gate.clean(value) for name, value in person.attributes.items()}
        if person.group:
            attributes[GROUP] = person.group
        return refi.Case(str(uuid.uuid4()), person.pseudonym, attributes)

    def _notes(self) -> list[refi.Note]:
        notes = []
        for memo in Memo.objects.of(self.study):
            about = self.subjects.get((memo.subject, memo.subject_id), "")
            if self.gate.withholds(memo, "text") or (memo.subject in _PERSONAL_SUBJECTS and not about):
                continue
            title = self.gate.text(memo, "title") or f"Memo of {memo.created:%Y-%m-%d}"
            author = str(self.coders[memo.author_id].guid)
            notes.append(refi.Note(str(memo.guid), title, self.gate.text(memo, "text"), about, author, memo.created))
        return notes
