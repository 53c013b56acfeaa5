"""What is usual for each store, from its earlier days alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from econflow.deposits.models.memory import Memory, Trace
from econflow.deposits.models.ratios import MAX_RATIO
from econflow.deposits.panel import Array, Panel

LONGEST_GAP = 15
HOLIDAY_WEIGHT = 0.1

HABITS = {
    "usual": Trace(8, slots=7),
    "level": Trace(40),
    "signed_level": Trace(40),
    "usual_after_gap": Trace(8, slots=LONGEST_GAP + 1),
    "rate": Trace(8, slots=7),
    "recent_rate": Trace(3, slots=7),
    "holiday_rate": Trace(6),
    "rate_after_gap": Trace(8, slots=LONGEST_GAP + 1),
    "trading_rate": Trace(30),
    "days_idle": Trace(0),
    "trading_days_idle": Trace(0),
    "deposits_overdue": Trace(0),
    "deposit_days": Trace(0),
    "has_been_negative": Trace(0),
}


@dataclass(frozen=True)
class Day:
    """One row of a panel."""

    number: int  # consecutive; the remainder by 7 is the weekday, from 0 for Monday
    amount: Array
    closed: Array
    features: dict[str, Array]


def days_of(panel: Panel) -> Iterator[Day]:
    first = panel.days[0].toordinal() - 1
    for row, amount in enumerate(panel.amount):
        features = {name: values[row] for name, values in panel.features.items()}
        yield Day(first + row, amount, panel.closed[row], features)


def currency_codes(panel: Panel) -> Array:
    return panel.stores["currency"].factorize()[0]


class Habits:
    """The stores' habits on the morning of a day. Every attribute has one value a store."""

    def __init__(self, memory: Memory, day: Day, currency_codes: Array) -> None:
        self.memory, self.day = memory, day
        self.weekday = day.number % 7
        self.holiday = np.broadcast_to(day.features["holiday"], day.amount.shape) > 0
        self.free_day = self.holiday | (self.weekday >= 6)
        self.deposit_days = memory.mean("deposit_days", otherwise=0)
        self.has_been_negative = memory.mean("has_been_negative", otherwise=0) > 0
        sign = np.where(memory.mean("signed_level") < 0, -1, 1)
        size = or_typical(memory.mean("level"), currency_codes)
        self.level = sign * size
        self.usual = sign * memory.mean("usual", self.weekday, otherwise=size)

        self.trading_rate = memory.mean("trading_rate", otherwise=1)
        self.rate = _or_chains(memory.mean("rate", self.weekday))
        self.holiday_rate = np.where(self.holiday, memory.mean("holiday_rate"), np.nan)
        recent_rate = _or_chains(memory.mean("recent_rate", self.weekday))
        self.expected_rate = np.where(self.holiday, np.nan_to_num(self.holiday_rate, nan=0.5), recent_rate)
        self.trading = (self.rate > 0.05) & ~day.closed & ~(self.holiday & (self.expected_rate < 0.1))

        self.days_idle = memory.mean("days_idle", otherwise=0)
        self.trading_days_idle = memory.mean("trading_days_idle", otherwise=0)
        self.deposits_overdue = memory.mean("deposits_overdue", otherwise=0)
        self.gap = np.minimum(self.trading_days_idle, LONGEST_GAP).astype(int)
        self.usual_after_gap = sign * memory.mean("usual_after_gap", self.gap, otherwise=sign * self.usual)
        self.rate_after_gap = memory.mean("rate_after_gap", self.gap)

    def deposited(self, amount: Array) -> Array:
        """1 or 0; NaN where the amount is unknown, or a planned closure left the store no choice."""
        return np.where(np.isnan(amount) | (self.day.closed & (amount == 0)), np.nan, amount != 0)

    def empties_safe(self, amount: Array) -> Array:
        """Whether the store deposits. An unknown day is taken to have gone as it most likely did."""
        return np.where(np.isnan(amount), self.trading & ~(self.rate_after_gap < 0.5), amount != 0)

    def record(self, amount: Array, withheld: Array | bool = False) -> None:
        """Move the memory past this day.

        A `withheld` deposit counts as made, but its amount is not learnt.
        """
        memory, weekday = self.memory, self.weekday
        deposited = self.deposited(amount)
        paid, idle = deposited == 1, amount == 0
        size = np.where(paid & ~np.asarray(withheld), np.abs(amount), np.nan)
        ceiling = MAX_RATIO * np.maximum(np.abs(self.usual), np.abs(self.level))
        size = np.where(self.deposit_days > 0, np.minimum(size, ceiling), size)
        weight = np.where(self.holiday, HOLIDAY_WEIGHT, 1)
        # Once a weekday is well known, no single day may move it far.
        settled = (memory.weight("usual", weekday) > 3) & (self.trading_rate > 0.9)
        tamed = np.clip(size, np.abs(self.usual) * 0.55, np.abs(self.usual) * 2.5)
        memory.add("usual", np.where(settled, tamed, size), weekday, weight)
        memory.add("level", size, weight=weight)
        memory.add("signed_level", np.sign(amount) * size, weight=weight)
        memory.add("usual_after_gap", size, self.gap, weight)
        memory.add("rate", deposited, weekday, weight)
        memory.add("recent_rate", deposited, weekday, weight)
        memory.add("holiday_rate", deposited, weight=self.holiday)
        memory.add("rate_after_gap", deposited, self.gap, self.trading)
        memory.add("trading_rate", deposited, weight=self.trading)
        restart = self.empties_safe(amount)
        memory.put("days_idle", np.where(restart, 0, self.days_idle + 1))
        memory.put("trading_days_idle", np.where(restart, 0, self.trading_days_idle + self.trading))
        overdue = self.deposits_overdue + idle * self.rate * ~(self.holiday | self.day.closed)
        memory.put("deposits_overdue", np.where(restart, 0, overdue))
        memory.put("deposit_days", self.deposit_days + ~np.isnan(size))
        memory.put("has_been_negative", self.has_been_negative | (amount * size < 0))


def _or_chains(rate: Array) -> Array:
    """A store that has not yet seen this weekday is taken to do as the others do."""
    new = np.isnan(rate)
    if new.any():
        rate[new] = 0.8 if new.all() else rate[~new].mean()
    return rate


def or_typical(level: Array, currency_codes: Array) -> Array:
    """A store with no deposit yet is taken to be of the median size in its currency."""
    new = np.isnan(level)
    for code in np.unique(currency_codes[new]) if new.any() else ():
        others = level[~new & (currency_codes == code)]
        level[new & (currency_codes == code)] = np.median(others) if len(others) else 1.0
    return level
