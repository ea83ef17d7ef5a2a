import io
import json

import pytest
from django.core.management import call_command

from tests.world import make_world


@pytest.fixture(autouse=True)
def home(settings, tmp_path, db):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return settings.HOME


@pytest.fixture
def command():
    """Run a command with --json, and return its document."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
        return json.loads(out.getvalue())

    return run


@pytest.fixture
def work():
    """Do the queued jobs as a worker would."""
    from django_tasks_db.models import DBTaskResult

    def run():
        for queued in DBTaskResult.objects.ready():
            queued.task.call(*queued.args_kwargs["args"])
            queued.set_successful(None)

    return run


@pytest.fixture
def world(table_folder, client):
    made = make_world(table_folder)
    client.force_login(made.owner)
    return made


@pytest.fixture
def admins_world(world):
    """The world, whose owner is an administrator and so sees whatever a command imports."""
    world.owner.is_superuser = True
    world.owner.save()
    return world
