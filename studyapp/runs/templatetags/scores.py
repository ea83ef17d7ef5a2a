from django import template

from explanations.kinds import KINDS, NO_MODEL
from studyapp.runs import formatting
from studyapp.runs.models import Run

register = template.Library()
for function in (
    formatting.number,
    formatting.p_value,
    formatting.percent,
    formatting.verdict,
    formatting.cohort_sentences,
):
    register.filter(function)


@register.inclusion_tag("runs/explanation.html")
def explanation(run: Run, kind: str, moment: str = "", still: bool = False) -> dict[str, object]:
    """One explanation of a run, with its sentence on how to read it. `still` makes it an image."""
    applies = run.has_model or not KINDS[kind].needs_model
    return {
        "run": run,
        "kind": KINDS[kind],
        "moment": moment,
        "still": still,
        "absent": "" if applies else NO_MODEL,
    }
