"""The sleep estimate beside a scored night. Give the folder of the test data."""

import sys
from pathlib import Path

from sklearn.metrics import cohen_kappa_score

from pipeline import sleep
from tests.reference.sleep_scores import scored_epochs

if __name__ == "__main__":
    cues, scored, fitted_on = scored_epochs(Path(sys.argv[1]))
    ours, scored = sleep.is_asleep(cues)[~fitted_on], scored[~fitted_on]
    print(
        f"{len(scored)} held-out epochs: agreement {(ours == scored).mean():.3f}, "
        f"kappa {cohen_kappa_score(ours, scored):.3f}, sleep found {ours[scored].mean():.3f}, "
        f"waking found {1 - ours[~scored].mean():.3f}"
    )
