"""Patient folders that hold tables of features or of a model's output are read, or refused with the reason."""

import numpy as np
import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.outcomes import AlarmKind
from pipeline.recordings.folders import read_patient
from pipeline.recordings.history import read_history, read_seizures
from pipeline.recordings.outputs import read_outputs
from tests.builders import at, feature_frame, output_patient, table_patient, write_seizures


def test_a_feature_table_is_stored_in_time_order_without_its_labels(tmp_path):
    frame = feature_frame()
    typed = frame.rename(columns={"T7__power_delta": "t3__POWER_DELTA", "O1__activity": "O1 Activity"}).assign(
        label=1, note="checked"
    )
    source = read_patient(table_patient(tmp_path / "p", typed.sample(frac=1, random_state=0)))
    patient = source.store(tmp_path / "stored")
    assert patient.columns == tuple(frame.columns[1:])
    assert (patient.timeline.times == frame["time"]).all()
    assert patient.timeline.window_seconds == 10
    assert (patient.features() == frame.iloc[:, 1:].to_numpy(np.float32)).all()
    assert len(source.warnings) == 2


def test_a_repeated_time_is_refused(tmp_path):
    frame = feature_frame()
    with pytest.raises(InputError, match=r"row 4.*appears twice"):
        read_patient(table_patient(tmp_path, pd.concat([frame[:3], frame[2:]], ignore_index=True)))


def test_a_table_may_stop_at_the_horizon_but_not_days_before_a_seizure(tmp_path):
    frame = feature_frame()
    assert read_patient(table_patient(tmp_path, frame[frame["time"] < at(26.8)])).warnings == []
    with pytest.raises(InputError, match="outside every recording"):
        read_patient(table_patient(tmp_path, frame[frame["time"] < at(24)]))


def test_no_seizures_table_is_not_taken_for_no_seizures(tmp_path):
    (table_patient(tmp_path) / "seizures.csv").unlink()
    with pytest.raises(InputError, match="no seizures table"):
        read_patient(tmp_path)
    assert read_patient(write_seizures(tmp_path, [])).timeline.history.seizures == ()


def test_history_tables(tmp_path):
    (tmp_path / "seizures.csv").write_text(f"Onset,End,Type\n{at(9)},,\n{at(2)},{at(2.5)},focal\n")
    (tmp_path / "vigilance.csv").write_text(f"start,end,state\n{at(0)},{at(1)},N2\n{at(1)},{at(2)},Awake\n")
    (tmp_path / "events.csv").write_text(f"start,end,label\n{at(1)},,pill\n")
    history = read_history(tmp_path, read_seizures(tmp_path / "seizures.csv"))
    assert [(s.onset, s.end, s.type) for s in history.seizures] == [(at(2), at(2.5), "focal"), (at(9), None, "")]
    assert [span.label for span in history.vigilance] == ["asleep", "awake"]
    assert history.events[0].end == at(1)
    assert history.events[0].label == "pill"
    (tmp_path / "seizures.csv").write_text(f"onset\n{at(2)}\n2020-03-30\n")
    with pytest.raises(InputError, match=r"row 3.*time of day"):
        read_seizures(tmp_path / "seizures.csv")
    (tmp_path / "seizures.csv").write_text(f"onset,end\n{at(2)},{at(1)}\n")
    with pytest.raises(InputError, match=r"row 2.*before the onset"):
        read_seizures(tmp_path / "seizures.csv")


def test_predictions_become_firing_power_and_alarms(tmp_path):
    (run,) = read_outputs(output_patient(tmp_path, onsets=(-20, 5)), 30).values()
    (alarm,) = run.outcomes.alarms
    # 0.7 of the 360 windows in 30 min is 252, so the 253rd positive one is the first above it.
    assert alarm.time == at(4.2 + 253 * 5 / 3600)
    assert alarm.kind == AlarmKind.TRUE
    assert run.training_onsets == (at(-20),)


def test_units_totals_and_empty_cells_around_an_output(tmp_path):
    rows = [f"{at(4.5 + n / 720)},{power}," for n, power in enumerate(["0.1", "", "0.8"])]
    lines = ["time,firing_power,alarm", "(date),(share),", *rows, "Total,0.9,"]
    (output_patient(tmp_path) / "output.csv").write_text("\n".join(lines))
    (run,) = read_outputs(tmp_path, 30).values()
    assert run.firing_power.tolist() == [0.1, 0.8]
    assert run.alarm.tolist() == [False, True]


def test_each_patient_of_a_cohort_gets_their_own_preictal_period(tmp_path):
    for name in ("007", "Two"):
        output_patient(tmp_path / name)
    with pytest.raises(InputError, match="Give --sop"):
        read_outputs(tmp_path)
    (tmp_path / "patients.csv").write_text("Patient;SOP minutes\n7;25\ntwo;42,5\n")
    assert {name: run.sop_minutes for name, run in read_outputs(tmp_path).items()} == {"007": 25, "Two": 42.5}
    assert read_outputs(tmp_path / "007")["007"].sop_minutes == 25
    assert read_outputs(tmp_path, 60)["007"].sop_minutes == 60


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [("prediction", 0.4, "not 0 or 1"), ("firing_power", 70, "from 0 to 1"), ("score", 1, "no “prediction” or")],
)
def test_output_that_means_something_else_is_refused(tmp_path, column, value, message):
    (output_patient(tmp_path) / "output.csv").write_text(f"time,{column}\n{at(4.5)},0\n{at(4.51)},{value}\n")
    with pytest.raises(InputError, match=message):
        read_outputs(tmp_path, 30)
