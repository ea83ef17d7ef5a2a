"""The sleep estimate beside a scored night. Give the folder of the test data."""

import sys
from pathlib import Path

from sklearn.metrics import cohen_kappa_score

from pipeline import sleep
from tests.reference.sleep_scores import scored_epochs


def main(data):
    cues, scored_asleep, fitted_on = scored_epochs(data)
    held_out = ~fitted_on
    estimated = sleep.is_asleep(cues)[held_out]
    scored = scored_asleep[held_out]
    print(
        f"{len(scored)} held-out epochs: agreement {(estimated == scored).mean():.3f}, "
        f"kappa {cohen_kappa_score(estimated, scored):.3f}, sleep found {estimated[scored].mean():.3f}, "
        f"waking found {1 - estimated[~scored].mean():.3f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
