"""Every write to quotations, codings and memos. Each can be undone."""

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
"""In words. A shorter name that is typed is the coder's own concept, even if the passage has it too."""
STALE = "This text has changed since the page was loaded. It has been refreshed; select the words again."


def coder_of(user: User, study: Study) -> Coder:
    return Coder.objects.of(study).get_or_create({"name": user.username}, study=study, user=user)[0]


@contextmanager
def change_with_reason(
    user: User, study: Study, action: Action, reason: str, about: Iterable[models.Model | None]
) -> Iterator[Change]:
    """A change whose logged reason may quote the words behind the rows that it is `about`, and is marked so."""
    with transaction.atomic():
        interviews = interviews_behind(*about) if reason else set()
        with change(user, study, action, reason=reason) as entry:
            yield entry
        mark(entry, ["reason"], interviews)


def code_named(entry: Change, name: str, **new: object) -> Code:
    """Inside a change: the code of that name in any letter case, which is made if there is none."""
    name = clean_name(name, "a code")
    codes = Code.objects.of(entry.study)
    names = list(codes.values_list("pk", "name"))
    for pk, own in names:
        if own.casefold() == name.casefold():
            return codes.get(pk=pk)
    colour = COLOURS[len(names) % len(COLOURS)]
    return entry.made(codes.create(study=entry.study, name=name, colour=colour, **new))


def code_for_words(entry: Change, name: str | None, interview_id: int, words: str) -> Code:
    """Inside a change: the code for some words. Without a name, or with some of the words as one, it is in vivo."""
    spoken = " ".join(words.split())
    is_typed_out = name is not None and len(name.split()) >= SHORTEST_IN_VIVO and name.casefold() in spoken.casefold()
    code = code_named(entry, spoken[:MAX_NAME_LENGTH] if name is None else name)
    if entry.has_made(code) and (name is None or is_typed_out):
        mark(code, ["name", "examples"], [interview_id])
    return code


def quotation_at(entry: Change, source: Source, start: int, end: int, words: str) -> Quotation:
    """Inside a change. Of the `words` at [start, end), less the space around them."""
    text = Source.objects.of(entry.study).select_for_update().get(pk=source.pk).text
    if not 0 <= start <= end <= len(text) or text[start:end] != words:
        raise InputError(STALE)
    if not (words := words.strip()):
        raise InputError("Select some words first.")
    start = text.index(words, start)
    if known := source.quotations.filter(start=start, end=start + len(words)).first():
        return known
    turn = source.turns.filter(start__lte=start).last()
    step, view = (turn.step_id, turn.view) if turn else (source.step_id, {})
    return entry.made(
        source.quotations.create(
            study=entry.study, start=start, end=start + len(words), text=words, step_id=step, view=view
        )
    )


def apply_code(user: User, source: Source, start: int, end: int, words: str, code: Code | str | None) -> Coding:
    """A name may be that of a new code. With None, the words themselves become an in-vivo code."""
    study = source.study
    with change(user, study, Action.APPLY_CODE) as entry:
        quotation = quotation_at(entry, source, start, end, words)
        if not isinstance(code, Code):
            code = code_for_words(entry, code, source.interview_id, words)
        coding, new = Coding.objects.of(study).get_or_create(
            study=study, quotation=quotation, code=code, coder=coder_of(user, study)
        )
        return entry.about(entry.made(coding) if new else coding, code=code.pk)


def discard(entry: Change, codings: Iterable[Coding]) -> None:
    """Inside a change. A quotation goes with its last code, unless a memo or a conjecture is about it."""
    codings = list(codings)
    entry.remember(*codings)
    Coding.objects.of(entry.study).filter(pk__in=[coding.pk for coding in codings]).delete()
    noted = Memo.objects.of(entry.study).filter(subject=Quotation._meta.label_lower).values("subject_id")
    bare = (
        Quotation.objects.of(entry.study)
        .filter(pk__in=[c.quotation_id for c in codings], codings=None, conjectures=None)
        .exclude(pk__in=noted)
    )
    entry.remember(*bare)
    Quotation.objects.of(entry.study).filter(pk__in=[quotation.pk for quotation in bare]).delete()


def remove_coding(user: User, coding: Coding) -> None:
    with change(user, coding.study, Action.REMOVE_CODING) as entry:
        if coding.coder.user not in (user, None):
            raise InputError(f"That coding is {coding.coder}'s. Settle it on the agreement page instead.")
        entry.about(coding, code=coding.code_id)
        discard(entry, [coding])


def mark_negative(user: User, coding: Coding, negative: bool) -> None:
    with change(user, coding.study, Action.MARK_NEGATIVE_CASE if negative else Action.UNMARK_NEGATIVE_CASE) as entry:
        entry.remember(coding)
        coding.negative = negative
        entry.about(coding, code=coding.code_id).save(update_fields=["negative"])


def accept_edit(user: User, quotation: Quotation) -> None:
    with change(user, quotation.study, Action.ACCEPT_EDITED_QUOTATION) as entry:
        entry.remember(quotation)
        if not quotation.text:
            raise InputError("All of its words were deleted. Remove its codes instead.")
        quotation.was = ""
        entry.about(quotation).save(update_fields=["was"])


def settle(user: User, study: Study, codings: Sequence[Coding], keep: bool, reason: str = "") -> None:
    action = Action.KEEP_DISPUTED_CODE if keep else Action.DROP_DISPUTED_CODE
    with change_with_reason(user, study, action, reason, codings) as entry:
        if not codings:
            raise InputError("Those codings are no longer there.")
        entry.remember(*codings)
        verdict = Coding.Verdict.KEPT if keep else Coding.Verdict.DROPPED
        Coding.objects.of(study).filter(pk__in=[coding.pk for coding in codings]).update(verdict=verdict)
        entry.about(codings[0], code=codings[0].code_id)


def set_finished(user: User, interview: Interview, finished: bool) -> None:
    study = interview.study
    with change(user, study, Action.FINISH_CODING if finished else Action.RESUME_CODING) as entry:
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
    with change(user, study, Action.ADD_MEMO) as entry:
        memo = Memo(study=study, author=coder_of(user, study), text=plain_text(text))
        memo.subject = subject._meta.label_lower
        memo.subject_id = subject.pk
        memo.save()
        mark(memo, Memo.WORDS, interviews_behind(subject))
        return entry.about(entry.made(memo))


def edit_memo(user: User, memo: Memo, text: str) -> Memo:
    """An empty text deletes it."""
    with change(user, memo.study, Action.EDIT_MEMO if text else Action.DELETE_MEMO) as entry:
        if memo.author.user != user and Right.MANAGE not in rights_of(user, memo.study):
            raise InputError(f"That memo is {memo.author}'s. Write one of your own beside it.")
        entry.remember(entry.about(memo))
        memo.text = plain_text(text)
        memo.save() if text else Memo.objects.of(memo.study).filter(pk=memo.pk).delete()
        return memo
