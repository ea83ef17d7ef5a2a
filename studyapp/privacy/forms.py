from django import forms
from django.http import QueryDict

from pipeline.errors import InputError
from studyapp.core.forms import Form, LinesField, paragraph
from studyapp.interviews.forms import WhoForm
from studyapp.privacy.suggesting import Term

MAX_PHRASE_LENGTH = 200
MAX_PHRASES = 2000
MAX_PLACEHOLDER_LENGTH = 60


class ParticipantForm(WhoForm):
    attributes = LinesField(rows=4, help_text="One a line, such as “Years of experience: 12”.")

    def clean_attributes(self) -> dict[str, str]:
        attributes = {}
        for line in self.cleaned_data["attributes"]:
            name, colon, value = line.partition(":")
            if not (name.strip() and colon):
                raise forms.ValidationError("Each line needs a name, a colon and a value.")
            attributes[name.strip()] = value.strip()
        return attributes


class IdentityForm(Form):
    name = forms.CharField(max_length=200, required=False)
    contact = paragraph(2, label="Contact details", required=False)


def phrases_in(typed: str) -> tuple[str, ...]:
    """The phrases in a field that has semicolons between them."""
    phrases = (" ".join(piece.split()) for piece in typed.replace("\0", "").split(";"))
    return tuple(dict.fromkeys(filter(None, phrases)))


def ticked_terms(posted: QueryDict) -> list[Term]:
    """The ticked rows of the table of names, which has a `words` and a `replacement` field in each row."""
    ticked = set(posted.getlist("chosen"))
    rows = enumerate(zip(posted.getlist("words"), posted.getlist("replacement"), strict=False))
    return [
        Term(phrases_in(words), " ".join(replacement.replace("\0", "").split()))
        for number, (words, replacement) in rows
        if str(number) in ticked and phrases_in(words)
    ]


def check_phrases(phrases: list[str]) -> None:
    if len(phrases) > MAX_PHRASES or any(len(phrase) > MAX_PHRASE_LENGTH for phrase in phrases):
        raise InputError(f"Give at most {MAX_PHRASES:,} phrases, of up to {MAX_PHRASE_LENGTH} characters each.")


def check_terms(terms: list[Term]) -> None:
    check_phrases([form for term in terms for form in term.forms])
    for term in terms:
        if not 0 < len(term.placeholder) <= MAX_PLACEHOLDER_LENGTH:
            raise InputError(f"“{term.forms[0]}” needs a placeholder of up to {MAX_PLACEHOLDER_LENGTH} characters.")
