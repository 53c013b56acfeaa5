"""The ways in which two days can be alike. Each is a covariance matrix of days by days.

They come in several lengths, in days, and the fit weighs them. A saved model has their weights by name.
"""

from collections.abc import Iterator

import numpy as np

from econflow.deposits.models.forecaster.occasions import from_easter
from econflow.deposits.models.week import WEEK, Week
from econflow.deposits.panel import Array, Panel

NOISE = "each day's own noise"
YEAR, YEAR_OF_WEEKS = 365, 52 * WEEK
# By day of the year: 23 December to 2 January, 15 December to Epiphany, and 24 November to 23 December.
BETWEEN_THE_YEARS, CHRISTMAS_SEASON, ADVENT = (357, 2), (349, 6), (328, 357)
# By days from Easter: the weeks on both sides of Good Friday, and from carnival to Corpus Christi.
EASTER_WEEKS, MOVING_SEASON = (-9, 5), (-52, 63)
PART_OF_MONTH = 0.15  # about a day and a half, as pay days spread

Patterns = Iterator[tuple[str, Array]]


class Calendar:
    """Of a panel with its features. The patterns are made one at a time, since each takes megabytes."""

    def __init__(self, panel: Panel, week: Week, occasions: Array) -> None:
        days, self.occasions = panel.days, occasions
        self.number = np.arange(len(days), dtype=np.float32)
        self.week = (self.number + (days[0].day_of_week - week.last_day_off - 1) % WEEK) // WEEK
        self.weekend, self.weekday = days.day_of_week.isin(week.weekend), days.day_of_week.to_numpy()
        self.date = np.asarray(days.day_of_year - (days.is_leap_year & (days.month > 2)), dtype=np.float32)
        self.month = np.asarray((days.day - 1) / days.days_in_month, dtype=np.float32)
        self.easter = from_easter(days).astype(np.float32)
        self.holiday, self.after, self.before = (
            panel.features[name].mean(axis=1) for name in ("holiday", "holiday_yesterday", "holiday_tomorrow")
        )

    def patterns(self) -> Patterns:
        for kind in (self._noises, self._lasting, self._yearly, self._holidays):
            yield from kind()

    def _noises(self) -> Patterns:
        beside = np.maximum(self.after, self.before) * (1 - self.holiday)
        for name, size in {
            NOISE: np.ones(len(beside)),
            "noise on holidays": np.maximum(self.holiday, self._dated(*BETWEEN_THE_YEARS)),
            "noise beside holidays": beside,
            "noise at weekends": self.weekend,
        }.items():
            yield name, np.diag(size.astype(np.float32) ** 2)

    def _lasting(self) -> Patterns:
        apart, same_weekday, same_week = _apart(self.number), _same(self.weekday), _same(self.week)
        lasting = {days: np.exp(-apart / days) for days in (2, 10, 30, 60, 400)}
        weekend, work = _both(self.weekend), _both(~self.weekend)
        for days in (2, 10, 60, 400):
            yield f"a level for {days} days", lasting[days]
        yield "a level that wanders", 1 + np.minimum(self.number[:, None], self.number) / YEAR
        yield "a working week", same_week * work
        yield "a weekend", same_week * weekend
        yield "a weekday for weeks", same_weekday * lasting[30]
        yield "a weekday for years", same_weekday * lasting[400]
        yield "weekends for weeks", weekend * lasting[60]
        alternate = 2 * _same(self.week % 2) - 1
        yield "alternate weeks for a month", alternate * work * np.exp(-_apart(self.week) * WEEK / 30)
        yield "alternate weeks for longer", alternate * work * np.exp(-_apart(self.week) * WEEK / 60)
        yield "alternate weekdays", alternate * same_weekday * lasting[60]
        yield "a part of the month", np.exp(-((np.sin(np.pi * _apart(self.month)) / PART_OF_MONTH) ** 2))

    def _yearly(self) -> Patterns:
        dates, in_weeks = _apart(self.date, YEAR), _apart(self.number, YEAR_OF_WEEKS)
        chord = np.sin(np.pi * dates / YEAR) * (YEAR / np.pi)
        for days in (4, 50):
            yield f"a season of {days} days", np.exp(-((chord / days) ** 2))
        yield "a week of the year", np.exp(-in_weeks / 5) * _same(self.weekend)
        yield "a weekday in a season", np.exp(-in_weeks / 25) * _same(self.weekday)
        christmas = _both(self._dated(*CHRISTMAS_SEASON))
        yield "days about Christmas", christmas * np.exp(-dates / 2)
        yield "a date about Christmas", christmas * (dates == 0)
        yield "Advent", _both(self._dated(*ADVENT)) * np.exp(-dates / 10)
        yield "between the years", _both(self._dated(*BETWEEN_THE_YEARS)) * _same(self.weekend)
        easter = _apart(self.easter)
        near, far = (_both(self.easter == self.easter.clip(*days)) for days in (EASTER_WEEKS, MOVING_SEASON))
        yield "a day about Easter", near * (easter == 0)
        yield "a day that moves with Easter", far * (easter == 0)
        yield "days that move with Easter", far * np.exp(-easter / 4)

    def _holidays(self) -> Patterns:
        holiday, occasion = _both(self.holiday), np.unique(self.occasions, return_inverse=True)[1]
        yield "holidays", holiday
        yield "holidays in a part of the week", holiday * _same(self.weekend)
        yield "one holiday", holiday * _same(occasion)
        for name, share, shift in (("after", self.after, 1), ("before", self.before, -1)):
            yield f"days {name} holidays", _both(share)
            yield (
                f"the day {name} one holiday",
                _both(share * (1 - self.holiday)) * _same(np.roll(occasion, shift)),
            )
        yield "a weekday before holidays", _both(self.before) * _same(self.weekday)

    def _dated(self, first: int, last: int) -> Array:
        return (self.date - first) % YEAR <= (last - first) % YEAR


def _apart(values: Array, period: int = 0) -> Array:
    apart = np.abs(values[:, None] - values)
    return np.abs(apart - period * np.round(apart / period)) if period else apart


def _same(labels: Array) -> Array:
    return (labels[:, None] == labels).astype(np.float32)


def _both(weights: Array) -> Array:
    weights = np.asarray(weights, dtype=np.float32)
    return weights[:, None] * weights
