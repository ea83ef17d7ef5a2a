"""What other apps' pages say about approval, and about whom a file leaves out."""

from typing import Any

from django import template
from django.utils.dateformat import format as format_date

from studyapp.core.models import Study
from studyapp.interviews.models import Guide, Interview, Mark, Step
from studyapp.privacy.approval import standing_approvals
from studyapp.privacy.consent import Use, permission_for
from studyapp.privacy.models import Approval
from studyapp.privacy.texts import Text

register = template.Library()


@register.simple_tag
def approved_interviews(study: Study) -> set[int]:
    return set(standing_approvals(study))


@register.simple_tag
def state_of_approval(interview: Interview) -> str:
    if approval := standing_approvals(interview.study, [interview.pk]).get(interview.pk):
        return f"Its texts were approved on {format_date(approval.time, 'j M Y')}."
    if Approval.objects.of(interview.study).filter(interview=interview).exists():
        return "Its texts or speakers have changed since they were approved, so it needs another review."
    return "Its texts have not been reviewed for names."


@register.simple_tag
def interview_names(study: Study) -> dict[int, str]:
    return {interview.pk: interview.name for interview in Interview.objects.of(study).select_related("participant")}


@register.simple_tag
def whose(text: Text, names: dict[int, str]) -> str:
    """The name of the interview that a text is part of, given the names by their IDs."""
    return names[min(text.part_of)] if text.part_of else ""


@register.inclusion_tag("privacy/left_out.html")
def left_out(study: Study, *uses: str) -> dict[str, Any]:
    """Beside a link to a file: whom the gate leaves out of it for these uses, and why."""
    sentences = [str(omission) for use in uses for omission in permission_for(study, Use(use)).omissions]
    if Mark.objects.of(study).filter(interview=None).exists():
        sentences.append("Left out: what was made from words that have been deleted since.")
    return {"study": study, "sentences": list(dict.fromkeys(sentences))}


@register.inclusion_tag("privacy/left_out.html", takes_context=True)
def withheld_steps(context: Any, guide: Guide) -> dict[str, Any]:
    """Beside the links to a guide's slides: whom they leave out, if any step was made from someone's words."""
    study = context["study"]
    marks = Mark.objects.of(study).filter(subject=Step._meta.label_lower, subject_id__in=guide.steps.values("pk"))
    behind = set(marks.values_list("interview", flat=True))
    if not behind or behind <= permission_for(study, Use.QUOTE).interviews.keys():
        return {}
    return left_out(study, Use.QUOTE)
