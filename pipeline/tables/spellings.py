"""Dates and numbers are read here in the many ways that people spell them.

A spelling that could mean two things is refused, never guessed. The parsers take a column as a pandas Series of
non-empty text whose index holds the row numbers, and return a Series with the same index.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import pandas as pd

DateOrder = Literal["dmy", "mdy"]

_ISO_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"
_DATE_AND_TIME = (
    r"(?i)^(?P<date>.*?\d)\.?(?:T|[\s,_]+)"
    r"(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<am_pm>[ap])\.?m\.?)?"
    r"\s*(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d*)?$"
)
_DOTTED_DATE = r"\d+\. ?\d+\. ?\d+"
# These formats apply once a date's punctuation has been turned into spaces.
_UNAMBIGUOUS_FORMATS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %b %d")
_FORMATS_BY_ORDER = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}
# Spreadsheets store a time as days since their day zero. The pattern covers the years 1954 to 2119.
_SPREADSHEET_DAYS = r"[2-7]\d{4}([.,]\d+)?"
_SPREADSHEET_DAY_ZERO = pd.Timestamp("1899-12-30")
_SECONDS_PER_DAY = 86400
_NOT_A_TIME = "is not a date with a time of day. Write it like 2024-01-31 14:05:00."


class BadCell(Exception):
    """The cell in `row` cannot be read. `problem` continues a sentence that begins with the cell's text."""

    def __init__(self, row: int, problem: str) -> None:
        self.row = row
        self.problem = problem


def parse_times(text: pd.Series, order: DateOrder | None, bare_midnight: bool) -> pd.Series:
    """Read a column of dates with their times of day.

    Args:
        text: The cells, none of them empty.
        order: Whether the day or the month comes first. If None, the column itself must settle that.
        bare_midnight: Whether a date without a time of day means midnight.

    Raises:
        BadCell: For the first cell that is no time, has a time zone or could mean two dates.
    """
    if text.str.fullmatch(_ISO_TIME).all():
        times = pd.to_datetime(text, format="ISO8601", errors="coerce")
        if times.notna().all():
            return times
    if text.str.fullmatch(_SPREADSHEET_DAYS).all():
        days = text.str.replace(",", ".").astype(float)
        if (days % 1 > 0).any():  # Whole numbers are more likely seconds than midnights.
            return _SPREADSHEET_DAY_ZERO + pd.to_timedelta((days * _SECONDS_PER_DAY).round(), unit="s")

    text = text.str.normalize("NFKC")
    if bare_midnight:
        text = text.where(text.str.match(_DATE_AND_TIME), text + " 00:00")
    fields = text.str.extract(_DATE_AND_TIME)
    _refuse(fields["date"].isna(), _NOT_A_TIME)
    _refuse(
        fields["zone"].notna(),
        "has a time zone, and EEG clocks have none. Give the hospital's wall-clock time without it.",
    )
    since_midnight = _time_since_midnight(fields)
    return _parse_dates(fields["date"], order) + since_midnight


def _time_since_midnight(fields: pd.DataFrame) -> pd.Series:
    """Turn the text columns `hour`, `minute`, `second` and `am_pm` into durations. 24:00 is the day's end."""
    hour = fields["hour"].astype(int)
    minute = fields["minute"].astype(int)
    second = fields["second"].fillna("0").str.replace(",", ".").astype(float)
    twelve_hour_clock = fields["am_pm"].notna()
    _refuse((hour > 24) | (minute > 59) | (second >= 60) | (twelve_hour_clock & (hour > 12)), _NOT_A_TIME)

    afternoon = fields["am_pm"].str.lower() == "p"
    hour = hour.mask(twelve_hour_clock, hour % 12)
    hour = hour.mask(afternoon, hour + 12)
    microseconds = ((hour * 3600 + minute * 60 + second) * 1e6).round()
    return pd.to_timedelta(microseconds, unit="us")


def _parse_dates(text: pd.Series, order: DateOrder | None) -> pd.Series:
    """Read dates in the given order. Without one, try both, and refuse if both fit and they disagree."""
    if order is None and text.str.fullmatch(_DOTTED_DATE).all():
        order = "dmy"  # No country puts the month first between dots.
    orders = [order] if order else ["dmy", "mdy"]
    readings = []
    for candidate in orders:
        formats = _UNAMBIGUOUS_FORMATS + _FORMATS_BY_ORDER[candidate]
        dates = {spelling: _parse_date(spelling, formats) for spelling in text.unique()}
        readings.append(pd.to_datetime(text.map(dates)))
    complete = _complete_readings(readings, _NOT_A_TIME)
    _refuse(
        complete[0] != complete[-1],
        "could have the day or the month first. Give --date-order dmy or mdy, or write it like 2024-01-31.",
    )
    return complete[0]


def _parse_date(text: str, formats: tuple[str, ...]) -> datetime | None:
    """Return the date by the first of `formats` that fits, or None."""
    words = re.sub(r"[\s,./-]+", " ", text)
    for date_format in formats:
        try:
            return datetime.strptime(words, date_format)
        except ValueError:
            continue
    return None


def parse_numbers(text: pd.Series) -> pd.Series:
    """Read a column of numbers that all have a decimal point, or all a decimal comma.

    Raises:
        BadCell: For the first cell that is no number, or that could mean two, such as `1,234`.
    """
    text = text.str.normalize("NFKC").str.replace("−", "-")
    text = text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)  # 1 234 and 1'234 can only be thousands.
    readings = [
        _read_numbers(text, decimal_mark=".", thousands_mark=","),
        _read_numbers(text, decimal_mark=",", thousands_mark="."),
    ]
    complete = _complete_readings(readings, "is not a number. Correct or empty it.")
    if text.str.contains(",").any():  # In a column without any comma, a point is a decimal point.
        _refuse(complete[0] != complete[-1], "could have a decimal or a thousands mark. Write it like 1234.5.")
    return complete[0]


def _read_numbers(text: pd.Series, decimal_mark: str, thousands_mark: str) -> pd.Series:
    """Read numbers by one convention. A cell that does not follow it becomes NaN."""
    well_grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{thousands_mark}\d{{3}})+(\{decimal_mark}\d*)?")
    ungrouped = text.mask(well_grouped, text.str.replace(thousands_mark, ""))
    stray_mark = ungrouped.str.contains(thousands_mark, regex=False)
    with_point = ungrouped.mask(stray_mark, "?").str.replace(decimal_mark, ".")
    return pd.to_numeric(with_point, errors="coerce").astype(float)


def _complete_readings(readings: Sequence[pd.Series], problem: str) -> list[pd.Series]:
    """Of several readings of one column, return those that understood every cell.

    If none did, the reading that understood most is taken as the one that was meant, and its first failure is refused.
    """
    complete = [reading for reading in readings if reading.notna().all()]
    if not complete:
        best = max(readings, key=lambda reading: reading.count())
        _refuse(best.isna(), problem)
    return complete


def _refuse(bad: pd.Series, problem: str) -> None:
    """Raise `BadCell` for the first row that `bad` marks, if there is one."""
    if bad.any():
        raise BadCell(int(bad.idxmax()), problem)
