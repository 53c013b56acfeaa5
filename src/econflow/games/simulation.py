"""Play many games at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player, affordable
from econflow.games.side import Side, trembled

BATCH = 16_384  # games whose arrays fit the processor's cache
MAX_GAMES = 10_000_000


class Moves(NamedTuple):
    """The numbers of what both players did, and of what both saw. With two actions, True is the second."""

    own: np.ndarray
    other: np.ndarray
    own_seen: np.ndarray
    other_seen: np.ndarray

    def seen(self, game: Game) -> np.ndarray:
        return sight(self.own_seen, self.other_seen, game.other)

    def rewards(self, game: Game) -> np.ndarray:
        return game.payoffs.take(sight(self.own, self.other, game.other))


@dataclass(frozen=True)
class Outcome:
    """Expected results of a match, for its first and its second player."""

    scores: tuple[float, float]
    cooperation: tuple[float, float]  # shares of rounds, weighted as in the score
    errors: tuple[float, float] = (0.0, 0.0)  # standard errors of the scores
    games: int = 0  # simulated

    @property
    def exact(self) -> bool:
        return self.games == 0


def sight(own: np.ndarray, other: np.ndarray, others: Side) -> np.ndarray:
    return others.radix * own.view(np.uint8) + other.view(np.uint8)


def draw(chances: np.ndarray, side: Side, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Actions, and how they are seen. One number decides both.

    The actions share its range, from the last at 0 to the first at 1. Errors lie at the ends of their part.
    """
    chances = chances.reshape(side.count - 1, -1)
    chances = trembled(chances, side.tremble) if side.tremble else chances
    luck = rng.random(chances.shape[1], np.float32)
    edges: list[Any] = [0, chances[-1]]
    seen = played = luck < edges[1]
    while len(edges) < side.count:
        edges.append(edges[-1] + chances[-len(edges)])
        seen = played = played.view(np.uint8) + (luck < edges[-1])
    for action, is_later, flip, chance in side.errors:
        bottom, top = edges[-action - 1], edges[-action] if action else 1
        width = (top - bottom) * chance
        is_wrong = top - luck <= width if is_later else luck - bottom < width
        # A small error at an end of the whole range cannot reach into another action's part.
        if 0 < action < side.count - 1 or chance > 0.5:
            is_wrong &= played == action
        seen = seen ^ (is_wrong if flip == 1 else is_wrong * np.uint8(flip))
    return played, seen


class Games:
    """A batch of games against one opponent, played round by round."""

    def __init__(self, opponent: Player, game: Game, games: int, rng: np.random.Generator) -> None:
        self.opponent, self.game, self.rng = opponent, game, rng
        self.memory = opponent.start(games, rng)
        self.turn = 0

    def step(self, chances: np.ndarray) -> Moves:
        own, own_seen = draw(chances, self.game.own, self.rng)
        other, other_seen = draw(self.opponent.act(self.memory, self.turn), self.game.other, self.rng)
        self.memory = self.opponent.update(self.memory, sight(other_seen, own_seen, self.game.own), other)
        self.turn += 1
        return Moves(own, other, own_seen, other_seen)


def play(first: Player, second: Player, game: Game, games: int, rng: np.random.Generator) -> Iterator[Moves]:
    """Each round's moves, from the first player's side."""
    batch = Games(second, game, games, rng)
    memory = first.start(games, rng)
    for turn in range(game.horizon):
        moves = batch.step(first.act(memory, turn))
        memory = first.update(memory, moves.seen(game), moves.own)
        yield moves


def record(first: Player, second: Player, game: Game, games: int, rng: np.random.Generator) -> Moves:
    """Whole games, as arrays [game, turn]."""
    rounds = play(first, second, game, games, rng)
    return Moves(*(np.stack(part, axis=1) for part in zip(*rounds, strict=True)))


def simulate(
    first: Player, second: Player, game: Game, games: int, seed: int = 0, max_error: float | None = None
) -> Outcome:
    """Play `games` games, and as many more as bring the first score's standard error to `max_error`."""
    rng = np.random.default_rng(seed)
    batch = affordable(BATCH, first, second)
    mean, error, played = estimate(lambda n: _results(first, second, game, n, rng), games, batch, max_error)
    return Outcome((mean[0], mean[1]), (mean[2], mean[3]), (error[0], error[1]), played)


def estimate(
    sample: Callable[[int], np.ndarray], games: int, batch: int, max_error: float | None
) -> tuple[list[float], list[float], int]:
    """Means and standard errors of the rows of `sample(games)`, and the number of games it took."""
    sums, squares, played = np.zeros(1), np.zeros(1), 0
    while played < games:
        results = sample(min(games - played, batch))
        sums, squares = sums + results.sum(axis=1), squares + (results**2).sum(axis=1)
        played += results.shape[1]
        means = sums / played
        errors = np.sqrt(np.maximum(squares / played - means**2, 0) / max(played - 1, 1))
        if played == games and max_error and errors[0] > max_error:
            games = max(games, min(int(1.05 * played * (errors[0] / max_error) ** 2) + 1, MAX_GAMES))
    return means.tolist(), errors.tolist(), played


def _results(first: Player, second: Player, game: Game, games: int, rng: np.random.Generator) -> np.ndarray:
    """Both scores in each game, and both players' mean shares of cooperation."""
    payoffs = np.column_stack([game.payoffs.ravel(), game.other.payoffs.T.ravel()])
    scores, cooperation, rounds = np.zeros(2 * games), np.zeros(2), play(first, second, game, games, rng)
    step = max(1, 2 * BATCH // games)  # rounds that are added up at once
    for weights in np.split(game.weights, range(step, game.horizon, step)):
        own, other = (
            np.array(part).view(np.uint8) for part in list(zip(*islice(rounds, step), strict=True))[:2]
        )
        scores += np.dot(weights, payoffs.take(sight(own, other, game.other), axis=0).reshape(len(own), -1))
        for place, cooperates in enumerate([own == game.own.cooperation, other == game.other.cooperation]):
            cooperation[place] += np.dot(weights, [np.count_nonzero(row) for row in cooperates])
    return np.vstack([scores.reshape(-1, 2).T, np.outer(cooperation, np.full(games, 1 / games))])
