"""This part of the report gives each conjecture, the quotation that it came from, and every attempt to test it."""

from collections.abc import Iterator

from analysis.documents import Block, Heading
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.conjectures.templatetags.conjectures import evidence
from studyapp.privacy.gate import Gate
from studyapp.reports.report.quotes import quote


def conjectures_part(gate: Gate) -> Iterator[Block]:
    """Yield a section for each conjecture. One whose claim is withheld is headed by its number."""
    yield Heading("Conjectures")
    for conjecture in Conjecture.objects.of(gate.study).order_by("pk"):
        if gate.withholds(conjecture, "claim"):
            yield Heading(str(conjecture), 3)
        else:
            yield Heading(gate.text(conjecture, "claim"), 3)
        attempts = list(conjecture.attempts.all())
        yield _particulars(conjecture, is_tested=bool(attempts))
        quotation = conjecture.quotation
        if quotation and quotation.source.interview_id in gate.interviews:
            yield quote(gate, quotation)
        for attempt in attempts:
            yield from _attempt(conjecture, attempt)


def _particulars(conjecture: Conjecture, *, is_tested: bool) -> str:
    """Return a paragraph on what a conjecture is about, and on what a reader needs to weigh its verdicts."""
    sentences = [f"About {conjecture.about}."]
    if conjecture.registered:
        sentences.append(f"Registered on {conjecture.registered:%Y-%m-%d}.")
    if conjecture.reworded:
        sentences.append(f"Reworded on {conjecture.reworded:%Y-%m-%d}.")
    if conjecture.run.is_outdated:
        sentences.append("The patient's data has been replaced since this run.")
    if not is_tested:
        sentences.append("Not tested.")
    return " ".join(sentences)


def _attempt(conjecture: Conjecture, attempt: Attempt) -> Iterator[Block]:
    """Yield an attempt's test and verdict. For a single run, also compare that run with its retrains."""
    yield f"Test: {attempt}. Rule: {attempt.rule}"
    result = attempt.result
    if result is None:
        yield f"{attempt.status}."
        return
    yield " ".join([f"{attempt.status}.", result.sentence, evidence(result), *result.details])
    if not conjecture.cohort:
        yield conjecture.run.kind.comparison(attempt.tested[0])
