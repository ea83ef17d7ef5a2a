from django.urls import include, path

from studyapp.interviews import guide_views, views

_in_study = [
    path("", views.study, name="study"),
    path("guides/new/", guide_views.draft_guide, name="draft_guide"),
    path("guides/<int:guide_id>/", guide_views.guide, name="guide"),
    path("guides/<int:guide_id>/copy/", guide_views.copy_guide, name="copy_guide"),
    path("guides/<int:guide_id>/steps/new/", guide_views.step, name="add_step"),
    path("guides/<int:guide_id>/steps/<int:step_id>/", guide_views.step, name="edit_step"),
    path("steps/<int:step_id>/arrange/", guide_views.arrange_step, name="arrange_step"),
    path("interviews/<int:interview_id>/steps/<int:number>/", views.interview, name="interview"),
    path("interviews/<int:interview_id>/answers/<int:question_id>/", views.save_answer, name="save_answer"),
    path("interviews/<int:interview_id>/finish/", views.finish, name="finish_interview"),
]
urlpatterns = [
    path("runs/<int:run_id>/guide/", guide_views.draft_guide, name="draft_guide_for_run"),
    path("studies/<int:study_id>/", include(_in_study)),
]
