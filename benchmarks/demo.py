"""The first minutes with Ictalens: the help, and the demo from an empty data folder."""

import os

from benchmarks.tools import measured, scratch_folder


def main(scratch):
    home = scratch / "home"
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "kernels")  # The cache starts empty, so that compiling counts.
    print(f"--help: {measured(home, '--help').seconds:.2f} s")
    for run in ("first", "second"):
        cost = measured(home, "demo", "--no-serve")
        disk = sum(path.stat().st_size for path in home.rglob("*")) / 1e6
        print(f"demo, {run} run: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB of memory, {disk:.0f} MB of disk")


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
