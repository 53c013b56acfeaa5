"""One day for the pooled model: what is known before a store's amount, and how the day then went.

`Today` is built from the memory of earlier days and from the *other* stores' amounts. A store's own amount
appears only in the `Outcome`, from which the moving averages learn.
"""

from functools import cached_property

import numpy as np

from econflow.deposits.models.deviations import capped_deviation, mean_of_others
from econflow.deposits.models.habits import Deposits, Habits
from econflow.deposits.models.moving_averages import MovingAverage, Remembering
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.pooled.safes import Safes
from econflow.deposits.models.pooled.views import VIEWS, Seen
from econflow.deposits.panel import Array

FIRST_ERROR = 0.2  # the guess, worth one day, from which a store's mean error starts
LEAST_ERROR = 0.002  # for a store that always deposits the same
OUTLIER = 4.5  # mean errors, at which a residual is clipped for the long averages


class Today(Remembering):
    group = "today"

    def __init__(self, habits: Habits, peers: dict[str, PeerRegression], visible: Array) -> None:
        """`visible` holds the amounts that the other stores may see, and NaN for the rest."""
        self.memory, self._habits, self.visible = habits.memory, habits, visible
        self.seen = Seen(habits, visible)
        predicted = {name: peers[name].predict(view.of(self.seen)) for name, view in VIEWS.items()}
        self.implied = {
            name: values for name, (values, _) in predicted.items()
        }  # by the peers, for each view
        self.peer_error = predicted["deviation"][1]
        self.safes = Safes(habits, self.seen.deviation, self.implied["deviation"])

    @cached_property
    def first_guess(self) -> Array:
        """The deviation that the features then correct."""
        return np.where(self.safes.applies, self.safes.deviation, self.implied["deviation"])

    @property
    def habits(self) -> Habits:
        return self._habits

    @cached_property
    def share_reported(self) -> Array:
        """Of the other stores that are expected to deposit."""
        habits = self.habits
        reported = np.where(habits.deposit_count > 0, ~np.isnan(self.visible), np.nan)
        return mean_of_others(reported, habits.expected_rate * ~habits.day.closed)

    _error = MovingAverage(lambda day: np.abs(day.residual), half_life=30, at_first=0)

    @cached_property
    def error(self) -> Array:
        """The usual size of the first guess's residual."""
        days = Today._error.observations(self)
        return (self._error * days + FIRST_ERROR) / (days + 1) + LEAST_ERROR


class Outcome:
    """How the day went. A `withheld` deposit counts as made, but its amount is not learnt."""

    def __init__(self, today: Today, amount: Array, withheld: Array | bool = False) -> None:
        habits = today.habits
        self.today, self.habits, self.deposits = today, habits, Deposits(habits, amount, withheld)
        self.amount = np.where(withheld & (amount != 0), np.nan, amount)
        self.seen = Seen(habits, self.amount)
        self.unseen = np.isnan(self.seen.deviation)
        self.deviation = self.where_seen(capped_deviation(self.amount / habits.usual))
        self.level_residual = self.where_seen(self.seen.level - today.implied["level"])
        self.chain_deviation = self.where_seen(mean_of_others(self.seen.deviation))
        self.deposited = self.deposits.deposited

    # These rest on moving averages, which in hindsight rest on the outcome.

    @cached_property
    def residual(self) -> Array:
        return self.deviation - self.today.first_guess

    @cached_property
    def clipped_residual(self) -> Array:
        return np.clip(self.residual, -OUTLIER * self.today.error, OUTLIER * self.today.error)

    @cached_property
    def safe_content(self) -> Array:
        return self.today.safes.content(self.seen.deviation)

    def where_seen(self, values: Array) -> Array:
        """NaN for the stores that have no amount to learn from."""
        return np.where(self.unseen, np.nan, values)
