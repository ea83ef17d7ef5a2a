"""Tables are read however people save them, and what is ambiguous or damaged is refused with its place."""

import gzip

import numpy as np
import pandas as pd
import pytest

from pipeline.clock import iso
from pipeline.errors import InputError
from pipeline.tables import find_table, read_table

CLEAN = "time,value\n2024-01-31 14:05:00,1.5\n2024-02-01 00:00:00,-0.25\n"
TIMES = ["2024-01-31T14:05:00", "2024-02-01T00:00:00"]
VALUES = [1.5, -0.25]


def read(path, **options):
    table = read_table(path, ["time", "value"], **options)
    return [iso(time) for time in table.times("time")], table.numbers("value").tolist()


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("time,value", " Time ,VALUE"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n") + ",\n   \n",
        CLEAN.replace("-0.25", "−2.5E-1"),
        'Ward 3, "export\n\n' + CLEAN,
        f"```csv\n{CLEAN}```\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        'note,value,time\n"a, b\nc",1.5,2024-01-31T14:05\n,-0.25,2024-02-01T00:00\n',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content, text):
    assert read(saved(tmp_path, content), text=text) == (TIMES, VALUES)


@pytest.mark.parametrize(
    "spellings",
    [
        ("31/01/2024 14:05", "01/02/2024 00:00"),
        ("1/31/2024 2:05:00 PM", "2/1/2024 12:00:00 AM"),
        ("31.01.2024 14.05.00", "01.02.2024 00.00.00"),
        ("2024/01/31 14:05:00", "2024/01/31 24:00:00"),
        ("31 Jan 2024 14:05", '"February 1, 2024 0:00"'),
        ("31-JAN-24 14:05", "2024-02-01 00:00:00.000"),
        ("31/01/2024 14:05", "01/02/2024"),
        ("45322.5868055556", "45323"),
    ],
)
def test_date_spellings(tmp_path, spellings):
    assert read(saved(tmp_path, "time,value\n{},1.5\n{},-0.25\n".format(*spellings))) == (TIMES, VALUES)


def test_a_date_that_could_mean_two_things_needs_its_order(tmp_path):
    path = saved(tmp_path, "time,value\n01/02/2024 10:00,1\n")
    with pytest.raises(InputError, match=r"row 2.*day or the month first"):
        read(path)
    assert read(path, date_order="dmy")[0] == ["2024-02-01T10:00:00"]
    assert read(path, date_order="mdy")[0] == ["2024-01-02T10:00:00"]


def test_every_format_gives_the_same_table(tmp_path):
    frame = pd.DataFrame({"time": pd.to_datetime(TIMES), "value": VALUES})
    frame.astype({"time": "datetime64[s]"}).to_parquet(tmp_path / "t.parquet")
    frame.set_index("time").to_parquet(tmp_path / "indexed.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Read me": ["The data is on the next sheet."]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
    saved(tmp_path, gzip.compress(CLEAN.encode()), "t.csv.gz")
    assert [read(path) for path in tmp_path.iterdir()] == [(TIMES, VALUES)] * 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("when,value\n", "no “time” column"),
        ("time,value,Value\n", "two columns called"),
        (CLEAN + "soon,1\n", "row 4, column “time”: “soon” is not a date"),
        (CLEAN + "2024-02-30 10:00:00,1\n", "row 4.*not a date"),
        ("time,value\n2024-02-03,1\n2024-02-04,1\n", "row 2.*no time of day"),
        (CLEAN + ",1\n", "row 4.*the empty cell needs a date"),
        (CLEAN + "2024-02-03T10:00:00Z,1\n", "row 4.*time zone"),
        ("time,value\n36000,1\n", "row 2.*not a date"),
        (CLEAN + "2024-02-03 10:00,about 3\n", "row 4, column “value”: “about 3” is not a number"),
        ("time;value\n2024-02-03 10:00;1,234\n", "decimal or a thousands mark"),
        (CLEAN + "2024-02-03 10:00,1,5\n", "row 4: more cells than the header"),
        (CLEAN + "2024-02-03 10:0", "stops in the middle of its last row"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_tables_are_refused_with_the_place(tmp_path, content, message):
    with pytest.raises(InputError, match=f"t.csv.*{message}"):
        read(saved(tmp_path, content))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet"])
def test_truncated_files_are_refused(tmp_path, name):
    frame = pd.DataFrame({"time": TIMES, "value": VALUES})
    path = tmp_path / name
    writers = {".gz": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    writers[path.suffix](path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short or damaged"):
        read(path)


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.tables.limits.MAX_TEXT_BYTES", 1000)
    with pytest.raises(InputError, match="holds more than"):
        read(saved(tmp_path, gzip.compress(CLEAN.encode() * 100), "t.csv.gz"))


def test_words_for_missing_are_missing(tmp_path):
    rows = "".join(f"2024-02-03 10:0{n},{word}\n" for n, word in enumerate(["", "NaN", "n/a", "#N/A"]))
    assert np.isnan(read(saved(tmp_path, CLEAN + rows))[1]).tolist() == [False] * 2 + [True] * 4


def test_a_table_is_found_in_any_letter_case_but_only_once(tmp_path):
    assert find_table(tmp_path, "seizures") is None
    path = saved(tmp_path, "", "Seizures.CSV")
    assert find_table(tmp_path, "seizures") == path
    saved(tmp_path, "", "seizures.xlsx")
    with pytest.raises(InputError, match="has both"):
        find_table(tmp_path, "seizures")
