from django.urls import path

from studyapp.runs import views

urlpatterns = [
    path("", views.cohort, name="cohort"),
    path("patients/<int:patient_id>/", views.patient, name="patient"),
    path("patients/<int:patient_id>/timeline.json", views.patient_timeline, name="patient_timeline"),
    path("patients/<int:patient_id>/train/", views.train, name="train"),
    path("runs/<int:run_id>/", views.run, name="run"),
    path("runs/<int:run_id>/time-plot.json", views.time_plot, name="time_plot"),
    path("runs/<int:run_id>/counterfactual/", views.counterfactual, name="counterfactual"),
    path("runs/<int:run_id>/<slug:kind>.svg", views.figure, name="figure"),
]
