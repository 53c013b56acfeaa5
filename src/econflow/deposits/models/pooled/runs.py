"""The features of a run of days at once, for the fit and for a backtest.

Only the habits must go through the days one by one, since they clip each amount by what they have learnt.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from econflow.deposits.models.habits import Day, Deposits, Habits, days_of
from econflow.deposits.models.moving_averages import Hindsight, Memory, MovingAverage, learn
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.pooled.features import Inputs
from econflow.deposits.models.pooled.today import Outcome, Today
from econflow.deposits.models.trees import Columns
from econflow.deposits.models.week import Week
from econflow.deposits.panel import Array, Panel

CELLS_AT_ONCE = 30_000  # store-days; more would not stay in the processor's cache
_KNOWN = [
    *("weekday", "weekend", "holiday", "day_off"),
    *(
        name
        for name, member in vars(Habits).items()
        if name[0] != "_" and isinstance(member, cached_property | MovingAverage)
    ),
]


@dataclass(frozen=True)
class Run:
    rows: Array  # of the panel
    panel: Panel
    week: Week
    known: Columns  # the habits on each morning

    @property
    def amount(self) -> Array:
        return self.panel.amount[self.rows]

    def on(self, days: Array) -> Self:
        """Some of its days, which may repeat."""
        known = {name: values[days] for name, values in self.known.items()}
        return type(self)(self.rows[days], self.panel, self.week, known)

    def habits(self, memory: Hindsight | None = None) -> Habits:
        """With days by stores for each attribute."""
        panel, rows, habits = self.panel, self.rows, Habits.__new__(Habits)
        features = {name: values[rows] for name, values in panel.features.items()}
        numbers = (panel.days[0].toordinal() - 1 + rows)[:, None]
        day = Day(numbers, panel.closed[rows], features, self.week, np.empty(0))
        vars(habits).update(self.known, memory=memory, day=day)
        return habits

    def inputs(self, hindsight: Hindsight, peers: dict[str, PeerRegression], visible: Array) -> Inputs:
        return Inputs(Today(self.habits(hindsight), peers, visible))

    def learnt(
        self, memory: Memory, peers: dict[str, PeerRegression], visible: Array
    ) -> tuple[Inputs, Hindsight]:
        """Move the memory past its days."""
        inputs = self.inputs(hindsight := Hindsight(memory), peers, visible)
        hindsight.outcome = Outcome(inputs.today, self.amount)
        for owner in inputs.owners:
            for average in owner.averages:
                getattr(owner, average.attribute)
        del hindsight.outcome  # or they would keep each other alive
        return inputs, hindsight


def runs_of(panel: Panel, week: Week, memory: Memory, edges: Iterable[int] = ()) -> Iterator[Run]:
    """Move the memory's habits past the panel's days. A new run starts at each of the `edges`."""
    count, days = len(panel.days), days_of(panel, week)
    starts = {*range(0, count, _run_days(panel)), *edges}
    for rows in np.split(np.arange(count), sorted(starts - {0})):
        mornings = []
        for row, day in zip(rows, days, strict=False):
            habits = Habits(memory, day)
            mornings.append([getattr(habits, name) for name in _KNOWN])
            learn(memory, [(habits, Deposits(habits, panel.amount[row]))])
        columns = (np.array(each).reshape(len(rows), -1) for each in zip(*mornings, strict=True))
        yield Run(rows, panel, week, dict(zip(_KNOWN, columns, strict=True)))


def run_count(panel: Panel) -> int:
    return -(-len(panel.days) // _run_days(panel))


def _run_days(panel: Panel) -> int:
    return max(1, CELLS_AT_ONCE // len(panel.stores))
