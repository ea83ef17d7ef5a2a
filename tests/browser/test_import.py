from playwright.sync_api import expect

from tests.browser.conftest import click, legend
from tests.builders import at, noise, write_edf, write_seizures


def test_uploading_a_patient(page, tmp_path):
    x = noise(600)
    x[: 256 * 60] = 0
    write_edf(write_seizures(tmp_path, [at(0.1)]) / "a.edf", {"C3": x})
    click(page, "Import")
    page.get_by_label("Files").set_input_files(list(tmp_path.iterdir()))
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#problem")).to_contain_text("name of a patient")
    page.get_by_label("pseudonym").fill("Uploaded")  # The chosen files are still there.
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Uploaded").click(timeout=90_000)
    assert {"Flat", "Recorded"} <= set(legend(page))
    expect(page.get_by_role("row", name="C3 10.0%")).to_be_visible()
