"""The last weeks' deposits beside what was expected, for the page and for a ledger that starts later."""

import numpy as np

from econflow.deposits.checking.per_store import PerStore, start
from econflow.deposits.panel import Array

RECENT_DAYS = 42


class Recent(PerStore):
    """Each day is in the slot of its number."""

    amount: Array = start(np.nan, RECENT_DAYS)
    expected: Array = start(np.float32(np.nan), RECENT_DAYS)
    lower: Array = start(np.float32(np.nan), RECENT_DAYS)
    upper: Array = start(np.float32(np.nan), RECENT_DAYS)
    takings: Array = start(np.float32(np.nan), RECENT_DAYS)  # at its normal level, whenever it banks them

    def record(self, day: int, *values: Array) -> None:
        for name, today in zip(self.declared, values, strict=True):
            getattr(self, name)[:, day % RECENT_DAYS] = today

    def through(self, day: int) -> Array:
        """The declared arrays, each as days by stores."""
        slots = np.arange(day + 1 - RECENT_DAYS, day + 1) % RECENT_DAYS
        return np.array([getattr(self, name)[:, slots].T for name in self.declared])
