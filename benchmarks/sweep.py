"""Every feature through the library, the command and the page, at the usual size and ten times it, beside its peer.

`python -m benchmarks.sweep [NAME…] [--seed N]` prints a table of seconds. A command's time includes starting Python,
and a page's lasts until its answer, or its job's result, has arrived. A peer that would take minutes at ten times the
size runs at the usual one only.
"""

from benchmarks import sweep_eeg, sweep_studies
from benchmarks.bench import HEADINGS, Bench
from benchmarks.tools import chosen_parts, fresh_seed, scratch_folder, serving

SCALES = (1, 10)


def main(seed):
    parts = chosen_parts((*sweep_eeg.PARTS, *sweep_studies.PARTS))
    print(HEADINGS)
    for scale in SCALES:
        with scratch_folder() as folder, serving(folder / "pages") as server:
            bench = Bench(folder, server, scale, seed + scale)
            for part in parts:
                part(bench)


if __name__ == "__main__":
    main(fresh_seed())
