"""Exponentially weighted moving averages of each store's earlier values.

A `MovingAverage` is declared once, as an attribute of a `Remembering` class. That declaration says what it
averages and how; reading the attribute gives its value on that morning, and `learn` moves it past the day.

Where all days are known beforehand, as in a fit, `Hindsight` stands in for the memory. The same declarations
then give days by stores, in a fraction of the time.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self, overload

import numpy as np

from econflow.deposits.panel import Array

Slot = int | Array
LATEST = 0  # the half-life that keeps only the last observation


class Cycle(NamedTuple):
    """Keeps separate averages, such as one for each weekday."""

    slots: int
    slot: Callable[[Any], Slot]  # today's, from the day's habits: one for all stores, or one a store


ALL_DAYS = Cycle(1, lambda habits: 0)


@dataclass
class Memory:
    stores: int
    # For each average: slots by (sum of weighted values, sum of weights) by stores.
    sums: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of_stores(cls, sums: dict[str, Array], positions: Array) -> Self:
        """A copy for the stores at `positions`. The position -1 is a new store."""
        known = positions >= 0
        return cls(len(positions), {name: values[..., positions] * known for name, values in sums.items()})

    def read(self, average: "MovingAverage", slot: Slot) -> Array:
        sums = self.all_slots(average)
        return sums[slot] if isinstance(slot, int) else sums[slot, :, np.arange(self.stores)].T

    def add(self, average: "MovingAverage", slot: Slot, decay: Array, gain: Array) -> None:
        sums = self.read(average, slot)
        sums *= decay
        sums += gain
        if not isinstance(slot, int):
            self.sums[average.name][slot, :, np.arange(self.stores)] = sums.T

    def all_slots(self, average: "MovingAverage") -> Array:
        if (sums := self.sums.get(average.name)) is None:
            sums = self.sums[average.name] = np.zeros((average.by.slots, 2, self.stores))
        return sums


class Hindsight:
    """The memory on each of several mornings. To read an average moves it past all their days."""

    outcome: Any  # of those days, which only later mornings get to see

    def __init__(self, memory: Memory) -> None:
        self.memory, self.stores, self.mornings = memory, memory.stores, dict[str, Array]()

    def read(self, average: "MovingAverage", slot: Slot) -> Array:
        if average.name not in self.mornings:
            decay, gain = (np.moveaxis(each, 1, 0) for each in average.step(self.outcome))
            slots = np.broadcast_to(slot, (len(gain), np.shape(slot)[-1] if np.ndim(slot) else 1))
            self.mornings[average.name] = mornings = np.empty((2, len(gain), self.stores))
            for day, slot in enumerate(slots[:, 0].tolist() if slots.shape[1] == 1 else slots):
                mornings[:, day] = self.memory.read(average, slot)
                self.memory.add(average, slot, decay[day], gain[day])
        return self.mornings[average.name]

    def on(self, days: Array) -> "Hindsight":
        """Some of the mornings again, once all averages are read."""
        again = Hindsight(self.memory)
        again.mornings = {name: sums[:, days] for name, sums in self.mornings.items()}
        return again


@dataclass(eq=False)
class MovingAverage:
    """NaN is no observation, and causes no decay."""

    of: Callable[[Any], Array]  # the observation, from the day's outcome
    half_life: float  # in observations
    by: Cycle = ALL_DAYS
    prior: float = 0.0  # the weight of an imagined observation of zero, which shrinks a young average
    weight: Callable[[Any], float | Array] = lambda outcome: 1.0
    at_first: float = np.nan  # the value without an observation or a prior

    def __set_name__(self, owner: type["Remembering"], attribute: str) -> None:
        self.attribute, self.name = attribute, f"{owner.group}.{attribute.lstrip('_')}"

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: "Remembering", kind: type) -> Array: ...
    def __get__(self, owner: "Remembering | None", kind: type) -> Any:
        if owner is None:
            return self
        vars(owner)[self.attribute] = value = self.mean(owner.memory, self.by.slot(owner.habits))
        return value

    def mean(self, memory: Memory | Hindsight, slot: Slot) -> Array:
        total, weight = memory.read(self, slot)
        if self.prior:
            return total / (weight + self.prior)
        return np.divide(
            total, weight, out=np.full(total.shape, self.at_first, dtype=float), where=weight > 0
        )

    def observations(self, owner: "Remembering") -> Array:
        """How many observations today's value is worth."""
        return owner.memory.read(self, self.by.slot(owner.habits))[1].copy()

    def step(self, outcome: Any) -> tuple[Array, Array]:
        """The factor on the two sums, and what is then added to them."""
        missing = np.isnan(values := self.of(outcome))
        weight = ~missing * self.weight(outcome)
        decay = 1 - weight * (1 - 0.5 ** (1 / self.half_life) if self.half_life else 1)
        return decay[None], np.array([np.where(missing, 0, values) * weight, weight])


class RunningSum(MovingAverage):
    """Of the observations since the last day that has no `weight`."""

    def step(self, outcome: Any) -> tuple[Array, Array]:
        goes_on = np.asarray(self.weight(outcome), dtype=float)
        return np.array([goes_on, 0 * goes_on]), np.array([goes_on * self.of(outcome), 0 * goes_on + 1])


class Remembering:
    """What is known on one morning. Its attributes must be read before `learn` ends the day."""

    group: ClassVar[str]  # leads the names of its averages in a saved model
    averages: ClassVar[list[MovingAverage]]
    memory: Memory | Hindsight

    def __init_subclass__(cls) -> None:
        cls.averages = [member for member in vars(cls).values() if isinstance(member, MovingAverage)]

    @property
    def habits(self) -> Any:
        raise NotImplementedError


def learn(memory: Memory, lessons: Iterable[tuple[Remembering, Any]]) -> None:
    """Move each owner's averages past the day, given its outcome. All are read before any is changed."""
    updates = [
        (average, average.by.slot(owner.habits), *average.step(outcome))
        for owner, outcome in lessons
        for average in owner.averages
    ]
    for update in updates:
        memory.add(*update)
