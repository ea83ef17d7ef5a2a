from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0002_segments"),
    ]

    operations = [
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("dataset__isnull", False), ("patient__isnull", False), ("segments__isnull", True)),
                    models.Q(("dataset__isnull", True), ("patient__isnull", False), ("segments__isnull", True)),
                    models.Q(("dataset__isnull", True), ("patient__isnull", True), ("segments__isnull", False)),
                    _connector="OR",
                ),
                name="run_is_of_one_kind",
            ),
        ),
    ]
