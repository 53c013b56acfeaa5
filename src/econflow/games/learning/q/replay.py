"""Experience replay (section 3.8) and the targets of Q-switching (section 3.4)."""

from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.learning.arena import Experience
from econflow.games.learning.q.features import encode
from econflow.games.learning.q.settings import QSettings


class Batch(NamedTuple):
    """Runs of consecutive rounds, as arrays [run, step]. `features` goes one step further."""

    features: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    returns: np.ndarray  # what the rest of that game brought, discounted
    goes_on: np.ndarray  # False in a game's last round


class Memory:
    def __init__(self, settings: QSettings, game: Game, rounds: int) -> None:
        self.settings, self.game, self.rounds = settings, game, rounds
        self.games = Experience.none(rounds)
        self.features: list[np.ndarray] = []

    def add(self, new: Experience) -> None:
        self.games = self.games.joined(new)
        self.features += list(encode(new, self.settings, self.game))

    def forget_some(self, rng: np.random.Generator) -> None:
        """When the memory is full, drop a random tenth of it, but never the latest block."""
        held, block = len(self.features), self.settings.block_games
        if held > self.settings.memory_blocks * block:
            dropped = rng.choice(held - block, min(max(held // 10, block), held - block), replace=False)
            kept = np.delete(np.arange(held), dropped)
            self.games, self.features = self.games.only(kept), [self.features[number] for number in kept]

    def sample(self, rng: np.random.Generator) -> Batch:
        """The latest blocks and a random draw from the rest: single rounds, or whole games for an LSTM."""
        settings = self.settings
        steps = self.rounds if settings.approximator == "lstm" else 1
        runs_a_game = self.rounds // steps
        held, block = len(self.features) * runs_a_game, settings.block_games * runs_a_game
        wanted, forced = (settings.replay_blocks, settings.forced_blocks) if settings.replay else (1, 1)
        size = min(wanted * block, held)
        latest = min(forced * block, size)
        drawn = np.sort(rng.choice(held - latest, size - latest, replace=False))
        games, starts = np.divmod(np.concatenate([drawn, np.arange(held - latest, held)]), runs_a_game)
        places = zip(games.tolist(), starts.tolist(), strict=True)
        features = np.array([self.features[game][start : start + steps + 1] for game, start in places])
        turns = starts[:, None] + np.arange(steps)
        returns = discounted_returns(self.games.rewards, self.game.discount)
        parts = (part[games[:, None], turns] for part in (self.games.played, self.games.rewards, returns))
        actions, rewards, rest = parts
        return Batch(features, actions, rewards, rest, turns + 1 != self.game.rounds)


def discounted_returns(rewards: np.ndarray, discount: float) -> np.ndarray:
    returns = rewards.copy()
    for turn in reversed(range(rewards.shape[1] - 1)):
        returns[:, turn] += discount * returns[:, turn + 1]
    return returns


def taken(values: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.where(actions, values[..., 1], values[..., 0])


def targets(batch: Batch, values: np.ndarray, discount: float, rate: float, monte_carlo: float) -> np.ndarray:
    """Move each Q-value by `rate` towards a mix of its Monte Carlo and its Q-learning target."""
    one_step = batch.rewards + discount * batch.goes_on * values[:, 1:].max(axis=2)
    aim = monte_carlo * batch.returns + (1 - monte_carlo) * one_step
    return (1 - rate) * taken(values[:, :-1], batch.actions) + rate * aim
