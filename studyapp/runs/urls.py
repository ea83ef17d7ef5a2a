"""The addresses of the cohort, of patients and of runs."""

from django.urls import path

from studyapp.runs.views import cohort, eeg, imports, moments, patients, runs, sharing

urlpatterns = [
    path("", cohort.cohort, name="cohort"),
    path("cohort.<slug:file_format>", cohort.table, name="cohort_table"),
    path("train/", cohort.train, name="train"),
    path("trainings/<int:training_id>/", cohort.training, name="training"),
    path("import/", imports.imports, name="imports"),
    path("features/", patients.features, name="features"),
    path("patients/<int:patient_id>/", patients.patient, name="patient"),
    path("patients/<int:patient_id>/access/", sharing.access, name="patient_access"),
    path("segments/<int:segments_id>/access/", sharing.access, name="segment_set_access"),
    path("studies/<int:study_id>/patients/", sharing.study_patients, name="study_patients"),
    path("patients/<int:patient_id>/timeline.json", patients.timeline, name="patient_timeline"),
    path("patients/<int:patient_id>/eeg/", eeg.viewer, name="patient_eeg"),
    path("patients/<int:patient_id>/eeg/page.json", eeg.page, name="patient_eeg_page"),
    path("runs/<int:run_id>/", runs.run, name="run"),
    path("runs/<int:run_id>/corners.svg", cohort.corners, name="corners"),
    path("runs/<int:run_id>/time-plot.json", runs.time_plot, name="time_plot"),
    path("runs/<int:run_id>/counterfactual/", moments.counterfactual, name="counterfactual"),
    path("runs/<int:run_id>/moment/", moments.moment, name="moment"),
    path("runs/<int:run_id>/moment.edf", moments.edf, name="moment_edf"),
    path("runs/<int:run_id>/eeg/", eeg.viewer, name="run_eeg"),
    path("runs/<int:run_id>/eeg/page.json", eeg.page, name="run_eeg_page"),
    path("runs/<int:run_id>/panels/<slug:kind>/", runs.panel, name="panel"),
    path("runs/<int:run_id>/<slug:kind>.<slug:file_format>", runs.figure, name="figure"),
]
