"""The batched protocol through which everything plays many games at once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

import numpy as np

from econflow.games.strategy import Rules


class Player(Protocol):
    """`memory` is whatever the player keeps about a batch of games. Arrays hold one entry a game."""

    def start(self, games: int, rng: np.random.Generator) -> Any:
        """The memory before the first round."""

    def act(self, memory: Any, turn: int) -> np.ndarray:
        """The chances [action, game] of each action but the first, in round `turn`, which counts from 0.

        With two actions, the first axis may be left out. Called once a round.
        """

    def update(self, memory: Any, seen: np.ndarray, played: np.ndarray) -> Any:
        """The memory after a round in which it really `played`, and which showed a sight.

        That is `own * the other's number of actions + other`, of both actions as they were seen.
        """


def affordable(count: int, *players: Player) -> int:
    """Scale down an amount of work for players that declare a `slowness`, relative to a table's."""
    return max(2, count // max(getattr(player, "slowness", 1) for player in players))


_Shared = tuple[list[Hashable], np.ndarray]


@dataclass(frozen=True)
class Unlisted:
    """Plays a strategy with too many states for a table. Games in the same state share each call."""

    rules: Rules
    slowness: int = 1

    def start(self, games: int, rng: np.random.Generator) -> _Shared:
        return [self.rules.start], np.zeros(games, np.intp)

    def act(self, memory: _Shared, turn: int) -> np.ndarray:
        states, index = memory
        chances = np.fromiter(chain.from_iterable(map(self.rules.chances, states)), np.float32)
        return chances.reshape(len(states), -1).T.take(index, axis=1)

    def update(self, memory: _Shared, seen: np.ndarray, played: np.ndarray) -> _Shared:
        states, index = memory
        sights = self.rules.game.sights
        moves = sights * index + seen
        made = np.flatnonzero(np.bincount(moves))
        numbers: dict[Hashable, int] = {}
        target = np.zeros(sights * len(states), np.intp)
        target[made] = [
            numbers.setdefault(self.rules.after(states[move // sights], move % sights), len(numbers))
            for move in made.tolist()
        ]
        return list(numbers), target[moves]


_Parts = list[tuple[Player, np.ndarray, Any]]


@dataclass(frozen=True)
class Mixture:
    """A pool: each game is against one of its members, drawn at random and not disclosed."""

    members: Sequence[Player]

    @property
    def slowness(self) -> int:
        return max(getattr(member, "slowness", 1) for member in self.members)

    def draw(self, games: int, rng: np.random.Generator) -> np.ndarray:
        return rng.integers(len(self.members), size=games)

    def start(self, games: int, rng: np.random.Generator) -> _Parts:
        drawn = self.draw(games, rng)
        shares = [(member, np.flatnonzero(drawn == number)) for number, member in enumerate(self.members)]
        return [(member, own, member.start(len(own), rng)) for member, own in shares if len(own)]

    def act(self, memory: _Parts, turn: int) -> np.ndarray:
        parts = [(own, np.atleast_2d(member.act(kept, turn))) for member, own, kept in memory]
        chances = np.empty((len(parts[0][1]), sum(len(own) for own, _ in parts)), np.float32)
        for own, part in parts:
            chances[:, own] = part
        return chances

    def update(self, memory: _Parts, seen: np.ndarray, played: np.ndarray) -> _Parts:
        return [(member, own, member.update(kept, seen[own], played[own])) for member, own, kept in memory]


class Lineup(Mixture):
    """Each member takes the same number of a batch's games, one member after the other."""

    def draw(self, games: int, rng: np.random.Generator) -> np.ndarray:
        return np.arange(games) * len(self.members) // games
