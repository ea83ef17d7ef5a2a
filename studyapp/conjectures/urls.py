from django.urls import path

from studyapp.conjectures import views

urlpatterns = [
    path("conjectures/", views.conjectures, name="conjectures"),
    path("conjectures/<int:conjecture_id>/", views.conjecture, name="conjecture"),
    path("conjectures/<int:conjecture_id>/overlay.json", views.overlay, name="overlay"),
    path("quotations/<int:quotation_id>/conjecture/", views.raise_conjecture, name="raise_conjecture"),
]
