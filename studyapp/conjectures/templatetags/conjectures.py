"""These filters put the result of a test into words, for pages, commands and the report."""

from typing import TYPE_CHECKING

from django import template

from studyapp.runs.formatting import p_value

if TYPE_CHECKING:
    from analysis.conjectures.finding import Judgement
    from studyapp.conjectures.outcomes import Outcome

register = template.Library()


@register.filter
def effect(result: "Judgement") -> str:
    """Return the effect with its interval for a table's cell, or nothing if the test measured none."""
    if result.effect is None:
        return ""
    if not result.interval:
        return f"{result.effect:z.2f} (too little data for an interval)"
    return f"{result.effect:z.2f} ({_from_to(result.interval)})"


@register.filter
def evidence(result: "Outcome") -> str:
    """Return the sentences that give the effect and the p-values behind a verdict."""
    return " ".join([*_effect_sentences(result), *_p_value_sentences(result)])


def _effect_sentences(result: "Outcome") -> list[str]:
    if result.effect is None:
        return []
    statement = f"{result.measure} is {result.effect:z.2f}"
    if not result.interval:
        return [f"{statement}.", "There is too little data for an interval."]
    return [f"{statement} (95% interval {_from_to(result.interval)})."]


def _p_value_sentences(result: "Outcome") -> list[str]:
    if result.p_for is not None and result.p_against is not None:
        sides = f"{_p_value_in_words(result.p_for)} for the claim and {_p_value_in_words(result.p_against)} against it"
    elif result.p_for is not None:
        sides = f"{_p_value_in_words(result.p_for)} for the claim"
    elif result.p_against is not None:
        sides = f"{_p_value_in_words(result.p_against)} against the claim"
    else:
        return []
    sentences = [f"The p-value is {sides}."]
    if result.attempts > 1:
        sentences.append(f"This allows for {result.attempts} attempts with this test.")
    return sentences


def _p_value_in_words(value: float) -> str:
    return p_value(value).replace("<", "below")


def _from_to(interval: list[float]) -> str:
    low, high = interval
    return f"{low:z.2f} to {high:z.2f}"
