from django.urls import path

from studyapp.conjectures import seal_views, views

urlpatterns = [
    path("held-back/", seal_views.seals, name="seals"),
    path("conjectures/<int:conjecture_id>/open/<int:seal_id>/", seal_views.open_seal, name="open_seal"),
    path("conjectures/", views.conjectures, name="conjectures"),
    path("conjectures/<int:conjecture_id>/", views.conjecture, name="conjecture"),
    path("attempts/<int:attempt_id>/step/", views.follow_up, name="follow_up"),
    path("conjectures/new/", views.raise_conjecture, name="raise_conjecture"),
    path("interviews/<int:interview_id>/conjecture/", views.quick_conjecture, name="quick_conjecture"),
]
