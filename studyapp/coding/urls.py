"""These are the addresses of the coding pages, under a study's own."""

from django.urls import path

from studyapp.coding.views import coders, codes, counts, history, interview, memos, search, theory

urlpatterns = [
    path("interviews/<int:interview_id>/coding/", interview.coding, name="coding"),
    path("interviews/<int:interview_id>/quick-code/", interview.quick_code, name="quick_code"),
    path("steps/<int:step_id>/on-screen/", interview.on_screen, name="on_screen"),
    path("sources/<int:source_id>/codings/", interview.apply_code, name="apply_code"),
    path("sources/<int:source_id>/correct/", interview.correct, name="correct"),
    path("codings/<int:coding_id>/", interview.change_coding, name="change_coding"),
    path("undo/", history.undo, name="undo"),
    path("codes/options/", interview.code_options, name="code_options"),
    path("codes/", codes.codebook_page, name="codebook"),
    path("codes/<int:code_id>/", codes.code_page, name="code"),
    path("theory/", theory.theory, name="theory"),
    path("theory.svg", theory.theory_figure, name="theory_figure"),
    path("memos/", memos.memo_list, name="memos"),
    path("memos/new/", memos.add_memo, name="add_memo"),
    path("memos/<int:memo_id>/", memos.edit_memo, name="memo"),
    path("search/", search.search, name="search"),
    path("codes/<int:code_id>/similar/", search.like_code, name="like_code"),
    path("quotations/<int:quotation_id>/", search.quotation_page, name="quotation"),
    path("quotations/<int:quotation_id>/similar/", search.like_quotation, name="like_quotation"),
    path("analysis/", counts.matrix, name="analysis"),
    path("saturation/", counts.saturation, name="saturation"),
    path("saturation.svg", counts.saturation_figure, name="saturation_figure"),
    path("agreement/", coders.agreement_table, name="agreement"),
    path("disagreements/", coders.disagreements, name="disagreements"),
    path("history/", history.history, name="history"),
]
