"""Learn the chance and the amount from the clues of training days, and estimate them for others."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np

from econflow.deposits.models.amount import AmountModel
from econflow.deposits.models.chance import fit_chance
from econflow.deposits.models.clues import Clues
from econflow.deposits.models.distribution import Distribution
from econflow.deposits.models.trees import Columns, Trees, stacked
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings
from econflow.errors import InputError

SMALLEST_RATIO = 0.01


class Examples:
    """A sample of store-days, with about `rows` deposits if every day is added once."""

    def __init__(self, panel: Panel, rows: float, random: np.random.Generator, block: int = 3) -> None:
        self.share = rows / np.count_nonzero(np.nan_to_num(panel.amount))
        self.block = block
        self.warm_up = min(21, len(panel.days) // 4)
        self.random, self.rate = random, panel.rate
        self.amounts: list[tuple[Columns, Columns]] = []  # a day's inputs and targets
        self.chances: list[tuple[Columns, Columns]] = []

    def is_held_out(self, row: int) -> bool:
        """Every fifth block of days calibrates, so that all weekdays and seasons get their turn."""
        return row // self.block % 5 == 2

    def add(self, clues: Clues, row: int, ahead: int = 0) -> None:
        """The day in this row of the panel."""
        habits, day = clues.habits, clues.habits.day
        deposited = habits.deposited(day.amount)
        # On the ledger's first days nothing is usual yet, and the errors there would teach false lessons.
        usable = ~np.isnan(deposited) & ~day.closed & (row - ahead >= self.warm_up)
        draw = self.random.random(len(usable))

        stores = np.flatnonzero(usable & (deposited == 1) & (habits.deposit_days > 0) & (draw < self.share))
        targets = {
            "ratio": day.amount[stores] / habits.usual[stores],
            "size": np.abs(habits.usual[stores]) / self.rate[row, stores],
            "held_out": np.full(len(stores), self.is_held_out(row)),
        }
        self.amounts.append((clues.amount_inputs(stores), targets))

        # Most days go as everyone expects. Few of those are needed, and all of the others.
        surprising = np.abs(deposited - habits.expected_rate) > 0.2
        share = np.minimum(1, self.share * np.where(surprising, 4, 0.25))
        stores = np.flatnonzero(usable & (draw < share))
        self.chances.append(
            (clues.chance_inputs(stores), {"deposited": deposited[stores], "weight": 1 / share[stores]})
        )


@dataclass
class Estimator:
    amount: AmountModel
    chance: Trees

    @classmethod
    def fit(cls, examples: Examples, settings: PooledSettings) -> Self:
        inputs, targets = (stacked(list(parts)) for parts in zip(*examples.amounts, strict=True))
        if targets["held_out"].all():
            raise InputError("No store has enough deposits to learn from. Add earlier exports.")
        presence, outcome = (stacked(list(parts)) for parts in zip(*examples.chances, strict=True))
        size = targets["size"] / targets["size"].mean()
        with ThreadPoolExecutor(1) as pool:
            chance = pool.submit(fit_chance, presence, outcome["deposited"], outcome["weight"], settings)
            return cls(
                AmountModel.fit(inputs, targets["ratio"], size, targets["held_out"], settings),
                chance.result(),
            )

    def estimate(self, days: list[Clues]) -> Distribution:
        def habit(name: str) -> Array:
            return np.concatenate([getattr(clues.habits, name) for clues in days])

        inputs = stacked([clues.amount_inputs() for clues in days])
        ratio, spread = self.amount.predict(inputs, habit("deposit_days"))
        chance = self.chance.predict(stacked([clues.chance_inputs() for clues in days]))
        may_change_sign = habit("has_been_negative")
        return Distribution(
            chance=np.where(np.concatenate([clues.habits.day.closed for clues in days]), 0, chance),
            usual=habit("usual"),
            ratio=np.where(may_change_sign, ratio, np.maximum(ratio, SMALLEST_RATIO)),
            spread=spread,
            step=inputs["step"].astype(int),
            laws=self.amount.laws,
            may_change_sign=may_change_sign,
        )
