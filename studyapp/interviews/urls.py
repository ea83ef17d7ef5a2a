from collections.abc import Callable

from django.urls import URLPattern, URLResolver, include, path

from studyapp.core.access import View
from studyapp.interviews import guide_views, rating_views, stage_views, views


def _stage(door: Callable[..., View], name: str) -> list[URLPattern]:
    return [
        path("", door(stage_views.page), name=name),
        path("state", door(stage_views.state), name=f"{name}_state"),
        path("event", door(stage_views.event), name=f"{name}_event"),
        path("steps/<int:step_id>/<slug:part>", door(stage_views.shown), name=f"{name}_shown"),
        path("answers/<int:question_id>", door(stage_views.answer), name=f"{name}_answer"),
    ]


_console = [
    *_stage(stage_views.at_console, "console"),
    path("notes/<int:step_id>", stage_views.at_console(stage_views.notes), name="console_notes"),
]
_in_study: list[URLPattern | URLResolver] = [
    path("", views.study, name="study"),
    path("ratings/", rating_views.ratings, name="ratings"),
    path("ratings/<int:number>.svg", rating_views.chart, name="ratings_chart"),
    path("guides/new/", guide_views.draft_guide, name="draft_guide"),
    path("guides/<int:guide_id>/", guide_views.guide, name="guide"),
    path("guides/<int:guide_id>/next/", guide_views.next_version, name="next_version"),
    path("guides/<int:guide_id>/steps/new/", guide_views.step, name="add_step"),
    path("guides/<int:guide_id>/steps/<int:step_id>/", guide_views.step, name="edit_step"),
    path("steps/<int:step_id>/arrange/", guide_views.arrange_step, name="arrange_step"),
    path("pictures/<int:picture_id>.png", guide_views.picture, name="picture"),
    path("interviews/<int:interview_id>/", views.interview, name="interview"),
    path("interviews/<int:interview_id>/console/", include(_console)),
]

urlpatterns = [
    path("runs/<int:run_id>/guide/", guide_views.draft_guide, name="draft_guide_for_run"),
    path("studies/<int:study_id>/", include(_in_study)),
    path("screen/<slug:token>/", include(_stage(stage_views.by_link, "screen"))),
]
