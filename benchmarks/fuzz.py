"""Each reader on many spoiled files: `python -m benchmarks.fuzz [--seed N]`."""

import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks.tools import fresh_seed
from tests.fuzzing import fuzz, targets

FILES = 1000

if __name__ == "__main__":
    first, faults = fresh_seed() * FILES, 0
    with tempfile.TemporaryDirectory() as folder:
        for name, target in targets(Path(folder)).items():
            broken, refused = fuzz(target, Path(folder), range(first, first + FILES))
            print(f"{name}: {refused} of {FILES} refused, {len(broken)} broke it", flush=True)
            for seed, error in {type(error): (seed, error) for seed, error in broken.items()}.values():
                ours = [
                    frame
                    for frame in traceback.extract_tb(error.__traceback__)
                    if "site-packages" not in frame.filename
                ]
                print(f"  seed {seed}: {error!r:.150} at {ours[-1].filename}:{ours[-1].lineno}")
            faults += len(broken)
    sys.exit(bool(faults))
