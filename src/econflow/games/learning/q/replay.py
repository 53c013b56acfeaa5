"""Experience replay (section 3.8) and the targets of Q-switching (section 3.4)."""

from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.learning.arena import Experience
from econflow.games.learning.q.features import Features, encode
from econflow.games.learning.q.settings import QSettings

# The blocks that fill the memory of the author's plain Q-learning, and the share that it then forgets.
_PLAIN_MEMORY_BLOCKS, _PLAIN_FORGOTTEN = 2, 0.5
_FORGOTTEN = 0.1  # appendix G.1


class Batch(NamedTuple):
    """Pieces of games, as arrays [run, piece, step]. The marks and counts go one step further.

    A piece is a single round, or a whole game for an LSTM.
    """

    marks: np.ndarray
    counts: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    returns: np.ndarray  # what the rest of that game brought, discounted
    goes_on: np.ndarray  # False in a game's last round

    @property
    def features(self) -> Features:
        return Features(self.marks, self.counts)


class Memory:
    """The pieces that each run remembers, the oldest first."""

    def __init__(self, settings: QSettings, game: Game, rounds: int, runs: int) -> None:
        self.settings, self.game, self.runs = settings, game, runs
        self.steps = rounds if settings.approximator == "lstm" else 1
        self.block = settings.block_games * rounds // self.steps  # in pieces
        self.held = 0
        self._shelves = self._pieces(Experience.none(rounds), rounds)

    @property
    def pieces(self) -> Batch:
        return Batch(*(shelf[:, : self.held] for shelf in self._shelves))

    def add(self, games: Experience) -> None:
        """Each run has played the same number of these games, one run after the other."""
        self.add_pieces(self._pieces(games, games.seen.shape[1]))

    def add_pieces(self, pieces: Batch) -> None:
        start, self.held = self.held, self.held + pieces.actions.shape[1]
        if (lacking := self.held - self._shelves.actions.shape[1]) > 0:
            room = [(0, 0), (0, lacking + start // 2), (0, 0), (0, 0)]
            self._shelves = Batch(*(np.pad(shelf, room[: shelf.ndim]) for shelf in self._shelves))
        for shelf, part in zip(self._shelves, pieces, strict=True):
            shelf[:, start : self.held] = part

    def forget_some(self, rng: np.random.Generator) -> None:
        """When the memory is full, drop a random share of all of it (appendix C, step 9).

        Without replay, the fit is on a block's worth of the latest pieces. Forgetting half of a small
        memory lets some older ones in, without which a network unlearns all that the block lacks.
        """
        blocks, share = _PLAIN_MEMORY_BLOCKS, _PLAIN_FORGOTTEN
        if self.settings.replay:
            blocks, share = self.settings.memory_blocks, _FORGOTTEN
        if self.held > blocks * self.block:
            count = min(round((1 - share) * self.held), blocks * self.block)
            kept, self.held = self._taken(self._drawn(self.held, count, rng)), 0
            self.add_pieces(kept)

    def sample(self, rng: np.random.Generator) -> Batch:
        """The latest blocks, and a random draw from the rest."""
        settings, held = self.settings, self.held
        wanted, forced = (settings.replay_blocks, settings.forced_blocks) if settings.replay else (1, 1)
        size = wanted * self.block
        if size >= held:
            return self.pieces
        latest = min(forced * self.block, size)
        newest = np.tile(np.arange(held - latest, held), (self.runs, 1))
        return self._taken(np.hstack([self._drawn(held - latest, size - latest, rng), newest]))

    def _drawn(self, among: int, count: int, rng: np.random.Generator) -> np.ndarray:
        return np.sort([rng.choice(among, count, replace=False, shuffle=False) for _ in range(self.runs)])

    def _taken(self, places: np.ndarray) -> Batch:
        return Batch(*(shelf[np.arange(self.runs)[:, None], places] for shelf in self._shelves))

    def _pieces(self, games: Experience, rounds: int) -> Batch:
        turns = np.arange(0, rounds, self.steps)[:, None] + np.arange(self.steps + 1)
        count = len(games.seen) // self.runs * len(turns)
        goes_on = np.tile(np.arange(1, rounds + 1) != self.game.rounds, (len(games.seen), 1))
        by_round = games.played, games.rewards, discounted_returns(games.rewards, self.game.discount), goes_on
        parts = [part[:, turns] for part in encode(games, self.settings, self.game)]
        parts += [part[:, turns[:, :-1]] for part in by_round]
        return Batch(*(part.reshape(self.runs, count, *part.shape[2:]) for part in parts))


def discounted_returns(rewards: np.ndarray, discount: float) -> np.ndarray:
    returns = rewards.copy()
    for turn in reversed(range(rewards.shape[1] - 1)):
        returns[:, turn] += discount * returns[:, turn + 1]
    return returns


def taken(values: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.where(actions, values[..., 1], values[..., 0])


def targets(batch: Batch, values: np.ndarray, discount: float, rate: float, monte_carlo: float) -> np.ndarray:
    """Move each Q-value by `rate` towards a mix of its Monte Carlo and its Q-learning target."""
    best_next = np.maximum(values[:, :, 1:, 0], values[:, :, 1:, 1])
    one_step = batch.rewards + discount * batch.goes_on * best_next
    aim = monte_carlo * batch.returns + (1 - monte_carlo) * one_step
    return (1 - rate) * taken(values[:, :, :-1], batch.actions) + rate * aim
