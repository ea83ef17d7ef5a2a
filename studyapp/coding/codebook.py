"""The tree of codes, and every write to it. Each write can be undone, and keeps its reason."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q

from analysis.qualitative.refi.project import MAX_DEPTH
from pipeline.errors import InputError
from studyapp.coding.actions import change_with_reason, code_named, discard
from studyapp.coding.models import Code, Link, memos_on
from studyapp.core.access import change
from studyapp.core.models import Action, Change, Study
from studyapp.core.names import clean_name, natural_order
from studyapp.interviews.marks import copy_marks, marks_on


@lru_cache(maxsize=8)
def _arranged(rows: tuple[tuple[Any, ...], ...]) -> tuple[dict[int, Code], dict[int | None, list[Code]]]:
    """Most pages need the tree, and making its objects takes several times as long as reading its rows."""
    codes, children = {row[0]: Code.from_db("default", (), row) for row in rows}, defaultdict(list)
    for code in sorted(
        codes.values(), key=lambda code: (code.kind != "theme", code.kind == "code", natural_order(code.name))
    ):
        children[code.parent_id].append(code)
    return codes, children


class Tree:
    """To read. Requests share its codes, so a write fetches its own."""

    def __init__(self, study: Study) -> None:
        self.codes, self.children = _arranged(tuple(Code.objects.of(study).values_list()))

    def walk(self, parent: int | None = None, depth: int = 0) -> Iterable[tuple[Code, int]]:
        """Parents before their children, with the depth of each."""
        for code in self.children.get(parent, ()):
            yield code, depth
            yield from self.walk(code.pk, depth + 1)

    def family(self, code_id: int) -> list[int]:
        return [code_id, *(code.pk for code, _ in self.walk(code_id))]


def _with_former_name(code: Code, reason: str) -> str:
    """The reason to log when a code loses its name. The log never copies an in-vivo name, which is someone's words."""
    if marks_on(code).filter(field="name").exists():
        return f"It had an in-vivo name. {reason}".strip()
    return f"It was called “{code.name}”. {reason}".strip()


def _new(entry: Change, name: str, **values: Any) -> Code:
    code = code_named(entry, name, **values)
    if not entry.has_made(code):
        raise InputError(f"There is a code called “{code}” already. Choose another name, or merge them.")
    return code


def _place(entry: Change, code: Code, parent: Code | None) -> None:
    entry.remember(code)
    code.parent = parent
    code.save()
    if not code.is_sound() or max(depth for _, depth in Tree(code.study).walk()) >= MAX_DEPTH:
        raise InputError(f"A code cannot go under itself, or more than {MAX_DEPTH} levels deep.")


def create(
    user: User, study: Study, name: str, kind: str = "code", parent: Code | None = None, description: str = ""
) -> Code:
    with change(user, study, Action(f"create_{kind}")) as entry:
        code = _new(entry, name, kind=kind, description=description)
        _place(entry, code, parent)
        return entry.about(code)


def describe(user: User, code: Code, name: str, reason: str = "", **values: Any) -> Code:
    """`values` are any of its kind, description, examples, lesson, colour and core."""
    study, renamed = code.study, name != code.name
    reason = _with_former_name(code, reason) if renamed else reason
    with change_with_reason(
        user, study, Action.RENAME_CODE if renamed else Action.DESCRIBE_CODE, reason, [code]
    ) as entry:
        others = Code.objects.of(study).exclude(pk=code.pk)
        name = clean_name(name, "a code") if renamed else name
        if renamed and name.casefold() in map(str.casefold, others.values_list("name", flat=True)):
            raise InputError("Another code has that name. Choose a different one, or merge them.")
        entry.remember(code)
        if values.get("core"):
            entry.remember(*others.filter(core=True))
            others.filter(core=True).update(core=False)
        for field, value in (values | {"name": name}).items():
            setattr(code, field, value)
        entry.about(code).save()
        return code


def move(user: User, study: Study, codes: Sequence[Code], parent: Code | None, reason: str = "") -> None:
    """Put all of the codes under `parent`, or none of them, as one change."""
    with change_with_reason(user, study, Action.MOVE_CODE, reason, codes) as entry:
        if not codes:
            raise InputError("Tick the codes to move.")
        for code in codes:
            _place(entry, code, parent)
        entry.about(codes[0], more=[code.pk for code in codes[1:]], other=parent.pk if parent else None)


def merge(user: User, code: Code, into: Code, reason: str = "") -> Code:
    """Its codings, children, links and memos go to the other, and its definition is added to that one's."""
    with change_with_reason(
        user, code.study, Action.MERGE_CODES, _with_former_name(code, reason), [code, into]
    ) as entry:
        if into.pk in Tree(code.study).family(code.pk):
            raise InputError("A code cannot be merged into itself, or into one that is under it.")
        has = set(into.codings.values_list("quotation", "coder"))
        discard(entry, [coding for coding in code.codings.all() if (coding.quotation_id, coding.coder_id) in has])
        links = Link.objects.of(code.study)
        for rows, field in (
            (code.codings.all(), "code"),
            (links.filter(origin=code).exclude(target=into), "origin"),
            (links.filter(target=code).exclude(origin=into), "target"),
            (memos_on(code), "subject_id"),
        ):
            entry.remember(*rows)
            rows.update(**{field: into.pk})
        entry.remember(into)
        for field in ("description", "examples", "lesson"):
            setattr(into, field, "\n\n".join(filter(None, (getattr(into, field), getattr(code, field)))))
        into.save()
        copy_marks(code, into, [field for field in ("description", "examples", "lesson") if getattr(code, field)])
        _remove(entry, code, into)
        return entry.about(into)


def split(user: User, code: Code, name: str, quotations: Collection[int], reason: str = "") -> Code:
    """These quotations move to a new code beside it."""
    codings = code.codings.filter(quotation__in=quotations)
    with change_with_reason(user, code.study, Action.SPLIT_CODE, reason, [code, *codings]) as entry:
        if not codings:
            raise InputError("Tick the quotations that belong to the new code.")
        new = _new(entry, name, parent=code.parent)
        entry.remember(*codings)
        codings.update(code=new)
        return entry.about(new, other=code.pk)


def delete(user: User, code: Code, reason: str = "") -> None:
    """With its codings. What was under it moves up."""
    with change_with_reason(user, code.study, Action.DELETE_CODE, _with_former_name(code, reason), [code]) as entry:
        entry.about(code)
        discard(entry, code.codings.all())
        _remove(entry, code, code.parent)


def _remove(entry: Change, code: Code, heir: Code | None) -> None:
    for child in code.children.all():
        _place(entry, child, heir)
    entry.remember(code, *Link.objects.of(code.study).filter(Q(origin=code) | Q(target=code)))
    Code.objects.of(code.study).filter(pk=code.pk).delete()


def link(user: User, origin: Code, kind: str, target: Code) -> Link:
    study = origin.study
    with change(user, study, Action.LINK_CODES) as entry:
        if origin == target:
            raise InputError("Choose two different categories.")
        kind = clean_name(kind, "a link")
        links = Link.objects.of(study).filter(origin=origin, target=target, kind=kind)
        row = links.first() or entry.made(links.create(study=study, origin=origin, target=target, kind=kind))
        entry.about(origin, other=target.pk)
        return row


def unlink(user: User, row: Link) -> None:
    with change(user, row.study, Action.UNLINK_CODES) as entry:
        entry.remember(row)
        entry.about(row.origin, other=row.target_id)
        row.delete()
