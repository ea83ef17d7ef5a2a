"""Each reader on many spoiled files: `python -m benchmarks.fuzz [--seed N]`."""

import sys
import traceback

from benchmarks.tools import fresh_seed, scratch_folder
from tests.fuzzing import fuzz, targets

FILES = 1000


def print_examples(errors_by_seed):
    """Print one error of each type, with the seed that repeats it and our last line that it passed through."""
    examples = {type(error): (seed, error) for seed, error in errors_by_seed.items()}
    for seed, error in examples.values():
        frames = traceback.extract_tb(error.__traceback__)
        our_frames = [frame for frame in frames if "site-packages" not in frame.filename]
        print(f"  seed {seed}: {error!r:.150} at {our_frames[-1].filename}:{our_frames[-1].lineno}")


def main(scratch):
    first_seed = fresh_seed() * FILES
    faults = 0
    for name, target in targets(scratch).items():
        errors_by_seed, refused = fuzz(target, scratch, range(first_seed, first_seed + FILES))
        print(f"{name}: {refused} of {FILES} refused, {len(errors_by_seed)} broke it", flush=True)
        print_examples(errors_by_seed)
        faults += len(errors_by_seed)
    sys.exit(bool(faults))


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
