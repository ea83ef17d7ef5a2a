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

        first = accounts.first_account()
        password = accounts.unchanged_password(first)
        note = f"\n{accounts.sign_in_note(first)}" if password else ""

        def announce(address: str) -> None:
            document = {"address": address, "username": first.username, "password": password}
            self.report(document, f"Ictalens is at {settings.PUBLIC_URL or address} (Ctrl+C stops it){note}")

        serve(port, announce)
