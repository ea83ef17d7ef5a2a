"""Mark the claims, memos, codes, reasons and steps that were made before marks were kept.

A code's `spoken_by` becomes marks too, so the undo history, which holds images of codes, loses that field.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import migrations

from pipeline.storage import checksum

CODE = "coding.code"
FORMER_NAME = re.compile(r"(?:It was called )?“(.+?)”(?:\.| was merged in\.)")
SAME_REQUEST = timedelta(seconds=5)


class Marker:
    def __init__(self, apps: Any, study: Any) -> None:
        self.apps = apps
        self.study = study
        self.marks: dict[tuple[str, int], set[tuple[str, int | None]]] = defaultdict(set)

    def rows(self, label: str) -> Any:
        return self.apps.get_model(label)._base_manager.filter(study=self.study)

    def mark(self, label: str, pk: int, fields: Iterable[str], interviews: Iterable[int | None]) -> None:
        self.marks[label, pk].update((field, interview) for interview in interviews for field in fields)

    def behind(self, label: str, pk: int | None) -> set[int | None]:
        lookups = {
            "interviews.interview": "pk",
            "interviews.participant": "interviews",
            "coding.quotation": "source__interview",
            "coding.coding": "quotation__source__interview",
        }
        if label in lookups:
            return set(self.rows(label).filter(pk=pk).values_list(lookups[label], flat=True)) - {None}
        return {interview for _, interview in self.marks.get((label, pk or 0), ())}

    def run(self) -> None:
        self.mark_codes()
        self.mark_memos()
        self.mark_claims()
        self.mark_memos()  # Again, for those on the claims.
        self.mark_reasons()
        model = self.apps.get_model("interviews.mark")
        model._base_manager.bulk_create(
            model(study=self.study, subject=label, subject_id=pk, field=field, interview_id=interview)
            for (label, pk), marks in self.marks.items()
            for field, interview in marks
        )

    def mark_codes(self) -> None:
        speakers = dict(self.rows(CODE).exclude(spoken_by=None).values_list("pk", "spoken_by"))
        for snapshot in self.rows("core.snapshot"):
            for label, pk, before, _ in snapshot.rows:
                if label == CODE and before and before["spoken_by_id"]:
                    speakers[pk] = before["spoken_by_id"]
        for pk, participant in speakers.items():
            self.mark(CODE, pk, ["name", "examples"], self.behind("interviews.participant", participant))

    def mark_memos(self) -> None:
        for memo in self.rows("coding.memo").order_by("pk"):
            self.mark("coding.memo", memo.pk, ["title", "text"], self.behind(memo.subject, memo.subject_id))

    def mark_claims(self) -> None:
        events = self.rows("interviews.event").filter(kind="conjecture", interview__begun__isnull=False)
        raised = [(event.interview.begun + timedelta(seconds=event.seconds), event.interview_id) for event in events]
        for conjecture in self.rows("conjectures.conjecture"):
            interviews = self.behind("coding.quotation", conjecture.quotation_id)
            interviews |= self.behind("coding.memo", conjecture.memo_id)
            if conjecture.step_id and not conjecture.quotation_id:
                # It was raised in the console, or its speaker has withdrawn, and then no event is left of it.
                interviews |= {pk for time, pk in raised if abs(time - conjecture.created) < SAME_REQUEST} or {None}
            self.mark("conjectures.conjecture", conjecture.pk, ["claim"], interviews)
            texts = conjecture.attempts.values("steps__text")
            for step in self.rows("interviews.step").filter(text__in=texts):
                self.mark("interviews.step", step.pk, ["text"], interviews)

    def mark_reasons(self) -> None:
        for change in self.rows("core.change").exclude(reason=""):
            interviews = self.behind(change.subject, change.subject_id)
            named = FORMER_NAME.match(change.reason)
            if named and " " in named[1]:  # It may be the name of an in-vivo code that is long gone.
                sources = self.rows("interviews.source").filter(text__contains=named[1])
                interviews |= set(sources.values_list("interview", flat=True))
            self.mark("core.change", change.pk, ["reason"], interviews)

    def drop_spoken_by_from_snapshots(self) -> None:
        """A snapshot has each row as it was, and a checksum of the row as the change left it."""
        snapshots = list(self.rows("core.snapshot"))
        images = [json.loads(json.dumps(values, default=str)) for values in self.rows(CODE).values()]
        images += [before for each in snapshots for label, _, before, _ in each.rows if label == CODE and before]
        renewed = {}
        for image in images:
            old = checksum(image)[:16]
            del image["spoken_by_id"]
            renewed[old] = checksum(image)[:16]
        for snapshot in snapshots:
            snapshot.rows = [[*rest, renewed.get(after, after)] for *rest, after in snapshot.rows]
            snapshot.save()


def mark_everything(apps: Any, schema_editor: Any) -> None:
    for study in apps.get_model("core", "Study").objects.all():
        marker = Marker(apps, study)
        marker.run()
        marker.drop_spoken_by_from_snapshots()


class Migration(migrations.Migration):
    dependencies = [("privacy", "0002_carry_over_approvals"), ("conjectures", "0001_initial")]

    operations = [migrations.RunPython(mark_everything, migrations.RunPython.noop)]
