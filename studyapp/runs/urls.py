from django.urls import path

from studyapp.runs import cohort_views, eeg_views, import_views, moment_views, patient_views, views

urlpatterns = [
    path("", cohort_views.cohort, name="cohort"),
    path("cohort.<slug:file_format>", cohort_views.table, name="cohort_table"),
    path("train/", cohort_views.train, name="train"),
    path("trainings/<int:training_id>/", cohort_views.training, name="training"),
    path("import/", import_views.imports, name="imports"),
    path("features/", patient_views.features, name="features"),
    path("patients/<int:patient_id>/", patient_views.patient, name="patient"),
    path("patients/<int:patient_id>/timeline.json", patient_views.timeline, name="patient_timeline"),
    path("patients/<int:patient_id>/eeg/", eeg_views.viewer, name="patient_eeg"),
    path("patients/<int:patient_id>/eeg/page.json", eeg_views.page, name="patient_eeg_page"),
    path("runs/<int:run_id>/", views.run, name="run"),
    path("runs/<int:run_id>/corners.svg", cohort_views.corners, name="corners"),
    path("runs/<int:run_id>/time-plot.json", views.time_plot, name="time_plot"),
    path("runs/<int:run_id>/counterfactual/", views.counterfactual, name="counterfactual"),
    path("runs/<int:run_id>/moment/", moment_views.moment, name="moment"),
    path("runs/<int:run_id>/moment.edf", moment_views.edf, name="moment_edf"),
    path("runs/<int:run_id>/eeg/", eeg_views.viewer, name="run_eeg"),
    path("runs/<int:run_id>/eeg/page.json", eeg_views.page, name="run_eeg_page"),
    path("runs/<int:run_id>/panels/<slug:kind>/", views.panel, name="panel"),
    path("runs/<int:run_id>/<slug:kind>.<slug:file_format>", views.figure, name="figure"),
]
