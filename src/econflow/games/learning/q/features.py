"""Feature selection (section 3.7): what an approximator is told about the game so far."""

import numpy as np

from econflow.games.game import Game
from econflow.games.learning.arena import Experience
from econflow.games.learning.q.settings import QSettings

# The main encoding holds the first and the last 60 rounds, which is all of the thesis's game.
_MAIN_ROUNDS = 60
OWN_SEEN, OTHER_SEEN, OWN_PLAYED = range(3)


class History:
    """A batch of games so far. A cooperation is 1, a defection -1, and a round not yet played 0."""

    def __init__(self, games: int, settings: QSettings, game: Game) -> None:
        self.kind, self.payoffs = settings.features, game.payoffs.ravel()
        window = {"main": _MAIN_ROUNDS, "harper": 2, "last": settings.last_rounds}[self.kind]
        self.first, self.last = np.zeros((2, games, window, 3), np.float32)
        self.sights = np.zeros((games, 4), np.float32)  # how often each pair of actions was seen
        self.turn = 0
        # Trees grow twice as fast on defections alone, and the round's number tells them the rest.
        self.cooperation = float((self.kind, settings.approximator) != ("main", "xgboost"))

    def add(self, seen: np.ndarray, played: np.ndarray) -> None:
        latest = np.where(np.stack([seen >> 1, seen & 1, played], axis=1), -1, np.float32(self.cooperation))
        if self.turn < self.first.shape[1]:
            self.first[:, self.turn] = latest
        self.last = np.concatenate([latest[:, None], self.last[:, :-1]], axis=1)
        self.sights[np.arange(len(seen)), seen] += 1
        self.turn += 1

    def features(self) -> np.ndarray:
        games, turn = len(self.last), self.turn
        if self.kind == "last":
            return self.last.reshape(games, -1)
        own, other = self.sights[:, 2] + self.sights[:, 3], self.sights[:, 1] + self.sights[:, 3]
        if self.kind == "harper":
            rounds = [self.first[..., :OWN_PLAYED], self.last[..., :OWN_PLAYED]]
            counts = [turn - own, own, turn - other, other]
        else:
            rounds, so_far = [self.first, self.last], max(turn, 1)
            apparent_reward = np.abs(self.sights @ self.payoffs) / so_far
            counts = [np.full(games, turn), other / so_far, other, own / so_far, own, own - other]
            counts += [(own + 1) / (other + 1), apparent_reward]
        parts = [part.reshape(games, -1) for part in rounds]
        return np.concatenate([*parts, np.stack(counts, axis=1)], axis=1, dtype=np.float32)


def encode(experience: Experience, settings: QSettings, game: Game) -> np.ndarray:
    """features[game, turn], before each round and after the last."""
    history = History(len(experience.seen), settings, game)
    rows = [history.features()]
    for seen, played in zip(experience.seen.T, experience.played.T, strict=True):
        history.add(seen, played)
        rows.append(history.features())
    return np.stack(rows, axis=1)
