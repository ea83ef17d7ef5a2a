from django import template

register = template.Library()


@register.simple_tag
def study_tabs() -> list[tuple[str, str]]:
    """The name of each tab's URL, and its label."""
    return [
        *(("study", "Interviews"), ("participants", "Participants"), ("ratings", "Ratings")),
        *(("codebook", "Codebook"), ("search", "Search"), ("analysis", "Analysis")),
        *(
            ("conjectures", "Conjectures"),
            ("study_patients", "Patients"),
            ("history", "History"),
            ("members", "Members"),
        ),
    ]
