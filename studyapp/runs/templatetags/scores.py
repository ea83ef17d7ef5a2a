"""Template filters that format scores, and tags that show a run's explanations."""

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
    """Show one explanation of a run with its sentence on how to read it, or say why the run has none.

    Args:
        run: The run to explain.
        kind: The key of the kind of explanation.
        moment: The key of the moment or segment, for a kind that takes one.
        still: Whether a time plot is an image, rather than interactive.
        markable: Whether the user can mark a moment on a time plot.
    """
    return {
        "run": run,
        "kind": KINDS[kind],
        "moment": moment,
        "absent": KINDS[kind].why_not(run.traits) if run.score else SEALED,
        "still": still,
        "markable": markable,
        "formats": list(TYPES),
    }


@register.inclusion_tag("runs/card.html")
def card(run: Run, kind: str, moment: str = "") -> dict[str, object]:
    """Show an explanation in a card of its own."""
    return explanation(run, kind, moment)
