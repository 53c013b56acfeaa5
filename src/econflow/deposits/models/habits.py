"""What is usual for each store, from its earlier days alone.

Half-lives count observations: 8 of one weekday are eight weeks, which follows the seasons and no single week.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from econflow.deposits.models.deviations import MAX_RATIO
from econflow.deposits.models.moving_averages import LATEST, Cycle, Memory, MovingAverage, Remembering
from econflow.deposits.models.week import WEEK, Week
from econflow.deposits.panel import Array, Panel

LONGEST_GAP = 15  # trading days without a deposit; longer gaps are closures, and all alike
HOLIDAY_WEIGHT = 0.1  # a holiday says little about its weekday
FIRST_RATE = 0.8  # of deposits, before any store has seen the weekday
EVEN_CHANCE = 0.5
# A store does not trade on a weekday, or on holidays, if it deposits on fewer of them than this.
LEAST_WEEKDAY_RATE, LEAST_HOLIDAY_RATE = 0.05, 0.1
# Once a daily depositor's weekday has been seen this often, no single day may move its usual amount far.
SETTLED_DEPOSITS, DAILY_RATE, SETTLED_RANGE = 3, 0.9, (0.55, 2.5)
DUE_RATE = 0.6  # a deposit is due on days on which the store makes one more often than this
WARM_UP_DAYS, WARM_UP_SHARE = 21, 0.25

WEEKDAY = Cycle(WEEK, lambda habits: habits.weekday)
FORTNIGHT = Cycle(2 * WEEK, lambda habits: habits.day.number % (2 * WEEK))
YEAR = Cycle(52 * WEEK, lambda habits: habits.day.number % (52 * WEEK))
WEEKEND = Cycle(2, lambda habits: habits.weekend)
GAP = Cycle(LONGEST_GAP + 1, lambda habits: habits.gap)


@dataclass(frozen=True)
class Day:
    """What is known of a day before its deposits. Arrays have one value a store, or one for all."""

    number: Any  # consecutive; the remainder by 7 is the weekday, from 0 for Monday
    closed: Array
    features: dict[str, Array]
    week: Week
    currency_codes: Array


def days_of(panel: Panel, week: Week) -> Iterator[Day]:
    first, codes = panel.days[0].toordinal() - 1, currency_codes(panel)
    for row, closed in enumerate(panel.closed):
        features = {name: values[row] for name, values in panel.features.items()}
        yield Day(first + row, closed, features, week, codes)


def currency_codes(panel: Panel) -> Array:
    return panel.stores["currency"].factorize()[0]


def warm_up_days(panel: Panel) -> int:
    """On a ledger's first days nothing is usual yet, and the errors there would teach false lessons."""
    return min(WARM_UP_DAYS, int(WARM_UP_SHARE * len(panel.days)))


class Deposits:
    """How a day went, as the habits learn it. A `withheld` deposit counts as made, but not its amount."""

    def __init__(self, habits: "Habits", amount: Array, withheld: Array | bool = False) -> None:
        self.habits, self.amount = habits, amount
        self.deposited = habits.deposited(amount)
        size = np.where((self.deposited == 1) & ~np.asarray(withheld), np.abs(amount), np.nan)
        ceiling = MAX_RATIO * np.maximum(np.abs(habits.usual), np.abs(habits.level))
        self.size = np.where(habits.deposit_count > 0, np.minimum(size, ceiling), size)
        # An unknown day is taken to have gone as it most likely did.
        likely = habits.trading & ~(habits.rate_after_gap < EVEN_CHANCE)
        self.empties_safe = np.where(np.isnan(amount), likely, amount != 0)
        self.ordinary = np.where(habits.holiday, HOLIDAY_WEIGHT, 1)

    def clipped_size(self) -> Array:
        habits = self.habits
        settled = (habits.weekday_deposits > SETTLED_DEPOSITS) & (habits.trading_rate > DAILY_RATE)
        low, high = (np.abs(habits.usual) * factor for factor in SETTLED_RANGE)
        return np.where(settled, np.clip(self.size, low, high), self.size)

    def since_deposit(self, count: Array) -> Array:
        return np.where(self.empties_safe, 0, count)


def _deposited(day: Deposits) -> Array:
    return day.deposited


def _ordinary(day: Deposits) -> Array:
    return day.ordinary


class Habits(Remembering):
    """The stores' habits on the morning of a day. Every array has one value a store."""

    group = "habits"

    def __init__(self, memory: Memory, day: Day) -> None:
        self.memory, self.day = memory, day
        self.weekday = day.number % WEEK
        self.weekend = int(self.weekday in day.week.weekend)
        self.holiday = np.broadcast_to(day.features["holiday"], day.closed.shape) > 0
        self.day_off = self.holiday | (self.weekday in day.week.days_off)

    @property
    def habits(self) -> Self:
        return self

    def deposited(self, amount: Array) -> Array:
        """1 or 0; NaN where the amount is unknown, or a planned closure left the store no choice."""
        return np.where(np.isnan(amount) | (self.day.closed & (amount == 0)), np.nan, amount != 0)

    # How much a store deposits.

    deposit_count = MovingAverage(
        lambda day: day.habits.deposit_count + ~np.isnan(day.size), LATEST, at_first=0
    )
    negative_count = MovingAverage(
        lambda day: day.habits.negative_count + (day.amount * day.size < 0), LATEST, at_first=0
    )

    _signed_size = MovingAverage(lambda day: np.sign(day.amount) * day.size, half_life=40, weight=_ordinary)

    @cached_property
    def sign(self) -> Array:
        """-1 for a store that mostly pays out."""
        return np.where(self._signed_size < 0, -1, 1)

    _size = MovingAverage(lambda day: day.size, half_life=40, weight=_ordinary)

    @cached_property
    def level(self) -> Array:
        """The mean deposit over all weekdays."""
        return self.sign * or_typical(self._size.copy(), self.day.currency_codes)

    _weekday_size = MovingAverage(Deposits.clipped_size, half_life=8, by=WEEKDAY, weight=_ordinary)

    @cached_property
    def usual(self) -> Array:
        """The mean deposit on this weekday."""
        return np.where(np.isnan(self._weekday_size), self.level, self.sign * self._weekday_size)

    @cached_property
    def weekday_deposits(self) -> Array:
        return Habits._weekday_size.observations(self)

    @cached_property
    def day_off_size(self) -> Array:
        return Habits._weekday_size.mean(self.memory, self.day.week.last_day_off)

    _size_after_gap = MovingAverage(lambda day: day.size, half_life=8, by=GAP, weight=_ordinary)

    @cached_property
    def usual_after_gap(self) -> Array:
        return np.where(np.isnan(self._size_after_gap), self.usual, self.sign * self._size_after_gap)

    # How often it deposits.

    _weekday_rate = MovingAverage(_deposited, half_life=8, by=WEEKDAY, weight=_ordinary)

    @cached_property
    def rate(self) -> Array:
        return _or_chains(self._weekday_rate)

    _holiday_rate = MovingAverage(_deposited, half_life=6, weight=lambda day: day.habits.holiday)

    @cached_property
    def holiday_rate(self) -> Array:
        return np.where(self.holiday, self._holiday_rate, np.nan)

    _recent_rate = MovingAverage(_deposited, half_life=3, by=WEEKDAY, weight=_ordinary)

    @cached_property
    def expected_rate(self) -> Array:
        """The chance of a deposit today, by the latest weekdays or holidays."""
        on_holidays = np.nan_to_num(self.holiday_rate, nan=EVEN_CHANCE)
        return np.where(self.holiday, on_holidays, _or_chains(self._recent_rate))

    @cached_property
    def due(self) -> Array:
        return self.expected_rate > DUE_RATE

    @cached_property
    def trading(self) -> Array:
        shut_for_holiday = self.holiday & (self.expected_rate < LEAST_HOLIDAY_RATE)
        return (self.rate > LEAST_WEEKDAY_RATE) & ~self.day.closed & ~shut_for_holiday

    trading_rate = MovingAverage(_deposited, half_life=30, weight=lambda day: day.habits.trading, at_first=1)
    rate_after_gap = MovingAverage(_deposited, half_life=8, by=GAP, weight=lambda day: day.habits.trading)

    # How long it has not.

    days_idle = MovingAverage(lambda day: day.since_deposit(day.habits.days_idle + 1), LATEST, at_first=0)
    trading_days_idle = MovingAverage(
        lambda day: day.since_deposit(day.habits.trading_days_idle + day.habits.trading), LATEST, at_first=0
    )

    @cached_property
    def gap(self) -> Array:
        return np.minimum(self.trading_days_idle, LONGEST_GAP).astype(int)

    deposits_overdue = MovingAverage(
        lambda day: day.since_deposit(
            day.habits.deposits_overdue
            + (day.amount == 0) * day.habits.rate * ~(day.habits.holiday | day.habits.day.closed)
        ),
        LATEST,
        at_first=0,
    )


def _or_chains(rate: Array) -> Array:
    """A store that has not yet seen this weekday is taken to do as the others do."""
    if not (new := np.isnan(rate)).any():
        return rate
    return np.where(new, FIRST_RATE if new.all() else rate[~new].mean(), rate)


def or_typical(level: Array, currency_codes: Array) -> Array:
    """A store with no deposit yet is taken to be of the median size in its currency."""
    new = np.isnan(level)
    for code in np.unique(currency_codes[new]) if new.any() else ():
        others = level[~new & (currency_codes == code)]
        level[new & (currency_codes == code)] = np.median(others) if len(others) else 1.0
    return level
