from django.urls import path

from studyapp.runs import import_views, patient_views, views

urlpatterns = [
    path("", views.cohort, name="cohort"),
    path("import/", import_views.imports, name="imports"),
    path("features/", patient_views.features, name="features"),
    path("patients/<int:patient_id>/", patient_views.patient, name="patient"),
    path("patients/<int:patient_id>/timeline.json", patient_views.timeline, name="patient_timeline"),
    path("patients/<int:patient_id>/train/", patient_views.train, name="train"),
    path("runs/<int:run_id>/", views.run, name="run"),
    path("runs/<int:run_id>/time-plot.json", views.time_plot, name="time_plot"),
    path("runs/<int:run_id>/counterfactual/", views.counterfactual, name="counterfactual"),
    path("runs/<int:run_id>/<slug:kind>.svg", views.figure, name="figure"),
]
