from django.urls import path

from studyapp.transcripts import audio_views, views

urlpatterns = [
    path("transcripts/new/", views.add, name="add_transcript"),
    path("transcripts/<int:source_id>/", views.transcript, name="transcript"),
    path("transcripts/<int:source_id>/assign/", views.assign, name="assign_turn"),
    path("interviews/<int:interview_id>/transcript/", views.add, name="add_own_transcript"),
    path("interviews/<int:interview_id>/audio/", audio_views.upload, name="upload_audio"),
    path("interviews/<int:interview_id>/audio/piece", audio_views.piece, name="audio_piece"),
    path("recordings/<int:recording_id>/", audio_views.recording, name="recording"),
]
