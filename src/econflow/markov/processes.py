"""Processes whose next outcome depends on a history: the learners, or one that a user supplies."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from econflow.errors import InputError
from econflow.markov.learners import Array, Learners, outcome_chances

BATCH = 1 << 16


@dataclass(frozen=True)
class Process:
    """`chances(k)` is the table [history of k letters, outcome]. The oldest letter varies slowest.

    A history records letters; `spelling` [outcome, letter] says which one each outcome leaves.
    """

    chances: Callable[[int], Array]
    spelling: Array

    @property
    def letters(self) -> int:
        return self.spelling.shape[1]

    @classmethod
    def from_learners(cls, learners: Learners) -> "Process":
        increments, spelling = learners.letters()
        memory = np.array(learners.memory)[:, None, None]

        def chances(length: int) -> Array:
            scores = np.zeros((2, 1))
            for _ in range(length):
                scores = (memory * (scores[:, :, None] + increments[:, None])).reshape(2, -1)
            table = np.empty((scores.shape[1], 4))
            for start in range(0, len(table), BATCH):
                table[start : start + BATCH] = outcome_chances(*scores[:, start : start + BATCH])
            return table

        return cls(chances, spelling)

    @classmethod
    def from_rule(cls, rule: Callable[[Any], Any], outcomes: int, *, vectorised: bool = False) -> "Process":
        """`rule(history)` gives the chances of outcomes 0, 1, ... after a tuple of them, oldest first.

        A `vectorised` rule takes an array [history, round] and returns [history, outcome].
        """
        if outcomes < 2:
            raise InputError(f"A process needs at least 2 outcomes, not {outcomes}.")

        def chances(length: int) -> Array:
            if not vectorised:
                histories = itertools.product(range(outcomes), repeat=length)
                return _checked([rule(history) for history in histories], outcomes, length)
            count, places = outcomes**length, outcomes ** np.arange(length)[::-1]
            batches = np.array_split(np.arange(count), count // BATCH + 1)
            rows = [rule(batch[:, None] // places % outcomes) for batch in batches]
            return _checked(np.concatenate(rows), outcomes, length)

        return cls(chances, np.eye(outcomes))


def _checked(rows: Any, outcomes: int, length: int) -> Array:
    try:
        table = np.array(rows, dtype=float)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.shape != (outcomes**length, outcomes):
        raise InputError(f"The rule must return {outcomes} numbers for each history, one for each outcome.")
    sound = (table >= 0).all(axis=1) & (np.abs(table.sum(axis=1) - 1) < 1e-6)
    if not sound.all():
        row = int(sound.argmin())
        history = tuple(map(int, np.unravel_index(row, (outcomes,) * length)))
        raise InputError(
            f"After the history {history} the rule gives {table[row].tolist()}. "
            "Chances must be 0 or more and add up to 1."
        )
    return table / table.sum(axis=1, keepdims=True)
