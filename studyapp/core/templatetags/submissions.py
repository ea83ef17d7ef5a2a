"""Tags that every template has, for forms that may be sent from a stale page."""

from typing import Any

from django import template
from django.db import models
from django.utils.html import format_html

from studyapp.core.submissions import BASIS_FIELD, Basis, token_for

register = template.Library()

_NOT_TYPED = ("csrfmiddlewaretoken", BASIS_FIELD, "do", "subject", "was", "reviewed", "listed", "erase")


@register.simple_tag(name="basis")
def _hidden_input(basis: Basis) -> str:
    """Send a basis that the view has made."""
    return format_html('<input type="hidden" name="{}" value="{}">', BASIS_FIELD, token_for(basis))


@register.simple_tag
def based_on(row: models.Model, fields: str) -> str:
    """Have the form refused if any of these fields of the row changes before it is sent."""
    return _hidden_input(Basis.of(row._meta.label_lower, {"pk": row.pk}, fields.split(), [row]))


@register.simple_tag
def based_on_all(model: str, fields: str, **lookup: Any) -> str:
    """Like `based_on`, for all the rows that a lookup finds. A row that is added or removed counts as a change."""
    return _hidden_input(Basis.of(model, lookup, fields.split()))


@register.inclusion_tag("core/typed.html", takes_context=True)
def what_was_typed(context: Any) -> dict[str, Any]:
    """On an error page: the texts of the form that failed, so that they can be copied."""
    # A request can be refused before it is given a user. The context has an anonymous one even then.
    user = context.get("user")
    posted = context["request"].POST.lists() if user and user.is_authenticated else []
    return {
        "typed": [
            (name.replace("_", " "), value)
            for name, values in posted
            if name not in _NOT_TYPED and "password" not in name
            for value in values
            if value not in ("", "on") and not value.isdigit()
        ]
    }
