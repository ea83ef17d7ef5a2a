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
        from studyapp.core.server import serve
        from studyapp.demo.builder import build

        user = accounts.ensure_administrator("demo")
        study = build(user, self.stderr.write)
        password = accounts.generated_passwords().get(user.username)

        def announce(address: str | None) -> None:
            document = {
                "study": study.name,
                "home": str(settings.HOME),
                "address": address,
                "username": user.username,
                "password": password,
            }
            where = f"at {address} (Ctrl+C stops it)" if address else "ready, and `ictalens serve` shows it"
            self.report(document, f"The demo is {where}\n{accounts.sign_in_note(user.username, password)}")

        if no_serve:
            announce(None)
        else:
            serve(port, announce)
