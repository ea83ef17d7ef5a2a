"""The scored Sleep-EDF recording that the sleep estimate was fitted and is judged on."""

import numpy as np
import pandas as pd

from pipeline import sleep


def scored_epochs(real_data):
    """Each epoch's cues, whether it was scored as sleep, and whether it comes before the middle of the sleep."""
    table = pd.read_csv(real_data / "sleep" / "sleep_edf_band_powers.csv")
    power = table[[f"{band}_power" for band in sleep.BANDS]].to_numpy()[:, None]
    asleep = (table["sleep_stage"] != "Wake").to_numpy()
    fitted_on = np.arange(len(table)) < np.median(np.flatnonzero(asleep))
    return sleep.epoch_cues(table["epoch_id"].to_numpy(), power), asleep, fitted_on
