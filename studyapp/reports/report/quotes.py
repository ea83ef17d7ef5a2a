"""This module credits a quotation, for the parts of the report that quote participants."""

from analysis.documents import Quote
from studyapp.coding.models import Quotation
from studyapp.interviews.models import Source
from studyapp.privacy.gate import Gate


def quote(gate: Gate, quotation: Quotation, *, is_negative_case: bool = False) -> Quote:
    """Return a quotation with its speaker and what was on screen. Its interview must be one that the gate allows."""
    interview = gate.interviews[quotation.source.interview_id]
    credit = [interview.participant.pseudonym, interview.participant.group]
    if interview.invented:
        credit.append("invented")
    if quotation.source.kind == Source.Kind.NOTES:
        credit.append("the interviewer's notes")
    if is_negative_case:
        credit.append("negative case")
    if quotation.step and quotation.step.run:
        credit.append(f"on screen: {quotation.step.shown}")
    return Quote(quotation.text, ", ".join(filter(None, credit)))
