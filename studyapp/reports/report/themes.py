"""This part of the report walks the codebook, and gives each code's quotations with the figures that prompted them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from analysis.documents import Block, Heading, Image
from pipeline.errors import InputError
from studyapp.coding.codebook import Tree
from studyapp.coding.models import Code, Coding, Quotation
from studyapp.interviews.models import Step
from studyapp.privacy.gate import Gate
from studyapp.reports.report.quotes import quote

_TOP_HEADING_LEVEL = 3
_DEEPEST_HEADING_LEVEL = 6


def themes_part(gate: Gate, answers: dict[str, str]) -> Iterator[Block]:
    """Yield a section for each code, and add the tree and its themes to the checklist's `answers`."""
    tree = Tree(gate.study)
    codings = Coding.objects.of(gate.study).exclude(verdict=Coding.Verdict.DROPPED)
    quotations_by_code = _quotable_by_code(gate, codings)

    kind_counts = Counter(code.kind for code in tree.codes.values())
    answers["tree"] = "; ".join(f"{kind}: {count}" for kind, count in kind_counts.items())
    answers["major"] = "; ".join(gate.name(code) for code in tree.codes.values() if code.kind == Code.Kind.THEME)
    answers["minor"] = f"Codings marked as negative cases: {codings.filter(negative=True).count()}."
    answers["quotations"] = "Given under the themes, with pseudonym and group." if quotations_by_code else ""

    yield Heading("Themes")
    steps_drawn: set[Step] = set()
    for code, depth in tree.walk():
        yield from _definition(gate, code, depth)
        for quotation, is_negative_case in quotations_by_code[code.pk].items():
            yield quote(gate, quotation, is_negative_case=is_negative_case)
            if quotation.step and quotation.step not in steps_drawn:
                steps_drawn.add(quotation.step)
                yield from _figure(gate, quotation.step)


def _quotable_by_code(gate: Gate, codings: QuerySet[Coding]) -> defaultdict[int, dict[Quotation, bool]]:
    """Return, by code's ID, the quotations that the gate allows, and whether each is a negative case."""
    allowed = (
        codings.filter(quotation__source__interview__in=gate.interviews)
        .select_related("quotation__source", "quotation__step__run__patient")
        .defer("quotation__source__text")
        .order_by("quotation")
    )
    by_code: defaultdict[int, dict[Quotation, bool]] = defaultdict(dict)
    for coding in allowed:
        by_code[coding.code_id][coding.quotation] = coding.negative
    return by_code


def _definition(gate: Gate, code: Code, depth: int) -> Iterator[Block]:
    yield Heading(gate.name(code), min(_TOP_HEADING_LEVEL + depth, _DEEPEST_HEADING_LEVEL))
    if code.description:
        yield gate.text(code, "description")
    if code.lesson:
        yield f"Lesson: {gate.text(code, 'lesson')}"


def _figure(gate: Gate, step: Step) -> Iterator[Block]:
    """Yield the step's figure if it has one, or else the reason why it cannot be drawn."""
    try:
        png = step.display.png()
    except InputError as error:
        yield gate.clean(str(error))
        return
    if png:
        yield Image(png, step.shown or gate.text(step, "title"))
