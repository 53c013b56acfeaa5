"""Follow a policy, but leave it now and then."""

from dataclasses import dataclass

import numpy as np

from econflow.games.side import trembled
from econflow.games.table import Table

_Memory = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Explorer:
    """Each game deviates at one of the `rates`. Half of them begin to do so only in a random round,
    so that the later play of an unforgiving opponent is explored too."""

    policy: Table
    rates: tuple[float, ...]
    rounds: int

    def start(self, games: int, rng: np.random.Generator) -> _Memory:
        onsets = (rng.random(games) < 0.5) * rng.integers(1 + 2 * self.rounds // 3, size=games)
        return self.policy.start(games, rng), np.resize(rng.permutation(self.rates), games), onsets

    def act(self, memory: _Memory, turn: int) -> np.ndarray:
        states, rates, onsets = memory
        return trembled(np.atleast_2d(self.policy.act(states, turn)), rates * (turn >= onsets))

    def update(self, memory: _Memory, seen: np.ndarray, played: np.ndarray) -> _Memory:
        return self.policy.update(memory[0], seen, played), *memory[1:]
