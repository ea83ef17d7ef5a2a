from django.urls import path

from studyapp.reports import views

urlpatterns = [
    path("exchange/", views.exchange, name="exchange"),
    path("export/<slug:file_format>/", views.export, name="export"),
    path("report.<slug:file_format>", views.report, name="export_report"),
    path("guides/<int:guide_id>/guide.<slug:file_format>", views.guide, name="export_guide"),
]
