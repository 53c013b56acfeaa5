"""The learning methods, by name."""

from typing import Any, Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from econflow.errors import InputError, did_you_mean
from econflow.games.archives import Arrays
from econflow.games.learning.arena import Arena
from econflow.games.learning.q.learner import QLearner
from econflow.games.learning.q.settings import THESIS_METHODS, QSettings
from econflow.games.players import Player
from econflow.settings import Settings

DEFAULT_METHOD = "default"
# Each method's usual number of games, as in the thesis.
METHODS = {DEFAULT_METHOD: 700, "xgboost": 700, "lstm": 2100, "q-learning": 600}


class Learner(Protocol):
    def advance(self, rng: np.random.Generator) -> None:
        """Play some of the games that are left, and learn from them."""

    def policy(self) -> Player: ...

    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...


class Training(Settings):
    method: str = DEFAULT_METHOD
    games: int | None = Field(None, ge=1, le=100_000)  # None: the method's usual number
    seed: int = Field(0, ge=0)
    switches: dict[str, Any] = Field(default_factory=dict)  # changes to a Q-learning method's settings

    @model_validator(mode="after")
    def _known_method(self) -> Self:
        if self.method not in METHODS:
            raise ValueError(f"Unknown method '{self.method}'. {did_you_mean(self.method, METHODS)}")
        if self.method != DEFAULT_METHOD:
            self.q_settings()
        elif self.switches:
            raise ValueError(f"The default method has no switches. Choose from: {', '.join(THESIS_METHODS)}.")
        return self

    @property
    def budget(self) -> int:
        return self.games or METHODS[self.method]

    @property
    def recorded_games(self) -> int:
        """Those of self-play with which a Q-learner's memory starts."""
        return 0 if self.method == DEFAULT_METHOD else self.q_settings().recorded_games(self.budget)

    def q_settings(self) -> QSettings:
        return QSettings(**{**THESIS_METHODS[self.method], **self.switches})

    def new_learner(self, arena: Arena) -> Learner:
        if self.method != DEFAULT_METHOD:
            if not (arena.game.has_letters and arena.game.is_symmetric):
                raise InputError(
                    "The thesis's methods need a game like the dilemma: the same for both players, with the "
                    "actions C and D. The default method learns any game."
                )
            return QLearner(arena, self.q_settings(), self.seed)
        from econflow.games.learning.modelling.learner import ModelLearner

        return ModelLearner(arena, self.seed)
