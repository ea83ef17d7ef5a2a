"""This module has the base of our forms, the fields that apps share, and the forms of a study itself."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.http import HttpRequest

from analysis.qualitative.transcripts.turns import TIME, seconds_of
from pipeline.errors import InputError
from studyapp.core.models import Membership
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.core.submissions import StalePage
from studyapp.core.templatetags.clocks import clock

Result = TypeVar("Result")

_MAX_PARAGRAPH_LENGTH = 5000
_MAX_ID_DIGITS = 14
"""A number of this many digits fits the ID column of any database."""
_PLAIN_SECONDS = r"-?\d{1,7}([.,]\d+)?"


class Form(forms.Form):
    """A form that is made from a request, and is bound to the request's data if that is a POST."""

    template_name = "core/form.html"

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        posted = request.POST if request.method == "POST" else None
        super().__init__(posted, label_suffix="", **options)

    def submit(self, action: Callable[..., Result]) -> Result | None:
        """Call `action` with the form's values as keyword arguments, and return its result.

        The result is None if the form was not posted, is invalid, or `action` raised an `InputError`. The form then
        shows why, and keeps what was typed.
        """
        if not self.is_valid():
            return None
        try:
            return action(**self.cleaned_data)
        except InputError as error:
            if isinstance(error, StalePage):
                self.catch_up(error)
            self.add_error(None, str(error))
            return None

    def catch_up(self, stale: StalePage) -> None:
        """Show the newer value in each field that someone else has changed and the sender has not touched.

        Sending the form again then stores the sender's own changes, and does not put old values back.
        """
        data = self.data.copy()  # type: ignore[attr-defined]
        for name, value in self.cleaned_data.items():
            if stale.is_as_shown(name, value):
                data[name] = self.initial.get(name)
        self.data = data

    def require(self) -> dict[str, Any]:
        """Return the values of a form that a script sent, or raise an `InputError` that names each bad field."""
        if not self.is_valid():
            raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in self.errors.items()))
        return self.cleaned_data


def paragraph(rows: int = 3, **options: Any) -> forms.CharField:
    """Return a field for a few sentences, in a box that is `rows` lines high."""
    return forms.CharField(max_length=_MAX_PARAGRAPH_LENGTH, widget=forms.Textarea({"rows": rows}), **options)


def numbers(texts: list[str]) -> list[int]:
    """Return those of a request's values that could be IDs, as integers. The rest are dropped."""
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) <= _MAX_ID_DIGITS]


class LinesField(forms.CharField):
    """A field for a list, which is typed with one item on each line."""

    def __init__(self, rows: int = 2, **options: Any) -> None:
        super().__init__(
            max_length=_MAX_PARAGRAPH_LENGTH, required=False, widget=forms.Textarea({"rows": rows}), **options
        )

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(value).splitlines()
        return [line.strip() for line in lines if line.strip()]


class ClockField(forms.CharField):
    """A field for seconds, which are typed as a number or like 1:30. Left empty, it is 0."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=20, required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return clock(value) if isinstance(value, float) else value

    def clean(self, value: Any) -> float:
        text = super().clean(value).replace("−", "-") or "0"
        if not re.fullmatch(f"{TIME}|{_PLAIN_SECONDS}", text):
            raise forms.ValidationError("Give a time such as 1:30 or -0:45.")
        return seconds_of(text)


class StudyForm(Form):
    """The form that creates a study."""

    name = forms.CharField(label="Name of a new study", max_length=MAX_NAME_LENGTH)


class MemberForm(Form):
    """The form that adds a member to a study, or changes their role."""

    username = forms.CharField(max_length=150, help_text="Of an account, or of one that you want to make.")
    role = forms.ChoiceField(choices=Membership.Role.choices, initial=Membership.Role.CODER)
