"""Anonymisation and withdrawal. What they remove is gone from every row and from the database's files."""

import re
from collections.abc import Mapping
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.dispatch import Signal
from django.utils import timezone

from analysis.qualitative import anonymity
from analysis.qualitative.anchoring import applied
from pipeline.errors import InputError
from studyapp import home
from studyapp.core.access import Right, change
from studyapp.core.models import Snapshot, Study, StudyData
from studyapp.interviews.models import Identity, Interview, Participant, Source
from studyapp.transcripts.actions import edit
from studyapp.transcripts.models import Recording, Turn

WITHDRAWN = "[withdrawn]"
SHORTEST_QUOTE = 20
"""In characters. Anything shorter that stands in someone else's text need not have come from this participant."""

withdrawing = Signal()
"""Sent with the `participant` before their texts are deleted. Each receiver returns the quoted words that it held."""


def suggestions(interview: Interview) -> list[anonymity.Suggestion]:
    """Known names become their pseudonyms. Only those that the texts hold are shown."""
    study = interview.study
    people = {i.name: f"[{i.participant}]" for i in Identity.objects.of(study).select_related("participant") if i.name}
    people |= {name: "[Researcher]" for member in study.members.all() if (name := member.get_full_name())}
    speakers = set(Turn.objects.of(study).filter(source__interview=interview).values_list("speaker", flat=True))
    texts = [*interview.sources.values_list("text", flat=True), *(f"said by {name}." for name in sorted(speakers))]
    return anonymity.suggest(
        texts, people, Source.objects.of(study).filter(text__contains="[").values_list("text", flat=True)
    )


def approve(user: User, interview: Interview, replacements: Mapping[str, str]) -> None:
    """Replace these words throughout the study, so that each gets the same placeholder everywhere."""
    study = interview.study
    with change(user, study, "anonymise", Right.INTERVIEW) as entry:
        if not all(new.strip() for new in replacements.values()):
            raise InputError("Each chosen name needs something to stand in its place.")
        count = _replace_everywhere(study, replacements, in_sources=True)
        interview.approved = timezone.now()
        entry.about(interview, replaced=count).save(update_fields=["approved"])


def withdraw(user: User, participant: Participant) -> None:
    """Only the pseudonym, the group and the log of what was done stay."""
    study = participant.study
    with change(user, study, "withdraw", Right.MANAGE) as entry:
        sources = Source.objects.of(study).filter(interview__participant=participant)
        quoted = [words for _, own in withdrawing.send(Participant, participant=participant) for words in own or ()]
        files = [r.path for r in Recording.objects.of(study).filter(interview__participant=participant)]
        for interview in participant.interviews.all():
            for rows in (interview.recordings, interview.responses, interview.events):
                rows.all().delete()
        sources.delete()
        participant.interviews.update(link_key=None, slot=None, view={}, finished=timezone.now())
        names = [i.name for i in Identity.objects.of(study).filter(participant=participant) if i.name]
        Identity.objects.of(study).filter(participant=participant).delete()
        participant.withdrawn, participant.attributes = timezone.now(), {}
        participant.may_record = participant.may_quote = participant.may_share = False
        entry.about(participant).save()
        _replace_everywhere(
            study, dict.fromkeys((q for q in quoted if len(q) >= SHORTEST_QUOTE), WITHDRAWN), in_sources=False
        )
        _replace_everywhere(study, dict.fromkeys(names, WITHDRAWN), in_sources=True)
        for path in files:
            path.unlink(missing_ok=True)


def _replace_everywhere(study: Study, replacements: Mapping[str, str], in_sources: bool) -> int:
    """In every field that a model lists as `WORDS`. Undo is cleared, since it holds earlier versions of them."""
    find, count = anonymity.finder(replacements), 0
    for source in Source.objects.of(study).select_for_update() if replacements and in_sources else ():
        edits = find(source.text)
        # A name that straddles two turns is replaced in each, and the turns stay apart.
        edits = [
            (a + part.start(), a + part.end(), new)
            for a, b, new in edits
            for part in re.finditer(r"(?:.|\n(?!\n)(?<!\n\n))+", source.text[a:b])
        ]
        edit(source, edits, anonymising=True)
        count += len(edits)

    def cleaned(value: Any) -> Any:
        return (
            {key: cleaned(each) for key, each in value.items()}
            if isinstance(value, dict)
            else applied(value, find(value))
        )

    for model in (m for m in apps.get_models() if issubclass(m, StudyData) and m.WORDS and replacements):
        for pk, *values in model.objects.of(study).values_list("pk", *model.WORDS):
            if (new := list(map(cleaned, values))) != values:
                model.objects.of(study).filter(pk=pk).update(**dict(zip(model.WORDS, new, strict=True)))
    Snapshot.objects.of(study).delete()
    transaction.on_commit(_purge)
    return count


def _purge() -> None:
    """Deleted and overwritten rows would otherwise linger in free pages, the write-ahead log and statistics."""
    home.forget_backups(settings.HOME)
    statements = (
        ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"] if connection.vendor == "sqlite" else ["ANALYZE", "VACUUM FULL"]
    )
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
