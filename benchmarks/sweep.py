"""Every feature through the library, the command and the page, at the usual size and ten times it, beside its peer.

`python -m benchmarks.sweep [NAME…] [--seed N]` prints a table of seconds. A command's time includes starting Python,
and a page's lasts until its answer, or its job's result, has arrived. A peer that would take minutes at ten times the
size runs at the usual one only.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import sweep_eeg, sweep_studies
from benchmarks.tools import fresh_seed, measured, timed
from tests.builders import ictalens
from tests.serving import Server, Visitor


class Bench:
    """One size, with a data folder for commands and another for the server, so that neither reuses the other's work."""

    def __init__(self, folder, scale, seed):
        self.folder, self.scale, self.seed, self.rng = folder, scale, seed, np.random.default_rng(seed)
        self.home, self.server = folder / "commands", Server(folder / "pages").start()
        self.user = Visitor(self.server)
        measured(self.home, "scores")

    def command(self, *arguments):
        return lambda: measured(self.home, *arguments)

    def ask(self, *arguments, served=False):
        """A command's answer, untimed."""
        result = ictalens(self.server.home if served else self.home, *arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def page(self, *paths):
        return lambda: [self.user.get(path).raise_for_status() for path in paths]

    def submit(self, path, values, files=None, until=""):
        def work():
            assert (answer := self.user.post(path, values, files)).status_code < 400, answer.text
            if until:
                self.user.wait_for(path, until)

        return work

    def row(self, name, library=None, command=None, page=None, peer=None, peer_name="", at_any_size=True):
        ours = timed(library)[0] if library else None
        seconds, megabytes = command() if command else (None, None)
        shown = timed(page)[0] if page else None
        theirs = timed(peer)[0] if peer and (at_any_size or self.scale == 1) else None
        cells = [
            f"{value:.2g}" if value and value < 10 else f"{value:.0f}" if value else ""
            for value in (ours, seconds, megabytes, shown)
        ]
        against = f"{peer_name}: {theirs:.3g} ({theirs / (ours or shown):.3g}×)" if theirs else ""
        print(f"| {name} | {self.scale}× | {' | '.join(cells)} | {against} |", flush=True)


if __name__ == "__main__":
    seed, parts = fresh_seed(), (*sweep_eeg.PARTS, *sweep_studies.PARTS)
    print("| Feature | Size | Library | Command | Its MB | Page | Peer |\n|---|---|---|---|---|---|---|")
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            bench = Bench(Path(name), scale, seed + scale)
            try:
                for part in [part for part in parts if part.__name__ in sys.argv] or parts:
                    part(bench)
            finally:
                bench.server.kill()
