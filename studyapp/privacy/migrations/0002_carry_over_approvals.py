"""Keep each approval whose texts have not been corrected since, and note which transcripts have arrived."""

import hashlib
from typing import Any

from django.db import migrations

from pipeline.storage import checksum

EDITS = ("correct_text", "rename_speakers")


def _checksum_of(interview: Any) -> str:
    digest = hashlib.sha256()
    for source in interview.sources.exclude(text="").order_by("pk"):
        turns = list(source.turns.order_by("start").values_list("start", "speaker"))
        digest.update(ascii((source.pk, source.title, turns, len(source.text))).encode())
        digest.update(source.text.encode())
    return digest.hexdigest()


def carry_over(apps: Any, schema_editor: Any) -> None:
    changes = apps.get_model("core", "Change")._base_manager
    for interview in apps.get_model("interviews", "Interview")._base_manager.exclude(approved=None):
        edits = changes.filter(
            study=interview.study_id,
            action__in=EDITS,
            subject_id__in=interview.sources.values("pk"),
            time__gt=interview.approved,
            undone=False,
        )
        # An approval with an empty checksum shows as one that has ended.
        apps.get_model("privacy", "Approval")._base_manager.create(
            study_id=interview.study_id,
            interview=interview,
            time=interview.approved,
            checksum="" if edits.exists() else _checksum_of(interview),
        )
    for source in apps.get_model("interviews", "Source")._base_manager.filter(kind="transcript").iterator():
        source.arrivals.create(study_id=source.study_id, fingerprint=checksum(source.text.split()))


class Migration(migrations.Migration):
    dependencies = [("privacy", "0001_initial"), ("transcripts", "0002_arrivals")]

    operations = [migrations.RunPython(carry_over, migrations.RunPython.noop)]
