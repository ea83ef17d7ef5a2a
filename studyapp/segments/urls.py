"""The addresses of the sets of segments."""

from django.urls import path

from studyapp.segments import views

urlpatterns = [
    path("", views.segment_sets, name="segment_sets"),
    path("<int:segments_id>/", views.segment_set, name="segment_set"),
]
