"""Taking in a transcript's file once, for the page and the command alike."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from analysis.qualitative.privacy.shared_runs import is_anonymised_form_of
from analysis.qualitative.transcripts import Turn
from pipeline.errors import InputError
from studyapp.core.models import Study
from studyapp.interviews.models import Interview, Source
from studyapp.transcripts.actions import add_transcript, fingerprint_of, interview_for, text_of
from studyapp.transcripts.models import Arrival


@transaction.atomic
def import_transcript(
    user: User, study: Study, turns: Sequence[Turn], whose: Interview | str, file_name: str, offset: float
) -> tuple[Source, bool]:
    """Store a transcript, unless the study has it already, perhaps corrected or anonymised since.

    `whose` is an interview, a pseudonym, or empty for a new participant. Returns the transcript and whether it is new.
    """
    text = text_of(turns)
    earlier = _earlier_imports(study, text)
    for source in earlier:
        if _belongs_to(source, whose):
            return source, False
    for source in earlier:
        if source.text != text:
            raise InputError(
                f"This transcript was imported for {source.interview.participant}, and has been edited since. A second "
                "copy would bring erased words back. If it is someone else's, remove the first copy."
            )
    interview = whose if isinstance(whose, Interview) else interview_for(user, study, whose, file_name)
    return add_transcript(user, interview, turns, offset), True


def _earlier_imports(study: Study, text: str) -> list[Source]:
    arrivals = Arrival.objects.of(study).filter(fingerprint=fingerprint_of(text))
    if arrivals.filter(source=None).exists():
        raise InputError("This transcript is of a participant who has withdrawn, so it cannot be imported again.")
    transcripts = Source.objects.of(study).filter(kind=Source.Kind.TRANSCRIPT)
    if same := list(transcripts.filter(pk__in=arrivals.values("source"))):
        return same
    # An earlier release or another program may have anonymised it before its arrival was recorded.
    return [source for source in transcripts.filter(text__contains="[") if is_anonymised_form_of(source.text, text)]


def _belongs_to(source: Source, whose: Interview | str) -> bool:
    if isinstance(whose, Interview):
        return source.interview_id == whose.pk
    return " ".join(whose.split()).casefold() in ("", source.interview.participant.pseudonym.casefold())
