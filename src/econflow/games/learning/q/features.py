"""Feature selection (section 3.7): what an approximator is told about the game so far."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.learning.arena import Experience
from econflow.games.learning.q.settings import QSettings

# The main encoding holds the first and the last 60 rounds, which is all of the thesis's game.
_MAIN_ROUNDS = 60
OWN_SEEN, OTHER_SEEN, OWN_PLAYED = range(3)


class Features(NamedTuple):
    """Two arrays that differ in their last axis only. Most features are marks, which take a byte each."""

    marks: np.ndarray  # of single actions: a cooperation is 1, a defection -1, and a round not yet played 0
    counts: np.ndarray

    def each(self, change: Callable[[np.ndarray], np.ndarray]) -> "Features":
        return Features(change(self.marks), change(self.counts))

    def dense(self) -> np.ndarray:
        return np.concatenate(self, axis=-1, dtype=np.float32)


class History:
    """A batch of games so far."""

    def __init__(self, games: int, settings: QSettings, game: Game) -> None:
        self.kind, self.payoffs = settings.features, game.payoffs.ravel()
        window = {"main": _MAIN_ROUNDS, "harper": 2}.get(self.kind, settings.last_rounds)
        self.first, self.last = np.zeros((2, games, window, 3), np.int8)
        self.sights = np.zeros((games, 4), np.float32)  # how often each pair of actions was seen
        self.turn = 0
        # Trees grow twice as fast on defections alone, and the round's number tells them the rest.
        cooperation = int((self.kind, settings.approximator) != ("main", "xgboost"))
        defections = (np.arange(8)[:, None] >> [2, 1, 0]) & 1
        self.marks = np.where(defections, -1, cooperation).astype(np.int8)  # by 2 * seen + played
        self.marks[:, OWN_PLAYED] *= settings.private_history

    def add(self, seen: np.ndarray, played: np.ndarray) -> None:
        latest = self.marks.take(2 * seen + played, axis=0)
        if self.turn < self.first.shape[1]:
            self.first[:, self.turn] = latest
        self.last = np.concatenate([latest[:, None], self.last[:, :-1]], axis=1)
        self.sights[np.arange(len(seen)), seen] += 1
        self.turn += 1

    def features(self) -> Features:
        games, turn = len(self.last), self.turn
        if self.kind == "last":
            return Features(_flat(self.last), np.zeros((games, 0), np.float32))
        own, other = self.sights[:, 2] + self.sights[:, 3], self.sights[:, 1] + self.sights[:, 3]
        if self.kind == "harper":
            rounds = [self.first[..., :OWN_PLAYED], self.last[..., :OWN_PLAYED]]
            counts = [turn - own, own, turn - other, other]
        else:
            rounds, so_far = [self.first, self.last] if self.kind == "main" else [self.last], max(turn, 1)
            apparent_reward = np.abs(self.sights @ self.payoffs) / so_far
            counts = [np.full(games, turn), other / so_far, other, own / so_far, own, own - other]
            counts += [(own + 1) / (other + 1), apparent_reward]
        marks = np.concatenate([_flat(part) for part in rounds], axis=1)
        return Features(marks, np.array(counts, np.float32).T.copy())


def _flat(rounds: np.ndarray) -> np.ndarray:
    games, window, marks = rounds.shape
    return rounds.reshape(games, window * marks)


def feature_count(settings: QSettings, game: Game) -> int:
    return History(1, settings, game).features().dense().shape[1]


def encode(experience: Experience, settings: QSettings, game: Game) -> Features:
    """features[game, turn], before each round and after the last."""
    history = History(len(experience.seen), settings, game)
    rows = [history.features()]
    for seen, played in zip(experience.seen.T, experience.played.T, strict=True):
        history.add(seen, played)
        rows.append(history.features())
    return Features(*(np.stack(part, axis=1) for part in zip(*rows, strict=True)))
