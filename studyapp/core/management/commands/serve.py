from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from studyapp.core import accounts, command


class Command(command.Command):
    help = "Start the web app and its background workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        command.add_port(parser)

    def handle(self, port: int, **options: Any) -> None:
        from studyapp.core.server import serve

        username = accounts.first_account().username
        passwords = accounts.generated_passwords()

        def announce(address: str) -> None:
            document = {"address": address, "username": username, "password": passwords.get(username)}
            lines = [f"Ictalens is at {settings.PUBLIC_URL or address} (Ctrl+C stops it)"]
            lines += [accounts.sign_in_note(name, password) for name, password in passwords.items()]
            self.report(document, "\n".join(lines))

        serve(port, announce)
