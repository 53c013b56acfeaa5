"""Stores that bank several days' takings at once.

Their deposit follows the chain's takings since their last one, rather than the day's alone.
"""

from functools import cached_property
from typing import Any

import numpy as np

from econflow.deposits.models.deviations import capped_deviation, mean_of_others, to_ratio
from econflow.deposits.models.habits import WEEKDAY, Habits
from econflow.deposits.models.moving_averages import LATEST, MovingAverage, Remembering, RunningSum
from econflow.deposits.panel import Array

DAILY_RATE = 0.62  # between four and five days of the week
LEAST_ADVANTAGE = 0.005  # in mean error; a store that is just closed on many days shows none
_NEARLY_EMPTY = 0.01  # keeps a usually empty safe from dividing by zero


class Safes(Remembering):
    """The takings that wait in each store's safe today, counted in the chain's ordinary days."""

    group = "safes"

    def __init__(self, habits: Habits, seen_deviation: Array, peers_deviation: Array) -> None:
        self.memory, self._habits = habits.memory, habits
        self.seen_deviation, self.peers_deviation = seen_deviation, peers_deviation

    @cached_property
    def deviation(self) -> Array:
        return capped_deviation(self.content(self.seen_deviation) / (self._usual + _NEARLY_EMPTY))

    @property
    def habits(self) -> Habits:
        return self._habits

    _deposit_rate = MovingAverage(lambda day: day.deposits.deposited, half_life=30)

    @cached_property
    def _daily(self) -> Array:
        return self._deposit_rate > DAILY_RATE

    @cached_property
    def _ordinary_day(self) -> Array:
        """This weekday's share of a mean day, at the stores that bank daily."""
        habits = self.habits
        return 1 + mean_of_others(habits.usual / habits.level * habits.expected_rate - 1, self._daily)

    _overnight = RunningSum(
        lambda day: day.today.safes.takings(day.seen.deviation),
        LATEST,
        weight=lambda day: ~day.deposits.empties_safe,
        at_first=0,
    )

    def takings(self, deviations: Array) -> Array:
        return (
            self._ordinary_day * to_ratio(mean_of_others(deviations, self._daily)) * ~self.habits.day.closed
        )

    def content(self, deviations: Array) -> Array:
        return self._overnight + self.takings(deviations)

    _usual = MovingAverage(
        lambda day: day.safe_content,
        half_life=8,
        by=WEEKDAY,
        weight=lambda day: ~np.isnan(day.seen.deviation),
    )

    def _gain(day: Any) -> Array:
        """How much closer the safe came to the deposit than the peers of the day alone."""
        actual, safes = day.seen.deviation, day.today.safes
        return np.abs(actual - safes.peers_deviation) - np.abs(actual - safes.deviation)

    _advantage = MovingAverage(_gain, half_life=30, prior=3)

    @cached_property
    def applies(self) -> Array:
        return ~self._daily & (self._advantage > LEAST_ADVANTAGE) & ~np.isnan(self.deviation)
