"""Play many games at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player, affordable

BATCH = 16_384  # games whose arrays fit the processor's cache
MAX_GAMES = 10_000_000


class Moves(NamedTuple):
    """What both players did, and what both saw. True is a defection."""

    own: np.ndarray
    other: np.ndarray
    own_seen: np.ndarray
    other_seen: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        return sight(self.own_seen, self.other_seen)

    def rewards(self, game: Game) -> np.ndarray:
        return game.payoffs.take(sight(self.own, self.other))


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


def sight(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    return 2 * own.view(np.uint8) + other.view(np.uint8)


def draw(defect: np.ndarray, game: Game, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Actions, and how they are seen. One number decides both: errors lie at the ends of its range."""
    luck = rng.random(len(defect), np.float32)
    played = luck < defect
    seen = played & (luck >= defect * game.error_c) if game.error_c else played
    return played, seen | (1 - luck <= (1 - defect) * game.error_d)


class Games:
    """A batch of games against one opponent, played round by round."""

    def __init__(self, opponent: Player, game: Game, games: int, rng: np.random.Generator) -> None:
        self.opponent, self.game, self.rng = opponent, game, rng
        self.memory = opponent.start(games, rng)
        self.turn = 0

    def step(self, defect: np.ndarray) -> Moves:
        own, own_seen = draw(defect, self.game, self.rng)
        other, other_seen = draw(self.opponent.act(self.memory, self.turn), self.game, self.rng)
        self.memory = self.opponent.update(self.memory, sight(other_seen, own_seen), other)
        self.turn += 1
        return Moves(own, other, own_seen, other_seen)


def play(first: Player, second: Player, game: Game, games: int, rng: np.random.Generator) -> Iterator[Moves]:
    """Each round's moves, from the first player's side."""
    batch = Games(second, game, games, rng)
    memory = first.start(games, rng)
    for turn in range(game.horizon):
        moves = batch.step(first.act(memory, turn))
        memory = first.update(memory, moves.seen, moves.own)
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
    own, other, both = np.zeros((3, games))
    for weight, moves in zip(game.weights, play(first, second, game, games, rng), strict=True):
        own += weight * moves.own
        other += weight * moves.other
        both += weight * (moves.own & moves.other)
    return results_from(own, other, both, game)


def results_from(own: np.ndarray, other: np.ndarray, both: np.ndarray, game: Game) -> np.ndarray:
    """Both scores and both cooperation rates, from the weighted shares of rounds with defections."""
    shares = np.array([1 - own - other + both, other - both, own - both, both])
    return np.array([game.payoffs.ravel() @ shares, game.payoffs.T.ravel() @ shares, 1 - own, 1 - other])
