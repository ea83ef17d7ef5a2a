import edfio
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import click, legend
from tests.builders import ictalens
from tests.serving import Server


@pytest.fixture(scope="module")
def server(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moments")
    small = "--channels", "F7,T7,O1", "--planted", "T7", "--seizures", 4, "--hours-apart", 5, "--rate", 64
    for arguments in (
        ("simulate", folder / "sim", *small),
        ("import_patient", folder / "sim"),
        ("train", "sim", "--sop", 40, "--k", 5),
        ("train", "sim", "--sop", 40, "--model", "cnn", "--epochs", 2),
    ):
        result = ictalens(folder / "home", *arguments)
        assert result.returncode == 0, result.stderr
    running = Server(folder / "home").start()
    yield running
    running.kill()


def test_layers_and_a_moment_of_ones_own(page, server):
    page.goto(f"{server.address}runs/1/")
    legend(page)
    page.get_by_label("Lay a feature over it").select_option(label="alpha power at O1")
    page.get_by_label("Run 2, cnn").check()
    expect(page.locator(".legendtext", has_text="Run 2, cnn")).to_be_visible()
    expect(page.locator(".y2title")).to_have_text("alpha power at O1 (µV²)")
    click(page, "Mark a moment")
    box = page.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 80, steps=5)
    page.mouse.up()
    expect(page.get_by_role("heading", name="Your moment")).to_be_visible()
    assert "This moment" in legend(page)
    page.get_by_label("Label").fill("Odd <b>bump")
    page.get_by_label("Note").fill("Ask about this.")
    click(page, "Save this moment")
    expect(page.get_by_text("To reverse at least half")).to_be_visible()
    expect(page.get_by_text("would not have been called")).to_be_visible(timeout=90_000)
    with page.expect_download() as download:
        click(page, "Save as EDF")
    assert edfio.read_edf(download.value.path()).labels == ("F7", "T7", "O1")
    page.goto(f"{server.address}runs/1/")
    expect(page.get_by_role("link", name="Odd <b>bump")).to_be_visible()


def test_from_a_networks_alarm_to_the_painted_eeg_by_keyboard(page, server):
    page.goto(f"{server.address}runs/2/")
    assert "Each of the 3 members" in legend(page)
    page.get_by_role("row", name="True alarm").get_by_role("link").click()
    click(page, "Open the EEG")
    page.locator("canvas[data-painted]").wait_for(timeout=90_000)
    start = page.locator("canvas").get_attribute("data-start")
    page.keyboard.press("ArrowRight")
    expect(page.locator("canvas")).not_to_have_attribute("data-start", start)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("canvas")).to_have_attribute("data-start", start)
    page.keyboard.press("ArrowUp")
    page.keyboard.press("m")
    expect(page.get_by_label("Sensitivity")).to_have_value("7")
    expect(page.locator("#viewer-status")).to_have_text("Longitudinal bipolar.")
