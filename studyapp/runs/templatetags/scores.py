from django import template

from explanations.kinds import KINDS
from studyapp.runs import formatting
from studyapp.runs.access import may_manage
from studyapp.runs.models import SEALED, Run
from studyapp.runs.stored import TYPES

register = template.Library()
for function in (
    formatting.number,
    formatting.p_value,
    formatting.percent,
    formatting.verdict,
    formatting.interval,
    formatting.spread,
    formatting.cohort_sentences,
):
    register.filter(function)

register.filter("manages", may_manage)


@register.inclusion_tag("runs/explanation.html")
def explanation(
    run: Run, kind: str, moment: str = "", still: bool = False, markable: bool = False
) -> dict[str, object]:
    """One explanation of a run, with its sentence on how to read it. `still` makes a time plot an image."""
    absent = KINDS[kind].why_not(run.traits) if run.score else SEALED
    options = {"still": still, "markable": markable, "formats": list(TYPES)}
    return {"run": run, "kind": KINDS[kind], "moment": moment, "absent": absent} | options


@register.inclusion_tag("runs/card.html")
def card(run: Run, kind: str, moment: str = "") -> dict[str, object]:
    return explanation(run, kind, moment)
