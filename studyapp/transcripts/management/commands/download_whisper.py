"""This command fetches the speech model that transcribes recordings."""

from typing import Any

from django.conf import settings

from studyapp.core import command


class Command(command.Command):
    help = "Fetch the speech model once, so that transcribing needs no network."
    needs_database = False

    def handle(self, **options: Any) -> None:
        from analysis.qualitative.speech import fetch  # It loads NumPy.

        folder = fetch(settings.WHISPER_MODEL)
        self.report({"model": settings.WHISPER_MODEL, "folder": folder}, f"{settings.WHISPER_MODEL} is in {folder}.")
