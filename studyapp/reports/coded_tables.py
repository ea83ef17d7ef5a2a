"""The codebook and its quotations, for spreadsheets and for Word."""

from collections import defaultdict
from dataclasses import dataclass

from analysis.documents import Block, Heading, Quote, as_docx, spreadsheets
from studyapp.coding.codebook import Tree
from studyapp.coding.models import Coding
from studyapp.interviews.models import Step
from studyapp.privacy.gate import Gate

Rows = list[list[spreadsheets.Cell]]
_DEEPEST_HEADING = 10


@dataclass(frozen=True)
class _CodedQuotation:
    text: str
    participant: str
    group: str
    on_screen: str
    coder: str
    is_negative: bool
    origin: str
    """The kind of text that it is from."""

    def as_quote(self) -> Quote:
        credit = [self.participant, self.group, self.origin, self.on_screen]
        if self.is_negative:
            credit.append("negative case")
        return Quote(self.text, ", ".join(filter(None, credit)))


def codebook_as_csv(gate: Gate) -> bytes:
    return spreadsheets.as_csv(_codebook_rows(gate))


def quotations_as_csv(gate: Gate) -> bytes:
    return spreadsheets.as_csv(_quotation_rows(gate))


def as_xlsx(gate: Gate) -> bytes:
    return spreadsheets.as_xlsx({"Codebook": _codebook_rows(gate), "Quotations": _quotation_rows(gate)})


def as_word(gate: Gate) -> bytes:
    by_code = _quotations_by_code(gate)
    blocks: list[Block] = []
    for code, depth in Tree(gate.study).walk():
        blocks.append(Heading(f"{gate.name(code)} ({code.kind})", min(depth + 2, _DEEPEST_HEADING)))
        for label, field in (("", "description"), ("Examples: ", "examples"), ("Lesson: ", "lesson")):
            if text := gate.text(code, field):
                blocks.append(label + text)
        # A quotation that two coders gave the code is printed once.
        blocks += {(each.text, each.participant): each.as_quote() for each in by_code[code.pk]}.values()
    return as_docx(gate.study.name, blocks)


def _codebook_rows(gate: Gate) -> Rows:
    tree = Tree(gate.study)
    rows: Rows = [["ID", "Code", "Kind", "Under", "Level", "Definition", "Examples", "Lesson", "Colour"]]
    for code, depth in tree.walk():
        parent = gate.name(tree.codes[code.parent_id]) if code.parent_id else ""
        texts = [gate.text(code, field) for field in ("description", "examples", "lesson")]
        rows.append([code.pk, gate.name(code), code.kind, parent, depth + 1, *texts, code.colour])
    return rows


def _quotation_rows(gate: Gate) -> Rows:
    by_code = _quotations_by_code(gate)
    header = ["Code ID", "Code", "Quotation", "Participant", "Group", "On screen", "Coder", "Negative case", "From"]
    rows: Rows = [[*header]]
    for code, _ in Tree(gate.study).walk():
        name = gate.name(code)
        for each in by_code[code.pk]:
            negative = "yes" if each.is_negative else ""
            who = [each.participant, each.group]
            rows.append([code.pk, name, each.text, *who, each.on_screen, each.coder, negative, each.origin])
    return rows


def _quotations_by_code(gate: Gate) -> dict[int, list[_CodedQuotation]]:
    """The codings that stand, of the interviews that may be quoted, in the order of the texts."""
    shown = {step.pk: step.shown for step in Step.objects.of(gate.study).select_related("run__patient")}
    codings = (
        Coding.objects.of(gate.study)
        .filter(quotation__source__interview__in=gate.interviews)
        .exclude(verdict=Coding.Verdict.DROPPED)
        .order_by("quotation__source", "quotation__start")
    )
    fields = ["quotation__source__interview", "quotation__source__kind", "quotation__text", "quotation__step"]
    by_code = defaultdict(list)
    for code_id, coder, negative, *quotation in codings.values_list("code", "coder__name", "negative", *fields):
        interview_id, kind, text, step_id = quotation
        interview = gate.interviews[interview_id]
        person = interview.participant
        origin = f"{kind} (invented)" if interview.invented else kind
        by_code[code_id].append(
            _CodedQuotation(text, person.pseudonym, person.group, shown.get(step_id, ""), coder, negative, origin)
        )
    return by_code
