"""This module configures the coding app."""

from django.apps import AppConfig


class CodingConfig(AppConfig):
    name = "studyapp.coding"

    def ready(self) -> None:
        """Make quotations follow their text. Django lets models be imported only from this point on."""
        from studyapp.coding import following
        from studyapp.interviews.actions import source_edited
        from studyapp.transcripts.alignment import turns_aligned

        source_edited.connect(following.follow_edit)
        turns_aligned.connect(following.follow_alignment)
