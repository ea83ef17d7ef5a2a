"""This module lists the addresses of a study's interviews and guides, and those of a participant's screen."""

from collections.abc import Callable

from django.urls import URLPattern, URLResolver, include, path

from studyapp.core.access import View
from studyapp.interviews.views import guides, interviews, ratings, stage
from studyapp.interviews.views.seats import at_console, by_link


def _stage_patterns(seated: Callable[..., View], name: str) -> list[URLPattern]:
    """Return the addresses that both screens have, behind the decorator that admits one of them."""
    return [
        path("", seated(stage.page), name=name),
        path("state", seated(stage.state), name=f"{name}_state"),
        path("event", seated(stage.event), name=f"{name}_event"),
        path("steps/<int:step_id>/<slug:part>", seated(stage.step_part), name=f"{name}_shown"),
        path("answers/<int:question_id>", seated(stage.answer), name=f"{name}_answer"),
    ]


_console = [
    *_stage_patterns(at_console, "console"),
    path("notes/<int:step_id>", at_console(stage.notes), name="console_notes"),
]
_in_study: list[URLPattern | URLResolver] = [
    path("", interviews.study, name="study"),
    path("ratings/", ratings.ratings, name="ratings"),
    path("ratings/<int:number>.svg", ratings.chart, name="ratings_chart"),
    path("guides/new/", guides.draft_guide, name="draft_guide"),
    path("guides/<int:guide_id>/", guides.guide, name="guide"),
    path("guides/<int:guide_id>/next/", guides.next_version, name="next_version"),
    path("guides/<int:guide_id>/steps/new/", guides.step_editor, name="add_step"),
    path("guides/<int:guide_id>/steps/<int:step_id>/", guides.step_editor, name="edit_step"),
    path("steps/<int:step_id>/arrange/", guides.arrange_step, name="arrange_step"),
    path("pictures/<int:picture_id>.png", guides.picture, name="picture"),
    path("interviews/<int:interview_id>/", interviews.interview, name="interview"),
    path("interviews/<int:interview_id>/console/", include(_console)),
]

urlpatterns = [
    path("runs/<int:run_id>/guide/", guides.draft_guide, name="draft_guide_for_run"),
    path("studies/<int:study_id>/", include(_in_study)),
    path("screen/<slug:token>/", include(_stage_patterns(by_link, "screen"))),
]
