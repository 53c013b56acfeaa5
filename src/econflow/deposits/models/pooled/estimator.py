"""Learn the chance and the amount from the features of training days, and estimate them for others."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from econflow.deposits.models.chance import fit_chance
from econflow.deposits.models.distribution import Distribution
from econflow.deposits.models.pooled.amount import AmountModel
from econflow.deposits.models.pooled.features import Inputs, Presence
from econflow.deposits.models.pooled.training import Examples
from econflow.deposits.models.trees import Columns, Trees, stacked
from econflow.deposits.settings import PooledSettings
from econflow.errors import InputError


class Question(NamedTuple):
    """All that an estimate needs of some days. It stays valid after the memory has moved on."""

    amount: Columns
    chance: Columns
    habits: Columns

    @classmethod
    def of(cls, inputs: Inputs) -> Self:
        habits = inputs.habits
        names = ("usual", "deposit_count", "negative_count")
        kept = {name: getattr(habits, name).ravel() for name in names} | {"closed": habits.day.closed.ravel()}
        return cls(inputs.of_amount(), inputs.of_chance(), kept)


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
            chance = pool.submit(fit_chance, presence, outcome, Presence.FREE, settings)
            return cls(
                AmountModel.fit(
                    inputs, targets["ratio"], size, targets["held_out"], len(examples.panel.days), settings
                ),
                chance.result(),
            )

    def estimate(self, question: Question) -> Distribution:
        inputs, presence, habits = question
        ratio, spread = self.amount.predict(inputs, habits["deposit_count"])
        return Distribution(
            chance=np.where(habits["closed"], 0, self.chance.predict(presence)),
            usual=habits["usual"],
            ratio=ratio,
            spread=spread,
            law=inputs["reporting_step"].astype(int),
            laws=self.amount.laws,
            may_change_sign=habits["negative_count"] > 0,
        )
