"""What may be deposited, and how likely."""

from dataclasses import dataclass

import numpy as np

from econflow.deposits.models.base import Prediction
from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.models.ratios import to_ratio, to_swing
from econflow.deposits.panel import Array

SMALLEST_RATIO = 0.01


@dataclass
class Distribution:
    """Arrays are flat: store by store, for one day after another."""

    chance: Array
    usual: Array
    ratio: Array  # of the expected amount to the usual
    spread: Array  # the unit of the error in the swing
    step: Array  # which of the `laws` holds
    laws: list[ErrorLaw]
    may_change_sign: Array

    def __post_init__(self) -> None:
        self.ratio = np.where(self.may_change_sign, self.ratio, np.maximum(self.ratio, SMALLEST_RATIO))

    @property
    def amount(self) -> Array:
        return self.usual * self.ratio

    def prediction(self, coverage: float) -> Prediction:
        ends = [self._amount_at((1 - coverage) / 2), self.amount, self._amount_at((1 + coverage) / 2)]
        return Prediction(self.chance, self.amount, np.min(ends, axis=0), np.max(ends, axis=0))

    def error(self, amount: Array) -> Array:
        """How far each amount lies from the expected one, as a swing: -0.1 is about 10% short."""
        return to_swing(amount / self.usual) - to_swing(self.ratio)

    def tail(self, error: Array) -> Array:
        """The chance of an error at least this far out on its own side."""
        tail = np.empty(len(error))
        for step in np.unique(self.step):
            rows = self.step == step
            tail[rows] = self.laws[step].tail(error[rows] / self.spread[rows])
        return tail

    def _amount_at(self, level: float) -> Array:
        errors = np.array([law.quantile(level) for law in self.laws])[self.step]
        ratio = to_ratio(to_swing(self.ratio) + self.spread * errors)
        return self.usual * np.where(self.may_change_sign, ratio, np.maximum(ratio, 0))
