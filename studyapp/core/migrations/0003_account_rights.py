from typing import Any

import django.db.models.deletion
import django.db.models.manager
from django.conf import settings
from django.contrib.auth.hashers import check_password, make_password
from django.db import migrations, models
from django.utils.crypto import salted_hmac

from studyapp import home

GENERATED_FOR = ("admin", "demo")


def retire_derived_passwords(apps: Any, schema_editor: Any) -> None:
    """Void the first passwords that version 0.2.0 derived from the secret key, which every backup holds.

    Each such account is marked as having a generated password, so `serve` gives it a random one and prints that.
    """
    users = apps.get_model(settings.AUTH_USER_MODEL).objects
    for user in users.filter(models.Q(is_superuser=True) | models.Q(username__in=GENERATED_FOR)):
        if any(check_password(password, user.password) for password in _derived_passwords()):
            user.password = make_password(None)
            user.save(update_fields=["password"])
            apps.get_model("core", "GeneratedPassword").objects.create(user=user, hashed=user.password)


def _derived_passwords() -> list[str]:
    """Derive both passwords, since an account may have been renamed. A restore may just have replaced the key's file."""
    key = home.secret_key(settings.HOME)
    digests = (salted_hmac("ictalens first password", name, key, algorithm="sha256") for name in GENERATED_FOR)
    return [digest.hexdigest()[:20] for digest in digests]


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0002_invitations"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="GeneratedPassword",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hashed", models.CharField(max_length=128)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Inviter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PasswordLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "maker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.study"),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("unscoped", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="HeldMembership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("owner", "Owner"),
                            ("interviewer", "Interviewer"),
                            ("coder", "Coder"),
                            ("viewer", "Viewer"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.study"),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [models.UniqueConstraint(fields=("study", "user"), name="one_held_role_a_member")],
            },
            managers=[
                ("unscoped", django.db.models.manager.Manager()),
            ],
        ),
        migrations.RunPython(retire_derived_passwords, migrations.RunPython.noop),
    ]
