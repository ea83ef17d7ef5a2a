"""These are the addresses of the pages for conjectures, under a study's own."""

from django.urls import path

from studyapp.conjectures.views import raising, seals, testing

urlpatterns = [
    path("held-back/", seals.seal_list, name="seals"),
    path("conjectures/<int:conjecture_id>/open/<int:seal_id>/", seals.open_seal, name="open_seal"),
    path("conjectures/", testing.conjecture_list, name="conjectures"),
    path("conjectures/<int:conjecture_id>/", testing.conjecture_page, name="conjecture"),
    path("attempts/<int:attempt_id>/step/", testing.follow_up, name="follow_up"),
    path("conjectures/new/", raising.raise_conjecture, name="raise_conjecture"),
    path("interviews/<int:interview_id>/conjecture/", raising.quick_conjecture, name="quick_conjecture"),
]
