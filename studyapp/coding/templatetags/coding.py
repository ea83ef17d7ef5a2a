"""These template tags show a row's memos, and place a mark on a figure."""

from typing import Any

from django import template
from django.db import models

from studyapp.coding.models import memos_on

register = template.Library()


@register.inclusion_tag("coding/memo_box.html", takes_context=True)
def memos(context: Any, row: models.Model) -> dict[str, Any]:
    """Show the memos about a row, with a form that adds one."""
    study = context["study"]
    return {
        "study": study,
        "memos": memos_on(row).filter(study=study).select_related("author"),
        "subject": row._meta.label_lower,
        "subject_id": row.pk,
        "csrf_token": context["csrf_token"],
    }


@register.filter
def shares(pair: Any) -> str:
    """Turn two shares from 0 to 1 into a CSS position such as “25.0% 50.0%”, and anything else into nothing."""
    try:
        return " ".join(f"{100 * float(share):.1f}%" for share in pair[:2])
    except (TypeError, ValueError, KeyError):
        return ""
