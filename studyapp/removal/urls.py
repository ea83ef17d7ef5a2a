from django.urls import include, path

from studyapp.removal import views

_in_study = [
    path("change/", views.study, name="change_study"),
    path("guides/<int:guide_id>/change/", views.guide, name="change_guide"),
    path("interviews/<int:interview_id>/change/", views.interview, name="change_interview"),
    path("transcripts/<int:source_id>/change/", views.transcript, name="change_transcript"),
    path("recordings/<int:recording_id>/change/", views.recording, name="change_recording"),
    path("conjectures/<int:conjecture_id>/change/", views.conjecture, name="change_conjecture"),
]

urlpatterns = [
    path("patients/<int:patient_id>/change/", views.subject, name="change_patient"),
    path("patients/<int:patient_id>/studies/<int:from_study_id>/take-out/", views.take_out, name="take_out_patient"),
    path("segments/<int:segments_id>/change/", views.subject, name="change_segment_set"),
    path("segments/<int:segments_id>/studies/<int:from_study_id>/take-out/", views.take_out, name="take_out_segments"),
    path("runs/<int:run_id>/change/", views.run, name="change_run"),
    path("studies/<int:study_id>/", include(_in_study)),
]
