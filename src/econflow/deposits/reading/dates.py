"""Read a column of dates or timestamps, with one order of day and month for the whole column."""

import datetime
import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from econflow.deposits.panel import Array
from econflow.deposits.reading.amounts import AmbiguousFormatError
from econflow.deposits.reading.shapes import Shaped, by_shape
from econflow.deposits.reading.table import Table

NO_DAY = np.iinfo(np.int32).min
NO_TIME = -1
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30).toordinal() - _EPOCH

_MONTHS = [
    "january januar jänner",
    "february februar",
    "march märz maerz mrz",
    "april",
    "may mai",
    "june juni",
    "july juli",
    "august",
    "september",
    "october oktober",
    "november",
    "december dezember",
]
_WEEKDAY = r"(?:mo|di|mi|do|fr|sa|so|tu|we|th|su)[a-z]*\.?"
_TIME = (
    r"(?P<hour>99?)[:.h](?P<minute>99)(?:[:.]99(?:[.,]9+)?)?\s*(?P<half>[ap])?(?(half)\.?m\.?)"
    r"\s*(?:uhr|z|utc|gmt|mes?z|ces?t)?\s*(?:[+-]99?:?(?:99)?)?"
)
_BEFORE_DATE = rf"[\s'\"]*(?:{_WEEKDAY},?\s+)?"
_AFTER_DATE = rf"(?:(?:T|,?\s+|\s*-\s+){_TIME})?(?:,?\s+\(?{_WEEKDAY}\)?)?[\s\"]*"
_NAME = r"[^\W\d_]{3,}"
# The kinds of date. In all but the last two, `a`, `b` and `c` are the year, month and day.
_FIXED, _SERIAL, _OPEN = 0, 1, 2
_DATES = [
    (_FIXED, r"(?P<a>9999)[-./](?P<b>99?)[-./](?P<c>99?)"),
    (_FIXED, r"(?P<a>9999)(?P<b>99)(?P<c>99)"),
    (_FIXED, rf"(?P<c>99?)(?:st|nd|rd|th)?[-./ ]*(?P<name>{_NAME})[-.,/ ]*(?P<a>9999|99)"),
    (_FIXED, rf"(?P<name>{_NAME})[-. ]*(?P<c>99?)(?:st|nd|rd|th)?[-, ]+(?P<a>9999|99)"),
    (_SERIAL, r"(?P<a>99999)(?:[.,](?P<fraction>9+))?"),
    (_OPEN, r"(?P<c>99?)(?P<mark>[-./]) ?(?P<b>99?)(?P=mark) ?(?P<a>9999|99)"),
]
_DOTTED = 3  # an open date with dots, whose day comes first unless an option says otherwise


@dataclass(frozen=True)
class Dates:
    days: Array  # since 1970, as written and not in UTC; NO_DAY where blank or unreadable
    minutes: Array  # since midnight, or NO_TIME
    order: str | None  # "dmy" or "mdy", if the column itself settles it


def read_dates(table: Table, column: int, order: str | None) -> Dates:
    cells = table.columns[column]
    if pa.types.is_date(cells.type):
        days = pc.fill_null(cells.cast(pa.date32()).cast(pa.int32()), NO_DAY).to_numpy()
        return Dates(days, np.full(len(days), NO_TIME, np.int16), None)
    if pa.types.is_timestamp(cells.type):
        minutes = (pc.local_timestamp(cells) if cells.type.tz else cells).to_numpy().astype("datetime64[m]")
        days, minute = np.divmod(minutes.view(np.int64), 1440)
        return Dates(
            np.where(np.isnat(minutes), NO_DAY, days).astype(np.int32), minute.astype(np.int16), None
        )

    # A date's kind and three numbers make one key, and only the distinct keys become dates.
    keys, minutes = np.full(len(table), -1, np.int32), np.full(len(table), NO_TIME, np.int16)
    for group in by_shape(table.text(column)):
        if found := _match(group.shape):
            keys[group.rows], minutes[group.rows] = _keys_and_minutes(group, *found)
    codes, distinct = pd.factorize(keys)
    readings = {
        name: np.array([_day(int(key), name) for key in distinct], np.int32) for name in ("dmy", "mdy", "ymd")
    }
    is_open = distinct // 10**8 == _OPEN
    evident = _evident_order({name: days[is_open] for name, days in readings.items()})
    if order is None and evident is None:
        differ = is_open & ((readings["dmy"] != readings["mdy"]) | _year_may_lead(readings, is_open))
        if differ.any():
            example = table.cell(int(np.argmax(differ[codes])), column)
            raise AmbiguousFormatError(
                f"{table.name}: in column '{table.header[column]}', "
                f"'{example}' and every date like it read in more "
                "than one way. Give --date-order dmy, mdy or ymd.",
                "date_order",
            )
    days = readings[order] if order else np.where(is_open, readings[evident or "dmy"], readings["dmy"])
    return Dates(days[codes], minutes, evident)


def read_times(table: Table, column: int) -> Array:
    """Minutes since midnight from a column that holds only the time, or NO_TIME."""
    minutes = np.full(len(table), NO_TIME, np.int16)
    for group in by_shape(table.text(column)):
        if match := re.fullmatch(rf"\s*{_TIME}\s*", group.shape, re.IGNORECASE):
            minutes[group.rows] = _minutes(group, match)
    return minutes


def as_timestamps(days: Array) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(
        np.where(days == NO_DAY, np.datetime64("NaT"), days.astype("datetime64[D]"))
    ).as_unit("us")


@cache
def _match(shape: str) -> tuple[int, re.Match[str]] | None:
    for kind, date in _DATES:
        if match := re.fullmatch(_BEFORE_DATE + date + _AFTER_DATE, shape, re.IGNORECASE):
            return (_DOTTED if match.groupdict().get("mark") == "." else kind), match
    return None


def _keys_and_minutes(group: Shaped, kind: int, match: re.Match[str]) -> tuple[Array, Array | int]:
    parts = match.groupdict()
    if kind == _SERIAL:
        places = min(8, len(parts["fraction"] or ""))
        start = match.start("fraction")
        fraction = group.number((start, start + places)) / 10**places
        minutes = np.minimum(1439, fraction * 1440 + 0.005).astype(int) if places else NO_TIME
        return kind * 10**8 + group.number(match.span("a")), minutes
    month = _month(parts["name"]) if "name" in parts else group.number(match.span("b"))
    year = group.number(match.span("a"))
    if len(parts["a"]) == 4:
        year[year < 100] = 100  # 0024 is a slip, not a short year
    keys = kind * 10**8 + year * 10**4 + month * 100 + group.number(match.span("c"))
    if not parts["hour"]:
        return keys, NO_TIME
    minutes = _minutes(group, match)
    return np.where(minutes == NO_TIME, -1, keys), minutes


def _minutes(group: Shaped, match: re.Match[str]) -> Array:
    hour, minute = group.number(match.span("hour")), group.number(match.span("minute"))
    valid = ((hour < 24) & (minute < 60)) | ((hour == 24) & (minute == 0))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    return np.where(valid, hour * 60 + minute, NO_TIME)


def _month(name: str) -> int:
    for number, names in enumerate(_MONTHS, 1):
        if any(full.startswith(name.casefold()) for full in names.split()):
            return number
    return 0


def _day(key: int, order: str) -> int:
    kind, numbers = divmod(key, 10**8)
    if kind == _SERIAL:
        return numbers + _SPREADSHEET_EPOCH if 30_000 <= numbers < 70_000 else NO_DAY
    year, month, day = numbers // 10**4, numbers // 100 % 100, numbers % 100
    if kind >= _OPEN and order == "mdy":
        month, day = day, month
    elif kind >= _OPEN and order == "ymd":
        year, day = day, year
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        return datetime.date(year, month, day).toordinal() - _EPOCH if key >= 0 else NO_DAY
    except ValueError:
        return NO_DAY


def _evident_order(readings: dict[str, Array]) -> str | None:
    """The order under which more dates exist. Dates that need the other one will be unreadable."""
    day_first, month_first = (int((readings[name] != NO_DAY).sum()) for name in ("dmy", "mdy"))
    everywhere = np.ones(len(readings["dmy"]), dtype=bool)
    if day_first == month_first or _year_may_lead(readings, everywhere):
        return None
    return "dmy" if day_first > month_first else "mdy"


def _year_may_lead(readings: dict[str, Array], rows: Array) -> bool:
    """24-03-01 and 24-03-02 are two days in 2024, or one each in 2001 and 2002."""
    spans = {
        name: np.ptp(days[rows]) for name, days in readings.items() if rows.any() and NO_DAY not in days[rows]
    }
    return "ymd" in spans and all(spans["ymd"] <= span for name, span in spans.items() if name != "ymd")
