"""The `ictalens` command: Django's management commands, with the home folder set up on first use."""

import gc
import io
import os
import sys
from contextlib import ExitStack
from importlib import metadata

import django
from django.conf import settings
from django.core import management
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError

from pipeline.errors import InputError
from studyapp import home
from studyapp.core import database

_ACCOUNT_COMMANDS = {
    "createsuperuser": "Add an administrator.",
    "changepassword": "Set an account's password.",
}
_NEEDS_DATABASE = {*_ACCOUNT_COMMANDS, "shell", "dbshell", "dumpdata", "loaddata", "flush", "runserver", "db_worker"}


def main() -> None:
    """Run the command that the program's arguments name."""
    gc.set_threshold(100_000)  # Collecting after every 700 objects costs a fifth of the start-up.
    os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(metadata.version("ictalens"))
        return
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Ictalens cannot start: {error}")
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_overview())
        return
    asks_for_help = "-h" in arguments or "--help" in arguments
    try:
        with ExitStack() as held:
            if not asks_for_help:
                _prepare_for(arguments[0], held)
            management.execute_from_command_line(["ictalens", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)


def _own_commands() -> dict[str, management.BaseCommand]:
    commands = management.get_commands().items()
    return {name: management.load_command_class(app, name) for name, app in commands if app.startswith("studyapp.")}


def _overview() -> str:
    helps = {name: command.help for name, command in sorted(_own_commands().items())} | _ACCOUNT_COMMANDS
    listing = "\n".join(f"  {name:<17}{text}" for name, text in helps.items())
    return (
        "usage: ictalens COMMAND [options]\n\n"
        "Find out whether explanations of EEG seizure-prediction models help anyone.\n"
        f"Research software, not a medical device.\n\n{listing}\n\n"
        f"`ictalens COMMAND --help` lists a command's options. Data is kept in {settings.HOME}."
    )


def _needs_database(name: str) -> bool:
    """Tell whether a command uses the database. Only that command is loaded, since the others would slow its start."""
    if name in _NEEDS_DATABASE:
        return True
    app = management.get_commands().get(name)
    if app is None:
        return False
    return getattr(management.load_command_class(app, name), "needs_database", False)


def _prepare_for(name: str, held: ExitStack) -> None:
    """Set up what a command needs. The locks that it must keep while it runs are added to `held`."""
    try:
        if _needs_database(name):
            held.enter_context(database.in_use())
        elif name == "migrate":
            held.enter_context(database.in_use(upgrade=False))
        elif name in ("makemigrations", "showmigrations"):
            home.create(settings.HOME)
    except InputError as error:
        sys.exit(str(error))
    except (OSError, DatabaseError) as error:
        sys.exit(
            f"Cannot use the data folder {settings.HOME} ({error}). Check the disk, ICTALENS_HOME and DATABASE_URL."
        )
