from playwright.sync_api import expect

from tests.browser.conftest import click, go_to
from tests.builders import segment_table


def test_a_segments_explanations_in_an_interview_and_a_conjecture_on_them(page, tmp_path):
    click(page, "Segments")
    page.get_by_label("A labelled table").set_input_files(segment_table(tmp_path / "ward.csv"))
    click(page, "Add segments")
    click(page, "ward")
    page.get_by_label("Model", exact=True).select_option("xgboost")
    click(page, "Classify")
    page.get_by_role("link", name="XGBoost").click(timeout=90_000)
    expect(page.get_by_text("Each patient lies wholly in one fold.")).to_be_visible()

    click(page, "Use in an interview")
    page.get_by_label("Study", exact=True).select_option(label="A new study")
    page.get_by_label("Name of the new study").fill("Segments study")
    click(page, "Draft the guide")
    page.get_by_label("Pseudonym").fill("P1")
    click(page, "Start interview")
    click(page, "Create a link")
    screen = page.context.browser.new_page()
    screen.goto(page.get_by_label("Its link").input_value())
    click(page, "Open the console")
    page.get_by_role("heading", name="Before we start").wait_for()
    for title in ("LIME of segment", "SHAP of segment"):
        go_to(page, title)
        figure = screen.get_by_alt_text(title)
        expect(figure).to_be_visible(timeout=30_000)
        drawn = screen.request.get(figure.evaluate("image => image.src")).text()
        assert "sample entropy" in drawn and "is “seizure”" in drawn
    screen.close()

    page.keyboard.press("Alt+r")
    page.get_by_label("Claim").fill("Entropy is all that it needs.")
    page.keyboard.press("Enter")
    page.goto(page.get_by_role("link", name="Conjecture 1").evaluate("link => link.href"))
    page.get_by_label("Only", exact=True).fill("entropy")
    click(page, "Start the test")
    expect(page.get_by_role("heading", name="Supported (exploratory)")).to_be_visible(timeout=90_000)
    expect(page.get_by_role("row", name="XGBoost entropy only")).to_be_visible()
    click(page, "Show it next to P1")
    expect(page.get_by_role("status")).to_contain_text("next step for P1")
