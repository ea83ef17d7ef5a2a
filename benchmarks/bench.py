"""The sweep's bench, which times one feature in several ways and prints a row of the table."""

import json
import re
from functools import partial

import numpy as np

from benchmarks.tools import measured, seconds_of
from tests import serving
from tests.builders import ictalens

HEADINGS = "| Feature | Size | Library | Command | Its MB | Page | Peer |\n|---|---|---|---|---|---|---|"


class Bench:
    """The sweep at one size. Commands and the server have a data folder each, so neither reuses the other's work.

    `command`, `page` and `submit` do nothing at once. Each returns a function for `row` to time.
    """

    def __init__(self, folder, server, scale, seed):
        self.folder = folder
        self.server = server
        self.scale = scale
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.home = folder / "commands"
        self.user = serving.Visitor(server)
        measured(self.home, "scores")  # This sets up the database, which no row should pay for.

    def command(self, *arguments):
        return partial(measured, self.home, *arguments)

    def page(self, *paths):
        def work():
            for path in paths:
                self.user.get(path).raise_for_status()

        return work

    def submit(self, path, values, files=None, until=""):
        """Return a function that posts a form, and then waits until its page has the text `until`, if that is given."""

        def work():
            answer = self.user.post(path, values, files)
            assert answer.ok, answer.text
            if until:
                serving.until(lambda: until in self.html(path), f"{path}: {until}")
            return answer

        return work

    def html(self, path):
        """Return a page without the white space around its tags, which depends on how its template is laid out."""
        return re.sub(r"\s*(<[^>]*>)\s*", r"\1", self.user.get(path).text)

    def command_on_server(self, *arguments):
        """Run a command on the server's data folder, untimed, and return its JSON."""
        result = ictalens(self.server.home, *arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def row(self, name, *, library=None, command=None, page=None, peer=None, peer_name="", peer_is_slow=False):
        """Time the ways of using one feature, each of which is a function or None, and print their row.

        Args:
            name: The feature.
            library: A call of our library.
            command: A command, which returns its `Cost`.
            page: A visit to a page, or the submission of a form.
            peer: Another library's way of doing the same. It is compared with `library`, or else with `page`.
            peer_name: That library's name.
            peer_is_slow: Whether to time the peer at the usual size only.
        """
        library_seconds = seconds_of(library) if library else None
        command_seconds, megabytes = command() if command else (None, None)
        page_seconds = seconds_of(page) if page else None
        comparison = ""
        if peer and (self.scale == 1 or not peer_is_slow):
            peer_seconds = seconds_of(peer)
            ratio = peer_seconds / (library_seconds or page_seconds)
            comparison = f"{peer_name}: {peer_seconds:.3g} ({ratio:.3g}×)"
        figures = [_rounded(value) for value in (library_seconds, command_seconds, megabytes, page_seconds)]
        cells = [name, f"{self.scale}×", *figures, comparison]
        print(f"| {' | '.join(cells)} |", flush=True)


def _rounded(value):
    if not value:
        return ""
    return f"{value:.2g}" if value < 10 else f"{value:.0f}"
