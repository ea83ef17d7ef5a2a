from django.urls import path

from studyapp.coding import analysis_views, codebook_views, search_views, views

urlpatterns = [
    path("interviews/<int:interview_id>/coding/", views.coding, name="coding"),
    path("interviews/<int:interview_id>/quick-code/", views.quick_code, name="quick_code"),
    path("steps/<int:step_id>/on-screen/", views.on_screen, name="on_screen"),
    path("sources/<int:source_id>/codings/", views.apply_code, name="apply_code"),
    path("sources/<int:source_id>/correct/", views.correct, name="correct"),
    path("codings/<int:coding_id>/", views.change_coding, name="change_coding"),
    path("undo/", views.undo, name="undo"),
    path("codes/options/", views.code_options, name="code_options"),
    path("codes/", codebook_views.book, name="codebook"),
    path("codes/<int:code_id>/", codebook_views.code, name="code"),
    path("theory/", codebook_views.theory, name="theory"),
    path("theory.svg", codebook_views.theory_figure, name="theory_figure"),
    path("memos/", codebook_views.memos, name="memos"),
    path("memos/new/", codebook_views.add_memo, name="add_memo"),
    path("memos/<int:memo_id>/", codebook_views.memo, name="memo"),
    path("search/", search_views.search, name="search"),
    path("codes/<int:code_id>/similar/", search_views.similar, name="like_code"),
    path("quotations/<int:quotation_id>/", search_views.quotation, name="quotation"),
    path("quotations/<int:quotation_id>/similar/", search_views.similar, name="like_quotation"),
    path("analysis/", analysis_views.matrix, name="analysis"),
    path("saturation/", analysis_views.saturation, name="saturation"),
    path("saturation.svg", analysis_views.saturation, {"figure": True}, name="saturation_figure"),
    path("agreement/", analysis_views.agreement_table, name="agreement"),
    path("disagreements/", analysis_views.disagreements, name="disagreements"),
    path("history/", analysis_views.history, name="history"),
]
