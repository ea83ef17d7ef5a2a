"""A study's codebook, quotations and project as files."""

import uuid
from collections import defaultdict
from typing import Any

from analysis.documents import Block, Heading, Quote, as_docx, spreadsheets
from analysis.qualitative.anchoring import applied, moved
from analysis.qualitative.refi import project as refi
from analysis.qualitative.refi.writing import write_codebook, write_project
from pipeline.errors import InputError
from studyapp.coding.codebook import Tree
from studyapp.coding.disclosure import Disclosure
from studyapp.coding.importing import GROUP
from studyapp.coding.models import Coder, Coding, Link, Memo, Quotation
from studyapp.core.models import Study
from studyapp.interviews.models import Source, Step

FORMATS = {
    "qdpx": ("qdpx", "REFI-QDA project"),
    "nvivo": ("qdpx", "REFI-QDA project, for NVivo"),
    "qdc": ("qdc", "REFI-QDA codebook"),
    "xlsx": ("xlsx", "Codebook and quotations, for Excel"),
    "docx": ("docx", "Codebook and quotations, for Word"),
    "csv": ("csv", "Quotations, as CSV"),
    "codebook-csv": ("csv", "Codebook, as CSV"),
}
"""Each one's file ending and name."""
Rows = list[list[spreadsheets.Cell]]


def export(study: Study, file_format: str) -> tuple[bytes, list[str]]:
    """The file, and what was left out of it."""
    if file_format not in FORMATS:
        raise InputError(f"Choose one of these formats: {', '.join(FORMATS)}.")
    whole = FORMATS[file_format][0] == "qdpx"
    allowed, tree = Disclosure(study, "share" if whole else "quote"), Tree(study)
    if whole:
        return write_project(_project(study, allowed, tree), file_format == "nvivo"), allowed.warnings
    if file_format == "qdc":
        if not tree.codes:
            raise InputError("This study has no codes yet, and a codebook needs one.")
        return write_codebook(refi.Project(study.name, codes=_codes(allowed, tree))), []
    book = _codebook(allowed, tree)
    if file_format == "codebook-csv":
        return spreadsheets.as_csv(book), []
    quoted = _quotations(study, allowed, tree)
    if file_format == "docx":
        return _word(study, book, quoted), allowed.warnings
    content = (
        spreadsheets.as_csv(quoted)
        if file_format == "csv"
        else spreadsheets.as_xlsx({"Codebook": book, "Quotations": quoted})
    )
    return content, allowed.warnings


def _codebook(allowed: Disclosure, tree: Tree) -> Rows:
    rows: Rows = [["ID", "Code", "Kind", "Under", "Level", "Definition", "Examples", "Lesson", "Colour"]]
    for code, depth in tree.walk():
        parent = allowed.name(tree.codes[code.parent_id]) if code.parent_id else ""
        rows.append(
            [
                code.pk,
                allowed.name(code),
                code.kind,
                parent,
                depth + 1,
                *map(allowed.clean, (code.description, code.examples, code.lesson)),
                code.colour,
            ]
        )
    return rows


def _quotations(study: Study, allowed: Disclosure, tree: Tree) -> Rows:
    steps = {step.pk: step.shown for step in Step.objects.of(study).select_related("run__patient")}
    codings = (
        Coding.objects.of(study)
        .filter(quotation__source__interview__in=allowed.interviews)
        .exclude(verdict=Coding.Verdict.DROPPED)
    )
    by_code: dict[int, list[Any]] = defaultdict(list)
    for code_id, *rest in codings.order_by("quotation__source", "quotation__start").values_list(
        "code",
        "quotation__source__interview",
        "quotation__text",
        "quotation__step",
        "coder__name",
        "negative",
        "quotation__source__kind",
    ):
        by_code[code_id].append(rest)
    rows: Rows = [
        ["Code ID", "Code", "Quotation", "Participant", "Group", "On screen", "Coder", "Negative case", "From"]
    ]
    for code, _ in tree.walk():
        name = allowed.name(code)
        for interview, text, step, coder, negative, kind in by_code[code.pk]:
            own = allowed.interviews[interview]
            origin = kind + " (invented)" * own.invented
            rows.append(
                [
                    code.pk,
                    name,
                    text,
                    own.participant.pseudonym,
                    own.participant.group,
                    steps.get(step, ""),
                    coder,
                    "yes" * negative,
                    origin,
                ]
            )
    return rows


def _word(study: Study, book: Rows, quoted: Rows) -> bytes:
    by_code: dict[Any, dict[Any, Quote]] = defaultdict(dict)
    for code, _, text, who, group, shown, _, negative, origin in quoted[1:]:
        credit = (who, group, origin, shown, "negative case" if negative else "")
        by_code[code][text, who] = Quote(str(text), ", ".join(str(part) for part in credit if part))
    blocks: list[Block] = []
    for code, name, kind, _, level, *texts, _ in book[1:]:
        blocks.append(Heading(f"{name} ({kind})", min(int(level or 1), 9) + 1))
        blocks += [f"{label}{text}" for label, text in zip(("", "Examples: ", "Lesson: "), texts, strict=True) if text]
        blocks += by_code[code].values()
    return as_docx(study.name, blocks)


def _codes(allowed: Disclosure, tree: Tree) -> list[refi.Code]:
    return [
        refi.Code(
            str(code.guid),
            allowed.name(code),
            str(tree.codes[code.parent_id].guid) if code.parent_id else "",
            allowed.clean(
                "\n\n".join(
                    filter(
                        None,
                        (
                            code.description,
                            code.examples and f"Examples: {code.examples}",
                            code.lesson and f"Lesson: {code.lesson}",
                        ),
                    )
                )
            ),
            code.colour,
            code.kind,
        )
        for code, _ in tree.walk()
    ]


def _project(study: Study, allowed: Disclosure, tree: Tree) -> refi.Project:
    coders = {coder.pk: coder for coder in Coder.objects.of(study)}
    project = refi.Project(study.name, {str(c.guid): c.name for c in coders.values()}, _codes(allowed, tree))
    guids = {("coding.code", pk): str(code.guid) for pk, code in tree.codes.items()}
    codings, cases = defaultdict(list), dict[int, refi.Case]()
    quotations: dict[int, list[Any]] = defaultdict(list)
    for quotation, guid, code, coder, created in (
        Coding.objects.of(study).order_by("pk").values_list("quotation", "guid", "code", "coder", "created")
    ):
        codings[quotation].append(refi.Coding(str(guid), guids["coding.code", code], str(coders[coder].guid), created))
    for source_id, *rest in (
        Quotation.objects.of(study).order_by("pk").values_list("source", "pk", "guid", "start", "end")
    ):
        quotations[source_id].append(rest)
    for row in (
        Source.objects.of(study)
        .filter(interview__in=allowed.interviews)
        .select_related("question")
        .prefetch_related("turns")
    ):
        interview = allowed.interviews[row.interview_id]
        person = interview.participant
        # Other programs know nothing of turns, so the speakers are written into the text.
        labels = [(turn.start, turn.start, f"{turn.speaker}: ") for turn in row.turns.all() if turn.speaker]
        name = row.heading if interview.guide_id is None and not labels else f"{person}: {row.heading}"
        source = refi.Source(str(row.guid), name + " (invented)" * interview.invented, applied(row.text, labels))
        for pk, guid, start, end in (each for each in quotations[row.pk] if each[2] < each[3]):
            guids["coding.quotation", pk] = str(guid)
            source.selections.append(
                refi.Selection(
                    str(guid), moved(start, labels, is_end=False), moved(end, labels, is_end=True), codings[pk]
                )
            )
        project.sources.append(source)
        attributes = person.attributes | ({GROUP: person.group} if person.group else {})
        cases.setdefault(person.pk, refi.Case(str(uuid.uuid4()), person.pseudonym, attributes)).sources.append(
            source.guid
        )
        for key in (("interviews.interview", interview.pk), ("interviews.participant", person.pk)):
            guids.setdefault(key, source.guid)
    project.cases = list(cases.values())
    for memo in Memo.objects.of(study):
        about = guids.get((memo.subject, memo.subject_id), "")
        if about or memo.subject not in ("coding.quotation", "interviews.interview", "interviews.participant"):
            title = allowed.clean(memo.title) or f"Memo of {memo.created:%Y-%m-%d}"
            project.notes.append(
                refi.Note(
                    str(memo.guid),
                    title,
                    allowed.clean(memo.text),
                    about,
                    str(coders[memo.author_id].guid),
                    memo.created,
                )
            )
    project.links = [
        (guids["coding.code", k.origin_id], guids["coding.code", k.target_id], k.kind) for k in Link.objects.of(study)
    ]
    return project
