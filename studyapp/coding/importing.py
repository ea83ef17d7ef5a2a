"""Storing a REFI-QDA project or codebook: all of it, or nothing."""

from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone

from analysis.qualitative.refi.project import Project
from studyapp.coding.models import COLOURS, Code, Coder, Coding, Link, Memo, Quotation
from studyapp.core.access import Right, change
from studyapp.core.actions import create_study
from studyapp.core.models import Study
from studyapp.interviews.models import Interview, Participant, Source

GROUP = "Group"
"""The attribute that carries a participant's group."""


def _unused(name: str, taken: set[str]) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())[:110] or "Unnamed"
    free = next(each for each in (f"{name} ({n})" if n > 1 else name for n in count(1)) if each.casefold() not in taken)
    taken.add(free.casefold())
    return free


@transaction.atomic
def import_project(user: User, project: Project, study: Study | None = None) -> tuple[Study, dict[str, int]]:
    """Into a new study unless one is given. What a study has already, by its GUID, is not added again."""
    study = study or create_study(
        user, _unused(project.name, {n.casefold() for n in Study.objects.values_list("name", flat=True)})
    )
    with change(user, study, "import_project", Right.MANAGE) as entry:
        rows: dict[str, Any] = {str(r.guid): r for model in (Code, Coder) for r in model.objects.of(study)}
        known = {
            str(guid) for model in (Source, Memo) for guid in model.objects.of(study).values_list("guid", flat=True)
        }

        def coder(guid: str) -> Coder:
            if guid not in rows:
                own: dict[str, Any] = {"guid": guid} if guid else {}
                rows[guid] = Coder.objects.of(study).create(
                    study=study, name=project.users.get(guid, "")[:150] or "Unknown coder", **own
                )
            return rows[guid]

        for guid in project.users:
            coder(guid)
        codes = [code for code in project.codes if code.guid not in rows]
        for number, code in enumerate(codes):
            rows[code.guid] = Code.objects.of(study).create(
                study=study,
                guid=code.guid,
                name=code.name or "Unnamed",
                kind=code.kind,
                parent=rows[code.parent] if code.parent else None,
                description=code.description,
                colour=code.colour or COLOURS[number % len(COLOURS)],
            )
        for origin, target, kind in project.links:
            Link.objects.of(study).get_or_create(
                study=study, origin=rows[origin], target=rows[target], kind=kind[:120] or "goes with"
            )
        sources = {source.guid: source for source in project.sources if source.guid not in known}
        taken, codings = (
            {name.casefold() for name in Participant.objects.of(study).values_list("pseudonym", flat=True)},
            [],
        )
        for case in (
            case
            for case in project.cases
            if sources.keys() & case.sources or not (case.sources or case.name.casefold() in taken)
        ):
            attributes = dict(case.attributes)
            # These texts have been exchanged before, so they may be again until someone says otherwise.
            rows[case.guid] = participant = Participant.objects.of(study).create(
                study=study,
                pseudonym=_unused(case.name, taken),
                group=attributes.pop(GROUP, "")[:120],
                attributes=attributes,
                may_quote=True,
                may_share=True,
            )
            if not case.sources:
                continue
            interview = Interview.objects.of(study).create(
                study=study, participant=participant, interviewer=user, approved=timezone.now()
            )
            for source in (sources[guid] for guid in case.sources if guid in sources):
                row = interview.sources.create(
                    study=study,
                    guid=source.guid,
                    kind=Source.Kind.TRANSCRIPT,
                    title=source.name[:255] or "Unnamed",
                    text=source.text,
                )
                quotations = Quotation.objects.of(study).bulk_create(
                    Quotation(
                        study=study,
                        source=row,
                        guid=s.guid,
                        start=s.start,
                        end=s.end,
                        text=source.text[s.start : s.end],
                    )
                    for s in source.selections
                )
                rows[source.guid] = interview
                for selection, quotation in zip(source.selections, quotations, strict=True):
                    rows[selection.guid] = quotation
                    for each in selection.codings:
                        rows[each.guid] = quotation
                        codings.append(
                            Coding(
                                study=study,
                                guid=each.guid,
                                quotation=quotation,
                                code=rows[each.code],
                                coder=coder(each.user),
                                created=each.created or timezone.now(),
                            )
                        )
        Coding.objects.of(study).bulk_create(codings)
        for note in (note for note in project.notes if note.guid not in known):
            about: models.Model = (
                rows[note.about] if note.about and hasattr(rows.get(note.about), "get_absolute_url") else study
            )
            values = {
                "subject": about._meta.label_lower,
                "subject_id": about.pk,
                "created": note.created or timezone.now(),
            }
            Memo.objects.of(study).create(
                study=study, guid=note.guid, title=note.title, text=note.text, author=coder(note.user), **values
            )
        counts = {"sources": len(sources), "codes": len(codes), "codings": len(codings)}
        return entry.about(study, **counts), counts
