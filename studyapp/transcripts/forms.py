"""This module has the forms that bring in transcripts and audio."""

from django import forms

from studyapp.core.forms import ClockField, Form
from studyapp.core.names import MAX_NAME_LENGTH


class OffsetForm(Form):
    """The form that places a transcript or a recording on the interview's clock."""

    offset = ClockField(
        label="Its 0:00 on the interview's clock",
        help_text="Such as 1:30, or -0:45 if the recording began first. Empty for 0:00.",
    )


class TranscriptForm(OffsetForm):
    """The form that imports a transcript's file."""

    field_order = ["file", "pseudonym", "offset"]

    file = forms.FileField(help_text="TXT, DOCX, PDF, SRT, VTT, Otter text or Whisper JSON.")
    pseudonym = forms.CharField(
        max_length=MAX_NAME_LENGTH, required=False, help_text="Of the participant, new or known."
    )


class UploadForm(OffsetForm):
    """The form that uploads a whole audio file."""

    file = forms.FileField()


class PieceForm(Form):
    """One piece of the audio that the console is recording. `audio.add_piece` explains the fields."""

    key = forms.UUIDField()
    number = forms.IntegerField(min_value=0, max_value=10**6)
    age = forms.FloatField(min_value=0, max_value=1e8)
    file = forms.FileField()


class LanguageForm(Form):
    """The language to transcribe a recording in, if the user names one."""

    language = forms.RegexField(r"^[A-Za-z ]{2,20}$", required=False, strip=True)
