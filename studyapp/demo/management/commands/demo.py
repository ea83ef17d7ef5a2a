"""This command builds the demo study and serves it."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from studyapp.core import accounts, command


class Command(command.Command):
    help = "Build a study of simulated patients and invented interviews, and serve it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-serve", action="store_true", help="only build it")
        command.add_port(parser)

    def handle(self, no_serve: bool, port: int, **options: Any) -> None:
        from studyapp.core.server import serve  # These load the web server, and NumPy with the simulator.
        from studyapp.demo.builder import build

        user = accounts.ensure_administrator("demo")
        study = build(user, self.stderr.write)
        password = accounts.generated_passwords().get(user.username)

        def announce(address: str | None) -> None:
            """Print how to sign in, and the server's address if there is one."""
            document = {
                "study": study.name,
                "home": str(settings.HOME),
                "address": address,
                "username": user.username,
                "password": password,
            }
            if address:
                headline = f"The demo is at {address} (Ctrl+C stops it)"
            else:
                headline = "The demo is ready, and `ictalens serve` shows it"
            self.report(document, f"{headline}\n{accounts.sign_in_note(user.username, password)}")

        if no_serve:
            announce(None)
        else:
            serve(port, announce)
