from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("studyapp.core.urls")),
    path("", include("studyapp.runs.urls")),
    path("segments/", include("studyapp.segments.urls")),
    path("", include("studyapp.interviews.urls")),
    path("studies/<int:study_id>/", include("studyapp.transcripts.urls")),
    path("studies/<int:study_id>/", include("studyapp.coding.urls")),
    path("studies/<int:study_id>/", include("studyapp.conjectures.urls")),
    path("studies/<int:study_id>/", include("studyapp.privacy.urls")),
    path("studies/<int:study_id>/", include("studyapp.reports.urls")),
    path("", include("studyapp.removal.urls")),
    path("admin/", admin.site.urls),
]
