from playwright.sync_api import expect

from tests.browser.conftest import click, drag_over, go_to, legend, start_interview


def test_the_whole_loop(page):
    start_interview(page, "The loop")
    page.get_by_label("What is your experience").press_sequentially("Ten years on the ward.")
    go_to(page, "Time plot")  # At once: the page has to save before it moves on.
    assert "False alarm" in legend(page)
    page.get_by_label("What do you notice").fill("Hm 😀 that rise looks like muscle to me.")
    go_to(page, "Before we start")
    expect(page.get_by_label("What is your experience")).to_have_value("Ten years on the ward.")
    go_to(page, "Looking back")
    click(page, "Finish")
    click(page, "Code")
    drag_over(page, page.locator(".words", has_text="that rise"), "looks like muscle")
    expect(page.get_by_placeholder("Find or create a code")).to_be_visible()
    page.keyboard.type("artefact\n")
    expect(page.locator(".chips")).to_contain_text(["artefact"])

    click(page, "Codebook")
    page.get_by_label("Name").fill("Doubt")
    click(page, "Create")
    page.get_by_role("link", name="Doubt").wait_for()
    page.get_by_label("Choose artefact").check()
    page.get_by_label("Move the ticked").select_option(label="Doubt")
    click(page, "Move")
    expect(page.get_by_role("row", name="Doubt theme 1 1")).to_be_visible()
    click(page, "Doubt")
    expect(page.locator("blockquote")).to_have_text("looks like muscle")
    click(page, "Open")
    page.locator(".chart[data-ready]").wait_for()

    click(page, "Raise a conjecture")
    page.get_by_label("Claim").fill("The alarms come from muscle.")
    click(page, "Raise conjecture")
    click(page, "Start several in the admin")
    page.locator(".action-select").first.check()
    page.get_by_label("Action:").select_option("test")
    click(page, "Go")
    expect(page.get_by_label("Without")).to_be_hidden()
    click(page, "Start the test")
    click(page, "Follow the test")
    expect(page.get_by_text("The model is above chance with only gamma power.")).to_be_visible(timeout=90_000)
    assert {"This model", "Delta power only", "Gamma power only", "Slow bands only"} <= set(legend(page))
    expect(page.get_by_role("heading", name="Inconclusive (exploratory)")).to_be_visible()  # Two seizures.


def test_the_run_page_zooms_and_explains_a_clicked_moment_in_wall_clock_time(page):
    click(page, "2 of 2")
    assert {"Firing Power", "Threshold", "True alarm", "Preictal period", "Not recorded"} <= set(legend(page))
    expect(page.locator("#counterfactual")).to_contain_text("gamma (30–47 Hz) power at T7", ignore_case=True)
    for image in page.locator("figure img").all():
        image.scroll_into_view_if_needed()
        expect(image).to_have_js_property("complete", True, timeout=30_000)
        assert image.evaluate("image => image.naturalWidth") > 0

    with page.expect_response("**/time-plot.json?*start=2020-03-29T*"):
        click(page, "Test seizure 1")
    expect(page.locator(".xtick", has_text="17:00")).to_be_visible()  # The onset, whatever the browser's zone.
    x, y = page.locator(".plot").evaluate(
        """plot => {
            const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
            const line = plot.data.find(trace => trace.name === "Firing Power");
            const i = line.x.findIndex(time => time >= "2020-03-29T15:30");
            return [box.left + xaxis._offset + xaxis.d2p(line.x[i]), box.top + yaxis._offset + yaxis.d2p(line.y[i])];
        }"""
    )
    page.mouse.move(x, y)
    expect(page.locator(".hovertext")).to_contain_text("Firing Power")
    page.mouse.click(x, y)
    expect(page.locator("#counterfactual")).to_contain_text("At 2020-03-29 15:")
