"""Erasing words for good: from their rows, the undo history, the database's files and the automatic backups."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path

from django.db import connection, transaction

from analysis.qualitative.anchoring import Edit
from analysis.qualitative.privacy.phrases import PhraseFinder
from studyapp.core import submissions
from studyapp.core.backups import automatic
from studyapp.core.models import Snapshot, Study
from studyapp.interviews.models import Source
from studyapp.privacy.approval import record_approvals, standing_approvals
from studyapp.privacy.models import Placeholder
from studyapp.privacy.review import Occurrence
from studyapp.privacy.texts import Text, texts_of
from studyapp.transcripts.models import Recording

_SHORTEST_TELLING_TEXT = 40
"""In characters. Another study would not have a whole text of this length by chance."""


def replace(study: Study, occurrences: Iterable[Occurrence]) -> None:
    """Inside a change: put each occurrence's replacement in its place.

    An interview that was approved stays so, since a reviewer has seen each of these replacements.
    """
    by_text: dict[Text, list[Occurrence]] = defaultdict(list)
    for occurrence in occurrences:
        by_text[occurrence.text].append(occurrence)
    approved = standing_approvals(study, {interview for text in by_text for interview in text.part_of})
    for text, own in by_text.items():
        text.rewrite(study, _as_edits(own))
    record_approvals(study, approved)


def _as_edits(occurrences: Iterable[Occurrence]) -> list[Edit]:
    """Occurrences that overlap become one edit, with the replacement of the first and longest."""
    edits: list[Edit] = []
    for occurrence in sorted(occurrences, key=lambda each: (each.start, -each.end)):
        if edits and occurrence.start < edits[-1][1]:
            start, end, replacement = edits.pop()
            edits.append((start, max(end, occurrence.end), replacement))
        else:
            edits.append((occurrence.start, occurrence.end, occurrence.replacement))
    return edits


def backups_holding(
    study: Study,
    sources: Iterable[Source] = (),
    recordings: Iterable[Recording] = (),
    names: Iterable[str] = (),
) -> list[Path]:
    """Find the automatic backups that have any of these texts or recordings, or any of these full names on record.

    Only what cannot be there by chance counts, since such a backup may be the only copy of another data folder.
    """
    evidence = set(names) - {""}
    for source in sources:
        evidence.add(str(source.guid))
        if len(source.text) >= _SHORTEST_TELLING_TEXT:
            evidence.add(source.text)
    return automatic.holding(study.pk, evidence.__contains__, [recording.key.hex for recording in recordings])


def backups_mentioning(study: Study, phrases: Iterable[str], apart_from: Collection[str] = ()) -> list[Path]:
    """Find the automatic backups of this very study in which any text, `apart_from` some, has one of these phrases."""
    finder = PhraseFinder(phrases)

    def mentions(text: str) -> bool:
        return text not in apart_from and any(not match.is_doubtful for match in finder.find(text))

    found = automatic.holding(study.pk, mentions)
    of_this_study = backups_holding(study, Source.objects.of(study)) if found else []
    return [path for path in found if path in of_this_study]


def leave_no_trace(study: Study, backups: Sequence[Path]) -> None:
    """Inside the change that erased words: drop every other copy of them, these backups included."""
    Snapshot.objects.of(study).delete()
    _forget_names_that_are_gone(study)
    purge_after_commit(backups)


def _forget_names_that_are_gone(study: Study) -> None:
    remembered = list(Placeholder.objects.of(study).exclude(words=""))
    everything = "\n".join(text.value for text in texts_of(study)) if remembered else ""
    for placeholder in remembered:
        if all(match.is_doubtful for match in PhraseFinder([placeholder.words]).find(everything)):
            placeholder.delete()


def purge_after_commit(backups: Sequence[Path]) -> None:
    transaction.on_commit(partial(_purge, backups))


def _purge(backups: Sequence[Path]) -> None:
    """Deleted and overwritten rows would otherwise linger in free pages, the write-ahead log and statistics."""
    automatic.forget(backups)
    submissions.forget_answers()
    if connection.vendor == "sqlite":
        statements = ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"]
    else:
        statements = ["ANALYZE", "VACUUM FULL"]
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
