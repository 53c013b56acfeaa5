"""Many ways in which the days to come may go. Any sum of stores and days has its interval from them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from econflow.deposits.models.base import Model
from econflow.deposits.models.distribution import Prediction
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import COVERAGE

FEWEST, IN_THE_TAILS = 400, 4  # scenarios: in all, and beyond the two bounds
CELLS_AT_ONCE = 4_000_000  # keeps the memory flat, whatever the number of stores


class Block(NamedTuple):
    """Some of the stores, in their own currencies. Arrays are stores by days by scenarios."""

    stores: slice
    prediction: Prediction  # days by stores
    deposits: Array
    takings: Array
    in_safe: Array  # stores by scenarios: the takings since each store's last deposit


class Scenarios(ABC):
    """They are drawn anew, and the same, each time that they are gone through."""

    def __init__(self, future: Panel, coverage: float) -> None:
        self.future, self.coverage = future, coverage
        self.count = max(FEWEST, round(IN_THE_TAILS / (1 - coverage)))

    def __iter__(self) -> Iterator[Block]:
        size = max(1, CELLS_AT_ONCE // (self.count * len(self.future.days)))
        for first in range(0, len(self.future.stores), size):
            yield self._draw(slice(first, first + size), np.random.default_rng([1, first]))

    def bounds(self, values: Array, expected: Array) -> tuple[Array, Array]:
        """Along the last axis. The k-th least of n scenarios has a share k / (n + 1) of outcomes below it."""
        outside = max(round((self.count + 1) * (1 - self.coverage) / 2), 1)
        ordered = np.sort(values)
        return np.minimum(ordered[..., outside - 1], expected), np.maximum(ordered[..., -outside], expected)

    @abstractmethod
    def _draw(self, stores: slice, random: np.random.Generator) -> Block: ...


class Simulating(Model):
    """A model of the days to come that can also say how their errors go together."""

    @abstractmethod
    def scenarios(self, panel: Panel, days: int, coverage: float = COVERAGE) -> Scenarios:
        """Of the panel's last `days`, from the earlier ones alone."""

    def forecast(self, panel: Panel, days: int, coverage: float = COVERAGE) -> Prediction:
        return joined([block.prediction for block in self.scenarios(panel, days, coverage)])

    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        days = range(start + 1, len(panel.days) + 1)
        return one_after_another([self.forecast(panel.between(0, stop), 1, coverage) for stop in days])


def joined(parts: list[Prediction]) -> Prediction:
    """Of the blocks, in their order."""
    return Prediction(
        *(np.hstack(each) for each in zip(*(vars(part).values() for part in parts), strict=True))
    )


def one_after_another(parts: list[Prediction]) -> Prediction:
    """Of the same stores, on several runs of days."""
    return Prediction(
        *(np.vstack(each) for each in zip(*(vars(part).values() for part in parts), strict=True))
    )
