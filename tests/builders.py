"""Small inputs with known contents."""

import atexit
import os
import subprocess
import sys
import uuid
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import edfio
import numpy as np
import pandas as pd

from pipeline.clock import minutes, seconds, to_time
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.eeg import open_eeg
from pipeline.recordings.layouts.placement import header_start
from pipeline.run import Run
from pipeline.settings import FeatureSettings, Settings
from pipeline.timeline import History, Seizure, Timeline

ROOT = Path(__file__).parent.parent
START = to_time("2020-03-28T20:00:00")  # Europe changes its clocks this night.
ONSET_HOURS = (5, 10, 15, 21, 27)
TABLE_FEATURES = ("power_delta", "power_theta", "power_alpha", "power_beta", "power_gamma1", "total_power", "activity")


def at(hours):
    return START + minutes(hours * 60)


def timeline(hours, onsets=(), window=5, gaps=(), start=0):
    """Windows from `start` to `hours`, less `gaps`. An onset is an hour, or a pair of onset and end."""
    ends = np.arange(round(start * 3600) + window, round(hours * 3600) + 1, window)
    for first, last in gaps:
        ends = ends[(ends <= first * 3600) | (ends > last * 3600)]
    seizures = [Seizure(*map(at, onset)) if isinstance(onset, tuple) else Seizure(at(onset)) for onset in onsets]
    return Timeline(START + ends * seconds(1), window, History(tuple(seizures)))


def run_with_alarms(line, alarm_hours, sop=30):
    alarm = np.isin(line.times, [at(hour) for hour in alarm_hours])
    assert alarm.sum() == len(alarm_hours)
    return Run(line, Settings(), sop, alarm.astype(float), alarm)


def write_seizures(folder, onsets):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "seizures.csv").write_text("".join(f"{row}\n" for row in ["onset", *onsets]))
    return folder


def feature_frame(seed=0, onsets=ONSET_HOURS, window=10, effect=2.5):
    rng = np.random.default_rng(seed)
    times = timeline(onsets[-1] + 1, window=window, gaps=[(17, 17.5)]).times
    frame = pd.DataFrame({f"{c}__{f}": rng.normal(10, 1, len(times)) for c in ("T7", "O1") for f in TABLE_FEATURES})
    for hour in (*onsets, 24):  # The last one is no seizure, so it makes a false alarm.
        frame.loc[(times > at(hour - 1)) & (times <= at(hour)), "T7__power_gamma1"] += effect
    frame.insert(0, "time", times)
    return frame


def table_patient(folder, frame=None, onsets=ONSET_HOURS):
    write_seizures(folder, map(at, onsets))
    (feature_frame(onsets=onsets) if frame is None else frame).to_parquet(folder / "features.parquet")
    return folder


def output_patient(folder, positive_hours=((4.2, 5),), onsets=(5,)):
    write_seizures(folder, map(at, onsets))
    times = timeline(6).times
    positive = sum(((times > at(a)) & (times <= at(b))).astype(int) for a, b in positive_hours)
    pd.DataFrame({"time": times, "prediction": positive}).to_csv(folder / "output.csv", index=False)
    return folder


def noise(length, seed=0, rate=256):
    """EEG-like µV: brown and white noise with a 10 Hz rhythm."""
    rng = np.random.default_rng(seed)
    count = round(length * rate)
    brown = np.convolve(rng.normal(0, 3, count), 0.97 ** np.arange(200))[:count]
    return brown + rng.normal(0, 2, count) + 8 * np.sin(2 * np.pi * 10 * np.arange(count) / rate)


def write_edf(path, channels, start=START, rate=256, unit="uV", limit=1000, **options):
    """`rate` and `unit` may be dictionaries by label."""
    signal, file = (edfio.BdfSignal, edfio.Bdf) if path.suffix == ".bdf" else (edfio.EdfSignal, edfio.Edf)
    signals = [
        signal(
            np.asarray(data, dtype=float),
            rate[label] if isinstance(rate, dict) else rate,
            label=label,
            physical_dimension=unit[label] if isinstance(unit, dict) else unit,
            physical_range=(-limit, limit),
        )
        for label, data in channels.items()
    ]
    start = datetime.fromisoformat(str(start))
    path.parent.mkdir(parents=True, exist_ok=True)
    options.setdefault("recording", edfio.Recording(startdate=start.date()))
    file(signals, starttime=start.time(), **options).write(path)
    return path


def patch(path, offset, content):
    data = bytearray(path.read_bytes())
    data[offset : offset + len(content)] = content
    path.write_bytes(data)
    return path


def own_database(home):
    """Where the tests are given a PostgreSQL server, each home folder gets a new database on it."""
    if not (given := os.environ.get("DATABASE_URL")):
        return {}
    return {"DATABASE_URL": _new_database(given, str(home))}


@cache
def _new_database(given, home):
    import psycopg

    name = f"test_{uuid.uuid4().hex}"

    def run(statement):
        with psycopg.connect(given, autocommit=True) as connection:
            connection.execute(statement)

    run(f"CREATE DATABASE {name}")
    atexit.register(run, f"DROP DATABASE {name} WITH (FORCE)")
    return urlsplit(given)._replace(path=name).geturl()


def command_line(home, *arguments):
    """The arguments that start the real command with its own home folder."""
    environment = os.environ | own_database(home) | {"ICTALENS_HOME": str(home)}
    return {"args": [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)], "env": environment, "text": True}


def ictalens(home, *arguments):
    return subprocess.run(**command_line(home, *arguments), capture_output=True, timeout=600)


def eeg_of(paths, settings=None, **options):
    """The files at the times in their headers."""
    return open_eeg(
        {file: header_start(file) for file in map(EdfFile, paths)}, settings or FeatureSettings(), **options
    )


def blank_edf(path, length, start=START, **options):
    """A small file for tests of time alone."""
    return write_edf(path, {"C3": np.zeros(32 * length)}, start, rate=32, **options)


def onsets_of(source):
    return [seizure.onset for seizure in source.timeline.history.seizures]


QUICK = Settings(sop_grid=(40,), k_grid=(7,), c_grid=(0.25,), epochs=4)
FEATURE_MODELS = ("logistic", "svm", "xgboost", "own")


def predictor(model):
    if model != "own":
        return model
    from sklearn.ensemble import RandomForestClassifier

    from pipeline.predictors.estimator import from_estimator

    return from_estimator(RandomForestClassifier(8, max_depth=4))


def segment_table(path, patients=10, each=30, seed=0):
    """Sample entropy tells seizures apart. `signature` gives the patient away, and with them the label `odd`."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), each)
    seizure = rng.random(len(patient)) < 0.4
    frame = pd.DataFrame({name: rng.normal(size=len(patient)) for name in ("power_delta", "line_length", "higuchi")})
    frame["sample_entropy"] = rng.normal(size=len(patient)) - 5 * seizure
    frame["signature"] = patient + rng.normal(0, 0.01, len(patient))
    frame["patient"], frame["label"] = [f"P{n}" for n in patient], np.where(seizure, "seizure", "normal")
    frame["odd_label"] = patient % 2
    frame.round(4).to_csv(path, index=False)
    return path


def rhythms(count=120, channels=1, samples=96, seed=0):
    """Segments of noise at 64 Hz. Seizures have a 6 Hz rhythm in the last channel."""
    from pipeline.segments.data import Segments

    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    signals = rng.normal(0, 10, (count, channels, samples))
    signals[:, -1] += 30 * labels[:, None] * np.sin(2 * np.pi * (6 * np.arange(samples) / 64 + rng.random((count, 1))))
    known = {"layout": "test", "classes": ["normal", "seizure"], "labels": labels, "seizure": [1]}
    names = [""] if channels == 1 else [f"C{n}" for n in range(channels)]
    return Segments.of_signals(
        signals.astype(np.float32), names, 64, groups=np.arange(count) // 6, unit="recording", **known
    )
