import json

from playwright.sync_api import expect

from tests.browser.conftest import click, legend
from tests.builders import ictalens
from tests.serving import Server


def test_the_demo_builds_serves_and_is_reused(log_in, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "a").glob("*/*/*")}

    built = json.loads(ictalens(tmp_path / "a", "demo", "--no-serve", "--json").stdout)
    before = files()
    server = Server(tmp_path / "a", "demo").start()
    try:
        assert (files(), server.info["password"]) == (before, built["password"])
        assert "already serving" in ictalens(tmp_path / "a", "serve", "--port", 0).stderr
        page = log_in(server)
        for name, verdict in (("broadband", 1), ("muscle", 1), ("waking", 0), ("nothing", 0)):
            row = page.get_by_role("row", name=f"sim-{name} simulated")
            expect(row).to_be_visible()
            expect(row.get_by_title("Above chance")).to_have_count(verdict)
        click(page, "Studies")
        click(page, built["study"])
        expect(page.get_by_text("invented", exact=True)).to_have_count(3)
        click(page, "Conjectures")
        for claim, verdict in (
            ("muscle artefact", "Supported"),
            ("follows sleep", "Supported"),
            ("chewing too", "Refuted"),
        ):
            expect(page.get_by_role("row", name=claim)).to_contain_text(verdict)
        page.get_by_role("link", name="muscle artefact").click()
        expect(page.get_by_text("not above chance with only delta power, theta power or alpha power")).to_be_visible()
        assert {"Gamma power only", "Asleep", "Awake"} <= set(legend(page))
    finally:
        server.kill()

    elsewhere = Server(tmp_path / "b").start()
    elsewhere.kill()
    assert elsewhere.info["password"] != built["password"]
    assert (tmp_path / "a" / "secret_key").read_text() != (tmp_path / "b" / "secret_key").read_text()
