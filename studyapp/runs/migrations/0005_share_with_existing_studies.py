"""Every account saw every patient, so each study keeps them all. Whoever first imported one on a page owns it."""

from typing import Any

from django.db import migrations


def share_and_find_owners(apps: Any, schema_editor: Any) -> None:
    studies = list(apps.get_model("core", "Study").objects.all())
    for model, imports, link in (("Patient", "Import", "patients"), ("SegmentSet", "SegmentImport", "segments")):
        for subject in apps.get_model("runs", model).objects.all():
            subject.studies.set(studies)
            first = apps.get_model("runs", imports).objects.filter(**{link: subject}).order_by("pk").first()
            if first and _made(first, subject):
                subject.owner_id = first.user_id
                subject.save(update_fields=["owner"])


def _made(row: Any, subject: Any) -> bool:
    """Whether an import made the subject, rather than replacing or repeating one that a command had imported."""
    if row.job is None:
        return False
    if hasattr(subject, "datasets"):
        return not any(rows.filter(created__lt=row.job.created).exists() for rows in (subject.datasets, subject.runs))
    return bool(subject.created >= row.job.created)


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_owners")]

    operations = [migrations.RunPython(share_and_find_owners, migrations.RunPython.noop)]
