"""This module lists the addresses of transcripts and audio, which all lie under a study's address."""

from django.urls import path

from studyapp.transcripts.views import audio, transcripts

urlpatterns = [
    path("transcripts/new/", transcripts.add_transcript, name="add_transcript"),
    path("transcripts/<int:source_id>/", transcripts.transcript, name="transcript"),
    path("transcripts/<int:source_id>/assign/", transcripts.assign_turn, name="assign_turn"),
    path("interviews/<int:interview_id>/transcript/", transcripts.add_transcript, name="add_own_transcript"),
    path("interviews/<int:interview_id>/audio/", audio.upload, name="upload_audio"),
    path("interviews/<int:interview_id>/audio/piece", audio.add_piece, name="audio_piece"),
    path("recordings/<int:recording_id>/", audio.recording, name="recording"),
]
