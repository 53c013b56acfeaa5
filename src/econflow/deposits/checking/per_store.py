"""What the check remembers of each store from day to day."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from econflow.deposits.model_file import State
from econflow.deposits.panel import Array


class _Start(NamedTuple):
    value: Any
    shape: tuple[int, ...]


def start(value: Any, *shape: int) -> Any:
    """Declares an array with one entry a store, and what that is for a new store."""
    return _Start(value, shape)


class PerStore:
    """The declared arrays are saved under their names, so to rename one is to change the model's format."""

    declared: ClassVar[dict[str, _Start]]

    def __init_subclass__(cls) -> None:
        cls.declared = {name: each for name, each in vars(cls).items() if isinstance(each, _Start)}

    def __init__(self, positions: Array, state: State | None = None, **starts: Array) -> None:
        """`positions` says where each store stands in the `state`, or is -1.

        `starts` override the declared. An array that the `state` is too old to have starts anew.
        """
        known, self._starts = positions >= 0, starts
        for name, (value, shape) in self.declared.items():
            first = np.asarray(starts.get(name, value))
            values = np.full((len(positions), *(first.shape or shape)), first)
            if state and name in state:
                values[known] = state[name][positions[known]]
            setattr(self, name, values)

    def reset(self, stores: int | list[int]) -> None:
        for name, (value, _) in self.declared.items():
            getattr(self, name)[stores] = self._starts.get(name, value)

    def state(self) -> State:
        return {name: getattr(self, name).copy() for name in self.declared}


def decay(half_life: float) -> float:
    return 0.5 ** (1 / half_life)


def step(observations: Array, half_life: float, prior: float) -> Array:
    """How far a moving average goes towards a new value: as a plain mean does, until that is too slow."""
    return np.maximum(1 / (observations + prior + 1), 1 - decay(half_life))
