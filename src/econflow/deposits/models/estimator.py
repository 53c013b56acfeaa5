"""Learn the chance and the amount from the evidence of training days, and estimate them for others."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np

from econflow.deposits.models.amount import AmountModel
from econflow.deposits.models.chance import chance_sample, fit_chance
from econflow.deposits.models.distribution import Distribution
from econflow.deposits.models.evidence import Evidence
from econflow.deposits.models.trees import Columns, Trees, stacked
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings
from econflow.errors import InputError


class Examples:
    """A sample of store-days, with about `rows` deposits if every day is added once."""

    def __init__(self, panel: Panel, rows: float, random: np.random.Generator) -> None:
        self.share = rows / np.count_nonzero(np.nan_to_num(panel.amount))
        # On the ledger's first days nothing is usual yet, and the errors there would teach false lessons.
        self.warm_up = min(21, len(panel.days) // 4)
        self.random, self.rate = random, panel.rate
        self.amounts: list[tuple[Columns, Columns]] = []  # a day's inputs and targets
        self.chances: list[tuple[Columns, Columns]] = []

    def is_held_out(self, row: int) -> bool:
        """Every fifth block of three days calibrates, so that all weekdays and seasons get their turn."""
        return row // 3 % 5 == 2

    def add(self, evidence: Evidence, row: int, weight: float = 1) -> None:
        """The day in this row of the panel."""
        habits, day = evidence.habits, evidence.habits.day
        draw = np.where(row < self.warm_up, np.inf, self.random.random(len(day.amount)))
        paid = (habits.deposited(day.amount) == 1) & ~day.closed & (habits.deposit_days > 0)
        stores = np.flatnonzero(paid & (draw < self.share))
        targets = {
            "ratio": day.amount[stores] / habits.usual[stores],
            "size": weight * np.abs(habits.usual[stores]) / self.rate[row, stores],
            "held_out": np.full(len(stores), self.is_held_out(row)),
        }
        self.amounts.append((evidence.amount_inputs(stores), targets))
        stores, targets = chance_sample(habits, self.share, draw)
        self.chances.append(
            (evidence.chance_inputs(stores), targets | {"weight": weight * targets["weight"]})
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
            chance = pool.submit(fit_chance, presence, outcome, settings)
            return cls(
                AmountModel.fit(inputs, targets["ratio"], size, targets["held_out"], settings),
                chance.result(),
            )

    def estimate(self, days: list[Evidence]) -> Distribution:
        def habit(name: str) -> Array:
            return np.concatenate([getattr(each.habits, name) for each in days])

        inputs = stacked([each.amount_inputs() for each in days])
        ratio, spread = self.amount.predict(inputs, habit("deposit_days"))
        chance = self.chance.predict(stacked([each.chance_inputs() for each in days]))
        return Distribution(
            chance=np.where(np.concatenate([each.habits.day.closed for each in days]), 0, chance),
            usual=habit("usual"),
            ratio=ratio,
            spread=spread,
            step=inputs["step"].astype(int),
            laws=self.amount.laws,
            may_change_sign=habit("has_been_negative"),
        )
