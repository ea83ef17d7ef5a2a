"""The ways people spell dates and numbers. What could mean two things is refused, never guessed."""

import re
from datetime import datetime
from typing import Literal

import pandas as pd

DateOrder = Literal["dmy", "mdy"]

_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"
_STAMP = (
    r"(?i)^(?P<date>.*?\d)\.?(?:T|[\s,_]+)(?P<hour>\d{1,2})[:.](?P<minute>\d\d)"
    r"(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d*)?$"
)
_PLAIN_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d")
_ORDERED_DATES = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}
_NOT_A_TIME = "is not a date with a time of day. Write it like 2024-01-31 14:05:00."
_SPREADSHEET_DAY_ZERO = pd.Timestamp("1899-12-30")


class BadCell(Exception):
    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


def _refuse(bad: pd.Series, problem: str) -> None:
    if bad.any():
        raise BadCell(int(bad.idxmax()), problem)


def parse_times(text: pd.Series, order: DateOrder | None, bare_midnight: bool) -> pd.Series:
    """Read a column of non-empty text. Raises `BadCell`."""
    if text.str.fullmatch(_ISO).all():
        times = pd.to_datetime(text, format="ISO8601", errors="coerce")
        if times.notna().all():
            return times
    if text.str.fullmatch(r"[2-7]\d{4}([.,]\d+)?").all():
        days = text.str.replace(",", ".").astype(float)
        if (days % 1 > 0).any():  # Whole numbers are more likely seconds than midnights.
            return _SPREADSHEET_DAY_ZERO + pd.to_timedelta((days * 86400).round(), unit="s")

    text = text.str.normalize("NFKC")
    if bare_midnight:
        text = text.where(text.str.match(_STAMP), text + " 00:00")
    parts = text.str.extract(_STAMP)
    _refuse(parts["date"].isna(), _NOT_A_TIME)
    _refuse(
        parts["zone"].notna(),
        "has a time zone, and EEG clocks have none. Give the hospital's wall-clock time without it.",
    )
    hour, minute = parts["hour"].astype(int), parts["minute"].astype(int)
    second = parts["second"].fillna("0").str.replace(",", ".").astype(float)
    twelve_hour = parts["half"].notna()
    _refuse((hour > 24) | (minute > 59) | (second >= 60) | (twelve_hour & (hour > 12)), _NOT_A_TIME)
    hour = hour.where(~twelve_hour, hour % 12 + 12 * (parts["half"].str.lower() == "p"))
    micros = ((hour * 3600 + minute * 60 + second) * 1e6).round()
    return _parse_dates(parts["date"], order) + pd.to_timedelta(micros, unit="us")


def _parse_dates(text: pd.Series, order: DateOrder | None) -> pd.Series:
    if order is None and text.str.fullmatch(r"\d+\. ?\d+\. ?\d+").all():
        order = "dmy"  # No country puts the month first between dots.
    readings = []
    for name in [order] if order else ["dmy", "mdy"]:
        dates = {spelt: _parse_date(spelt, _PLAIN_DATES + _ORDERED_DATES[name]) for spelt in text.unique()}
        readings.append(pd.to_datetime(text.map(dates)))
    whole = [reading for reading in readings if reading.notna().all()]
    if not whole:
        _refuse(max(readings, key=lambda reading: reading.count()).isna(), _NOT_A_TIME)
    _refuse(
        whole[0] != whole[-1],
        "could have the day or the month first. Give --date-order dmy or mdy, or write it like 2024-01-31.",
    )
    return whole[0]


def _parse_date(text: str, formats: tuple[str, ...]) -> datetime | None:
    words = re.sub(r"[\s,./-]+", " ", text)
    for form in formats:
        try:
            return datetime.strptime(words, form)
        except ValueError:
            continue
    return None


def parse_numbers(text: pd.Series) -> pd.Series:
    """Read a column of non-empty text, with a decimal point or comma. Raises `BadCell`."""
    text = text.str.normalize("NFKC").str.replace("−", "-").str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    readings = []
    for point, group in (".,", ",."):
        grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d*)?")
        bare = text.where(~grouped, text.str.replace(group, ""))
        bare = bare.where(~bare.str.contains(group, regex=False), "?")
        readings.append(pd.to_numeric(bare.str.replace(point, "."), errors="coerce").astype(float))
    whole = [reading for reading in readings if reading.notna().all()]
    if not whole:
        _refuse(max(readings, key=lambda reading: reading.count()).isna(), "is not a number. Correct or empty it.")
    if text.str.contains(",").any():
        _refuse(whole[0] != whole[-1], "could have a decimal or a thousands mark. Write it like 1234.5.")
    return whole[0]
