from django.urls import path

from studyapp.coding import theme_views, views

urlpatterns = [
    path("interviews/<int:interview_id>/coding/", views.coding, name="coding"),
    path("answers/<int:answer_id>/codings/", views.apply_code, name="apply_code"),
    path("codings/<int:coding_id>/remove/", views.remove_coding, name="remove_coding"),
    path("themes/", theme_views.themes, name="themes"),
    path("themes/<int:theme_id>/", theme_views.theme, name="theme"),
    path("codes/<int:code_id>/", theme_views.code, name="code"),
    path("codes/<int:code_id>/theme/", theme_views.group_code, name="group_code"),
]
