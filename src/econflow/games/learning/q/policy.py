"""Players that act on Q-values. The runs share a batch's games evenly, one run after the other."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from econflow.games.archives import Arrays
from econflow.games.game import Game
from econflow.games.learning.q.approximators import Approximator
from econflow.games.learning.q.exploration import ByKind, explore
from econflow.games.learning.q.features import Features, History
from econflow.games.learning.q.settings import QSettings


@dataclass
class _Recall:
    history: History
    rng: np.random.Generator
    hidden: dict[str, Any] = field(default_factory=dict)

    def features(self, runs: int) -> Features:
        """As pieces of one step."""
        return self.history.features().each(
            lambda part: part.reshape(runs, len(part) // runs, 1, part.shape[1])
        )

    def ask(self, name: str, model: Approximator, features: Features) -> np.ndarray:
        values, self.hidden[name] = model.values(features, self.hidden.get(name))
        return values[:, :, 0]


@dataclass
class Greedy:
    """Takes the action with the higher value."""

    settings: QSettings
    game: Game  # the one it learned in, whose payoffs enter a feature
    model: Approximator
    runs: int
    slowness = 20

    def start(self, games: int, rng: np.random.Generator) -> _Recall:
        return _Recall(History(games, self.settings, self.game), rng)

    def act(self, memory: _Recall, turn: int) -> np.ndarray:
        values = memory.ask("current", self.model, memory.features(self.runs))
        return _prefers_defecting(values).ravel().astype(np.float32)

    def update(self, memory: _Recall, seen: np.ndarray, played: np.ndarray) -> _Recall:
        memory.history.add(seen, played)
        return memory

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        header = {"kind": "q", "settings": self.settings.model_dump(), "game": self.game.model_dump()}
        return header, self.model.state(0)


@dataclass
class BlockPlayer(Greedy):
    """Plays one block: each run's first games explore, and its last is the best model's if there is one."""

    exploring: int
    strengths: ByKind
    helpers: dict[Any, Approximator]
    best: Approximator | None
    blame: ByKind = field(default_factory=dict)

    def act(self, memory: _Recall, turn: int) -> np.ndarray:
        features, some = memory.features(self.runs), np.s_[:, : self.exploring]
        values = memory.ask("current", self.model, features)
        defects = _prefers_defecting(values)
        hints = {kind: memory.ask(kind, model, features)[some] for kind, model in self.helpers.items()}
        defects[some], blame = explore(
            values[some], hints, self.strengths, self.settings.boltzmann, memory.rng
        )
        self.blame = {kind: self.blame.get(kind, 0) + lost for kind, lost in blame.items()}
        if self.best:
            last = features.each(lambda part: part[:, -1:])
            defects[:, -1:] = _prefers_defecting(memory.ask("best", self.best, last))
        return defects.ravel().astype(np.float32)


def _prefers_defecting(values: np.ndarray) -> np.ndarray:
    return values[..., 1] > values[..., 0]
