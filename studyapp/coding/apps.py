from django.apps import AppConfig


class CodingConfig(AppConfig):
    name = "studyapp.coding"

    def ready(self) -> None:
        from studyapp.coding.actions import follow_edit
        from studyapp.interviews.actions import answer_edited

        answer_edited.connect(follow_edit)
