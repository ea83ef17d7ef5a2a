"""The first minutes with Ictalens: the help, and the demo from an empty data folder."""

import os
import tempfile
from pathlib import Path

from benchmarks.tools import measured

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        home = Path(name, "home")
        os.environ["NUMBA_CACHE_DIR"] = str(Path(name, "kernels"))  # So that compiling them counts.
        print(f"--help: {measured(home, '--help')[0]:.2f} s")
        for run in ("first", "second"):
            seconds, megabytes = measured(home, "demo", "--no-serve")
            disk = sum(path.stat().st_size for path in home.rglob("*")) / 1e6
            print(f"demo, {run} run: {seconds:.1f} s, {megabytes:.0f} MB of memory, {disk:.0f} MB of disk")
