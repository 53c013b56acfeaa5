"""Stores that bank several days' takings at once.

Their deposit follows the chain's takings since their last one, rather than the day's alone.
"""

import numpy as np

from econflow.deposits.models.habits import HABITS, Habits
from econflow.deposits.models.memory import Trace
from econflow.deposits.models.ratios import capped_swing, mean_of_others, to_ratio
from econflow.deposits.panel import Array

PILES = {
    "pile": Trace(0),
    "usual_pile": HABITS["usual"],
    "pile_advantage": Trace(30, prior=3),
    "deposit_rate": Trace(30),
}
DAILY = 0.62  # between four and five days of the week


class Piles:
    """The takings that wait in each store's safe today, counted in the chain's ordinary days."""

    def __init__(self, habits: Habits, seen_swing: Array, peers_swing: Array) -> None:
        self.habits, self.peers_swing = habits, peers_swing
        mean = habits.memory.mean
        self.daily = mean("deposit_rate") > DAILY
        self.ordinary_day = 1 + mean_of_others(
            habits.usual / habits.level * habits.expected_rate - 1, self.daily
        )
        self.before = mean("pile", otherwise=0)
        self.swing = capped_swing(self._pile(seen_swing) / (mean("usual_pile", habits.weekday) + 0.01))
        # A store that is just closed on many days piles nothing up, and its record shows that.
        self.applies = ~self.daily & (mean("pile_advantage") > 0.005) & ~np.isnan(self.swing)

    def record(self, amount: Array, swing: Array) -> None:
        """`swing` is NaN where there is no deposit to learn from."""
        habits, memory, pile = self.habits, self.habits.memory, self._pile(swing)
        memory.add("usual_pile", pile, habits.weekday, ~np.isnan(swing))
        memory.add("pile_advantage", np.abs(swing - self.peers_swing) - np.abs(swing - self.swing))
        memory.add("deposit_rate", habits.deposited(amount))
        memory.put("pile", np.where(habits.empties_safe(amount), 0, pile))

    def _pile(self, swings: Array) -> Array:
        today = self.ordinary_day * to_ratio(mean_of_others(swings, self.daily))
        return self.before + today * ~self.habits.day.closed
