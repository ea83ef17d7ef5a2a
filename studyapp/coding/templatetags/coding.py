from typing import Any

from django import template
from django.db import models

from studyapp.coding.models import memos_on

register = template.Library()


@register.inclusion_tag("coding/memo_box.html", takes_context=True)
def memos(context: Any, row: models.Model) -> dict[str, Any]:
    study = context["study"]
    own = memos_on(row).filter(study=study).select_related("author")
    return {
        "study": study,
        "memos": own,
        "subject": row._meta.label_lower,
        "subject_id": row.pk,
        "csrf_token": context["csrf_token"],
    }


@register.filter
def shares(pair: Any) -> str:
    """Two shares from 0 to 1 as a CSS position."""
    try:
        return " ".join(f"{100 * float(share):.1f}%" for share in pair[:2])
    except (TypeError, ValueError, KeyError):
        return ""
