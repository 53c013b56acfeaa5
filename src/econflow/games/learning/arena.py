"""A learner's only access to its opponent. Every game counts against the budget."""

import math
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player
from econflow.games.simulation import record

# Training games end once all later rounds together weigh less than this.
_NEGLIGIBLE = 1e-3


class Experience(NamedTuple):
    """What a learner knows of finished games, as arrays [game, turn]."""

    seen: np.ndarray  # the public sights
    played: np.ndarray  # its own actions
    rewards: np.ndarray

    @classmethod
    def none(cls, rounds: int) -> "Experience":
        return cls(*(np.zeros((0, rounds), kind) for kind in (np.uint8, bool, float)))

    def joined(self, later: "Experience") -> "Experience":
        return Experience(*(np.concatenate(parts) for parts in zip(self, later, strict=True)))


def training_rounds(game: Game) -> int:
    if game.discount == 1:
        return game.horizon
    return min(game.horizon, math.ceil(math.log(_NEGLIGIBLE) / math.log(game.discount)))


class Arena:
    """For each of `runs` independent runs, which play a batch's games one run after the other."""

    def __init__(self, opponent: Player, game: Game, budget: int, runs: int = 1) -> None:
        self.game, self.budget, self.used, self.runs = game, budget, 0, runs
        self.rounds = training_rounds(game)
        self._opponent = opponent

    @property
    def left(self) -> int:
        return self.budget - self.used

    def play(self, player: Player, games: int, rng: np.random.Generator) -> Experience:
        if games > self.left:
            raise RuntimeError(f"A learner asked for {games} games with {self.left} left.")
        self.used += games
        moves = record(player, self._opponent, self.game.but(rounds=self.rounds), self.runs * games, rng)
        return Experience(moves.seen(self.game), moves.own, moves.rewards(self.game))

    def watch(self, games: int, rng: np.random.Generator) -> Experience:
        """Recorded games of the opponent against itself."""
        return self.play(self._opponent, games, rng)
