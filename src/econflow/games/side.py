"""One player's part in a round, in numbers.

A mixed action is an array [action, ...] of the chances of each action but the first, which has the rest.
In the dilemma, that is the chance to defect.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np


def trembled(chances: np.ndarray, tremble: Any) -> np.ndarray:
    """A hand that trembles plays any of the other actions alike."""
    return chances * (1 - tremble) + (1 - chances) * (tremble / len(chances))


def whole(chances: np.ndarray) -> np.ndarray:
    """With the first action's chance too."""
    return np.concatenate([1 - chances.sum(axis=0, keepdims=True), chances])


def pure(actions: np.ndarray, count: int) -> np.ndarray:
    """The mixed actions that play these for certain."""
    return np.equal.outer(np.arange(1, count), actions)


class Error(NamedTuple):
    """A wrong signal, among those on one side of the action that is played."""

    played: int
    is_later: bool  # in the order of the actions
    flip: int  # the bits in which it differs from the next nearer signal
    chance: float  # of this signal, or one further off


@dataclass(frozen=True, eq=False)
class Side:
    actions: tuple[str, ...]
    payoffs: np.ndarray  # [own action, other's action]
    signals: np.ndarray  # [played, seen]
    tremble: float
    cooperation: int  # the actions that stand for C and D
    defection: int

    @cached_property
    def count(self) -> int:
        return len(self.actions)

    @cached_property
    def trembles(self) -> np.ndarray:
        """[meant, played]"""
        return np.where(np.eye(self.count), 1 - self.tremble, self.tremble / (self.count - 1))

    @cached_property
    def sightings(self) -> np.ndarray:
        """[meant, seen]"""
        return self.trembles @ self.signals

    @cached_property
    def errors(self) -> list[Error]:
        errors = []
        for played, row in enumerate(self.signals):
            for way in (-1, 1):
                wrong = [seen for seen in np.flatnonzero(row).tolist()[::way] if way * (seen - played) > 0]
                chances = row[wrong][::-1].cumsum()[::-1].tolist()
                for before, seen, chance in zip([played, *wrong], wrong, chances, strict=False):
                    errors.append(Error(played, way > 0, before ^ seen, chance))
        return errors

    @cached_property
    def radix(self) -> np.unsignedinteger:
        """The number of actions, in the smallest type that holds every sight."""
        return np.min_scalar_type(self.payoffs.size - 1).type(self.count)

    @cached_property
    def _affine(self) -> tuple[np.ndarray, np.ndarray]:
        table = np.hstack([self.trembles, self.sightings])
        return table[0][:, None], np.ascontiguousarray((table[1:] - table[0]).T)

    def played_and_shown(self, chances: np.ndarray) -> np.ndarray:
        """The chances [0, action, state] of every action and [1, ...] of every signal, for what is meant."""
        first, changes = self._affine
        both = np.dot(changes, chances)
        both += first
        return both.reshape(2, self.count, -1)

    def shown(self, chances: np.ndarray) -> np.ndarray:
        return self.played_and_shown(chances)[1]
