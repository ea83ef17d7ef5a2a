from django.urls import path

from studyapp.privacy.views import anonymising, participants, withdrawal, withheld

urlpatterns = [
    path("participants/", participants.participants, name="participants"),
    path("participants/new/", participants.participant, name="add_participant"),
    path("participants/<int:participant_id>/", participants.participant, name="participant"),
    path("participants/<int:participant_id>/withdraw/", withdrawal.withdraw, name="withdraw"),
    path("interviews/<int:interview_id>/anonymise/", anonymising.anonymise, name="anonymise"),
    path("withheld/", withheld.withheld, name="withheld"),
]
