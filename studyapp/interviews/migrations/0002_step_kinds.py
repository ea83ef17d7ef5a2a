from django.db import migrations, models
from django.db.migrations.state import StateApps


def sort_steps(apps: StateApps, schema_editor: object) -> None:
    """Give each stored step the kind that its fields imply. The rest stay text."""
    steps = apps.get_model("interviews", "Step")._base_manager
    steps.filter(picture__isnull=False).update(shows="picture")
    steps.filter(run__isnull=False).update(shows="explanation")


class Migration(migrations.Migration):
    dependencies = [
        ("interviews", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="step",
            name="shows",
            field=models.CharField(default="text", max_length=30),
        ),
        migrations.RunPython(sort_steps, migrations.RunPython.noop),
    ]
