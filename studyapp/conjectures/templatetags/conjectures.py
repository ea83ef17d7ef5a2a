"""A result in words, for pages, commands and the report."""

from typing import Any

from django import template

from studyapp.runs.formatting import p_value

register = template.Library()


@register.filter
def effect(result: dict[str, Any]) -> str:
    if result["effect"] is None:
        return ""
    interval = (
        "{:z.2f} to {:z.2f}".format(*result["interval"]) if result["interval"] else "too little data for an interval"
    )
    return f"{result['effect']:z.2f} ({interval})"


@register.filter
def evidence(result: dict[str, Any]) -> str:
    parts = [f"{result['measure']}, with its 95% interval: {effect(result)}."] if effect(result) else []
    sides = [f"{side} {p_value(p)}" for side in ("for", "against") if (p := result[f"p_{side}"]) is not None]
    tries = result["attempts"]
    adjusted = f", adjusted for {tries} attempts with this test" if tries > 1 else ""
    return " ".join(parts + [f"p-value {' and '.join(sides)}{adjusted}."] * bool(sides))
