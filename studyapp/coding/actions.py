"""These functions make every write to quotations, codings and memos. Each write can be undone.

A function that takes an `entry` is called inside a `change`, whose row in the log that is. It reports new rows with
`entry.made` and calls `entry.remember` before it alters any, which is what makes undoing possible.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import models, transaction

from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError
from studyapp.coding.models import COLOURS, Code, Coder, Coding, Finished, Memo, Quotation
from studyapp.core.access import Right, change, rights_of
from studyapp.core.models import Action, Change, Study
from studyapp.core.names import MAX_NAME_LENGTH, clean_name
from studyapp.interviews.marks import interviews_behind, mark
from studyapp.interviews.models import Interview, Source

SHORTEST_IN_VIVO = 3
"""A typed name with fewer words than this is the coder's own concept, even if the passage has it too."""
STALE = "This text has changed since the page was loaded. It has been refreshed; select the words again."


def coder_of(user: User, study: Study) -> Coder:
    """Return the user's coder in this study, who is created on first use."""
    coder, _ = Coder.objects.of(study).get_or_create(study=study, user=user, defaults={"name": user.username})
    return coder


@contextmanager
def change_with_reason(
    user: User, study: Study, action: Action, reason: str, about: Iterable[models.Model | None]
) -> Iterator[Change]:
    """Open a change whose logged reason may quote what participants said.

    The reason is marked with the interviews behind the rows that it is `about`, so that it can be withheld or erased
    with them.
    """
    with transaction.atomic():
        interviews = interviews_behind(*about) if reason else set()
        with change(user, study, action, reason=reason) as entry:
            yield entry
        mark(entry, ["reason"], interviews)


def code_named(entry: Change, name: str, **defaults: object) -> Code:
    """Return the code of that name in any letter case, or create one with the `defaults` and the next colour."""
    name = clean_name(name, "a code")
    codes = Code.objects.of(entry.study)
    names = list(codes.values_list("pk", "name"))
    for pk, existing_name in names:
        if existing_name.casefold() == name.casefold():
            return codes.get(pk=pk)
    colour = COLOURS[len(names) % len(COLOURS)]
    return entry.made(codes.create(study=entry.study, name=name, colour=colour, **defaults))


def code_for_words(entry: Change, name: str | None, interview_id: int, words: str) -> Code:
    """Return the code to give to some words of an interview, and create it if it is new.

    A code is in vivo if it has no `name`, so that the words become its name, or if the name repeats some of them.
    A new in-vivo code is marked as made from the interview.
    """
    spoken = " ".join(words.split())
    if name is None:
        name = spoken[:MAX_NAME_LENGTH]
        is_in_vivo = True
    else:
        words_of_name = name.casefold().split()
        is_in_vivo = len(words_of_name) >= SHORTEST_IN_VIVO and " ".join(words_of_name) in spoken.casefold()
    code = code_named(entry, name)
    if is_in_vivo and entry.has_made(code):
        mark(code, ["name", "examples"], [interview_id])
    return code


def quotation_at(entry: Change, source: Source, start: int, end: int, words: str) -> Quotation:
    """Return the quotation of the `words` at [start, end), less the space around them, and create it if it is new.

    Raises:
        InputError: The source no longer has those words there, or they are only space.
    """
    text = Source.objects.of(entry.study).select_for_update().get(pk=source.pk).text
    if not 0 <= start <= end <= len(text) or text[start:end] != words:
        raise InputError(STALE)
    words = words.strip()
    if not words:
        raise InputError("Select some words first.")
    start = text.index(words, start)
    end = start + len(words)
    if existing := source.quotations.filter(start=start, end=end).first():
        return existing

    quotation = Quotation(study=entry.study, source=source, start=start, end=end, text=words, step_id=source.step_id)
    if turn := source.turns.filter(start__lte=start).last():
        quotation.step_id = turn.step_id
        quotation.view = turn.view
    quotation.save()
    return entry.made(quotation)


def apply_code(user: User, source: Source, start: int, end: int, words: str, code: Code | str | None) -> Coding:
    """Give a code to some words of a source. Doing so twice changes nothing.

    Args:
        user: The coder.
        source: The answer, notes or transcript that has the words.
        start: The offset of their first code point.
        end: The offset just past their last.
        words: The words as the coder saw them, so that a stale page is refused.
        code: A code, or the name of an existing or a new one. With None, the words become an in-vivo code.
    """
    study = source.study
    with change(user, study, Action.APPLY_CODE) as entry:
        quotation = quotation_at(entry, source, start, end, words)
        if not isinstance(code, Code):
            code = code_for_words(entry, code, source.interview_id, words)
        coding, is_new = Coding.objects.of(study).get_or_create(
            study=study, quotation=quotation, code=code, coder=coder_of(user, study)
        )
        if is_new:
            entry.made(coding)
        return entry.about(coding, code=code.pk)


def discard(entry: Change, codings: Iterable[Coding]) -> None:
    """Delete codings. A quotation goes with its last coding, unless a memo or a conjecture is about it."""
    codings = list(codings)
    entry.remember(*codings)
    Coding.objects.of(entry.study).filter(pk__in=[coding.pk for coding in codings]).delete()

    quotations = Quotation.objects.of(entry.study)
    affected = quotations.filter(pk__in=[coding.quotation_id for coding in codings])
    with_memos = Memo.objects.of(entry.study).filter(subject=Quotation._meta.label_lower).values("subject_id")
    unused = list(affected.filter(codings=None, conjectures=None).exclude(pk__in=with_memos))
    entry.remember(*unused)
    quotations.filter(pk__in=[quotation.pk for quotation in unused]).delete()


def remove_coding(user: User, coding: Coding) -> None:
    """Delete one of the user's own codings, or an imported one whose coder has no account."""
    with change(user, coding.study, Action.REMOVE_CODING) as entry:
        if coding.coder.user not in (user, None):
            raise InputError(f"That coding is {coding.coder}'s. Settle it on the agreement page instead.")
        entry.about(coding, code=coding.code_id)
        discard(entry, [coding])


def mark_negative(user: User, coding: Coding, negative: bool) -> None:
    """Record whether the coding's quotation speaks against its code."""
    action = Action.MARK_NEGATIVE_CASE if negative else Action.UNMARK_NEGATIVE_CASE
    with change(user, coding.study, action) as entry:
        entry.remember(coding)
        coding.negative = negative
        coding.save(update_fields=["negative"])
        entry.about(coding, code=coding.code_id)


def accept_edit(user: User, quotation: Quotation) -> None:
    """Confirm that a quotation's codes still fit after its words were edited, and forget its earlier words."""
    with change(user, quotation.study, Action.ACCEPT_EDITED_QUOTATION) as entry:
        entry.remember(quotation)
        if not quotation.text:
            raise InputError("All of its words were deleted. Remove its codes instead.")
        quotation.was = ""
        quotation.save(update_fields=["was"])
        entry.about(quotation)


def settle(user: User, study: Study, codings: Sequence[Coding], keep: bool, reason: str = "") -> None:
    """Settle a disagreement by keeping or dropping its codings. Either way, they still count for agreement."""
    action = Action.KEEP_DISPUTED_CODE if keep else Action.DROP_DISPUTED_CODE
    with change_with_reason(user, study, action, reason, codings) as entry:
        if not codings:
            raise InputError("Those codings are no longer there.")
        entry.remember(*codings)
        verdict = Coding.Verdict.KEPT if keep else Coding.Verdict.DROPPED
        Coding.objects.of(study).filter(pk__in=[coding.pk for coding in codings]).update(verdict=verdict)
        entry.about(codings[0], code=codings[0].code_id)


def set_finished(user: User, interview: Interview, finished: bool) -> None:
    """Record whether the user has finished coding an interview."""
    study = interview.study
    action = Action.FINISH_CODING if finished else Action.RESUME_CODING
    with change(user, study, action) as entry:
        finish, is_new = Finished.objects.of(study).get_or_create(
            study=study, interview=interview, coder=coder_of(user, study)
        )
        if is_new:
            entry.made(finish)
        else:
            entry.remember(finish)
        if not finished:
            finish.delete()
        entry.about(interview)


def add_memo(user: User, study: Study, subject: models.Model, text: str) -> Memo:
    """Write a memo about a row, and mark it with the interviews behind that row."""
    with change(user, study, Action.ADD_MEMO) as entry:
        memo = Memo(study=study, author=coder_of(user, study), text=plain_text(text))
        memo.subject = subject._meta.label_lower
        memo.subject_id = subject.pk
        memo.save()
        mark(memo, Memo.WORDS, interviews_behind(subject))
        return entry.about(entry.made(memo))


def edit_memo(user: User, memo: Memo, text: str) -> Memo:
    """Replace a memo's text, or delete the memo if the text is empty. Only its author or a study's owner may."""
    action = Action.EDIT_MEMO if text else Action.DELETE_MEMO
    with change(user, memo.study, action) as entry:
        if memo.author.user != user and Right.MANAGE not in rights_of(user, memo.study):
            raise InputError(f"That memo is {memo.author}'s. Write one of your own beside it.")
        entry.about(memo)
        entry.remember(memo)
        memo.text = plain_text(text)
        if text:
            memo.save()
        else:
            Memo.objects.of(memo.study).filter(pk=memo.pk).delete()
        return memo
