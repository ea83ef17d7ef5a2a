"""This module lists the tabs at the top of a study's pages."""

from django import template

register = template.Library()


@register.simple_tag
def study_tabs() -> list[tuple[str, str]]:
    """Return the name of each tab's URL, with the tab's label."""
    return [
        ("study", "Interviews"),
        ("participants", "Participants"),
        ("ratings", "Ratings"),
        ("codebook", "Codebook"),
        ("search", "Search"),
        ("analysis", "Analysis"),
        ("conjectures", "Conjectures"),
        ("study_patients", "Patients"),
        ("history", "History"),
        ("members", "Members"),
    ]
