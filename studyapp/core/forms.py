import re
from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.http import HttpRequest

from analysis.qualitative.transcripts.turns import TIME, seconds_of
from pipeline.errors import InputError
from studyapp.core.models import Membership
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.core.templatetags.clocks import clock

Result = TypeVar("Result")


class Form(forms.Form):
    template_name = "core/form.html"

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        """Bound to the request's data if it is a POST."""
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="", **options)

    def submit(self, action: Callable[..., Result]) -> Result | None:
        """Call `action` with the form's values. If it objects, the form shows why and keeps them."""
        if not self.is_valid():
            return None
        try:
            return action(**self.cleaned_data)
        except InputError as error:
            self.add_error(None, str(error))
            return None

    def require(self) -> dict[str, Any]:
        """The values of a form that a script sent."""
        if not self.is_valid():
            raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in self.errors.items()))
        return self.cleaned_data


def paragraph(rows: int = 3, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=5000, widget=forms.Textarea({"rows": rows}), **options)


def numbers(texts: list[str]) -> list[int]:
    """The IDs among a request's values."""
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 15]


class LinesField(forms.CharField):
    """A list, typed one item a line."""

    def __init__(self, rows: int = 2, **options: Any) -> None:
        super().__init__(max_length=5000, required=False, widget=forms.Textarea({"rows": rows}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class ClockField(forms.CharField):
    """Seconds, typed as a number or like 1:30."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=20, required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        return clock(value) if isinstance(value, float) else value

    def clean(self, value: Any) -> float:
        text = super().clean(value).replace("−", "-") or "0"
        if not re.fullmatch(rf"{TIME}|-?\d{{1,7}}([.,]\d+)?", text):
            raise forms.ValidationError("Give a time such as 1:30 or -0:45.")
        return seconds_of(text)


class StudyForm(Form):
    name = forms.CharField(label="Name of a new study", max_length=MAX_NAME_LENGTH)


class MemberForm(Form):
    username = forms.CharField(max_length=150, help_text="Of an account, or of one that you want to make.")
    role = forms.ChoiceField(choices=Membership.Role.choices, initial=Membership.Role.CODER)
