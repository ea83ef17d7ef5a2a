"""A result in words, for pages, commands and the report."""

from typing import TYPE_CHECKING

from django import template

from studyapp.runs.formatting import p_value

if TYPE_CHECKING:
    from analysis.conjectures.finding import Judgement
    from studyapp.conjectures.outcomes import Outcome

register = template.Library()


@register.filter
def effect(result: "Judgement") -> str:
    """Return the effect with its interval, or nothing if the test measured none."""
    if result.effect is None:
        return ""
    if not result.interval:
        return f"{result.effect:z.2f} (too little data for an interval)"
    low, high = result.interval
    return f"{result.effect:z.2f} ({low:z.2f} to {high:z.2f})"


@register.filter
def evidence(result: "Outcome") -> str:
    """Return the sentences that give the effect and the p-values behind a verdict."""
    sentences = []
    if result.effect is not None:
        sentences.append(f"{result.measure}, with its 95% interval: {effect(result)}.")
    p_values = {"for": result.p_for, "against": result.p_against}
    if sides := [f"{side} {p_value(p)}" for side, p in p_values.items() if p is not None]:
        adjusted = f", adjusted for {result.attempts} attempts with this test" if result.attempts > 1 else ""
        sentences.append(f"p-value {' and '.join(sides)}{adjusted}.")
    return " ".join(sentences)
