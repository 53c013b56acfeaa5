"""The repeated game: a stage game, its noise, the discount and the length."""

import math
from dataclasses import fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from econflow.games.named_games import DILEMMA, TwoByTwo, stage_game
from econflow.games.side import Side
from econflow.games.stage_game import Payoff, Probability, StageGame
from econflow.settings import Settings

MAX_ROUNDS = 100_000
MAX_ENDLESS_DISCOUNT = 0.9999
# With no last round, we look ahead until all later rounds together weigh less than this.
NEGLIGIBLE = 1e-9
_DISTANT = 2000  # rounds, up to which planning each of them is quick
LETTERS = ("C", "D")


class Game(Settings):
    """Payoffs follow what is played. Both players see the same, possibly wrong, pair of actions.

    A game is told from one player's side, and the opponent is the other. `swapped` changes sides.
    """

    stage: StageGame | None = None  # or its name or file. None: the dilemma, with these payoffs
    reward: Payoff = 1.0
    sucker: Payoff = -1.0
    temptation: Payoff = 2.0
    punishment: Payoff = 0.0
    error_d: Probability = 0.15  # a cooperation is seen as a defection
    error_c: Probability = 0.0  # a defection is seen as a cooperation
    tremble: Probability = 0.0  # a player plays another action than it means to
    other_tremble: Probability | None = None  # the opponent's, if it differs
    seat: int = Field(1, ge=1, le=2)  # the player of the stage game from whose side it is told
    discount: float = Field(0.95, gt=0, le=1)
    rounds: int | None = Field(60, ge=1, le=MAX_ROUNDS)  # None: no last round

    @model_validator(mode="before")
    @classmethod
    def _with_the_stages_noise(cls, values: Any) -> Any:
        if not isinstance(values, dict) or (stage := values.get("stage")) is None:
            return values
        if stage == DILEMMA:
            return values | {"stage": None}
        if not isinstance(stage, StageGame):
            stage = StageGame(**stage) if isinstance(stage, dict) else stage_game(str(stage))
        return {"error_d": 0.0, "tremble": stage.tremble} | values | {"stage": stage}

    @model_validator(mode="after")
    def _options_suit_the_stage(self) -> Self:
        for name in TwoByTwo.model_fields if self.stage else ():
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is a payoff of the dilemma. Leave it out for another game.")
        if (self.error_d or self.error_c) and not self.takes_errors:
            raise ValueError(
                "error_d and error_c are for games with the two actions C and D, and no signals of their "
                "own. Leave them out, and give this game a tremble, or signals in its file."
            )
        return self

    @model_validator(mode="after")
    def _endless_games_discount(self) -> Self:
        if self.rounds is None and self.discount > MAX_ENDLESS_DISCOUNT:
            raise ValueError(
                f"A game with no last round needs a discount of at most {MAX_ENDLESS_DISCOUNT}. "
                "Lower it, or give a number of rounds."
            )
        return self

    def but(self, **changes: Any) -> "Game":
        return Game(**{name: getattr(self, name) for name in Game.model_fields} | changes)

    def swapped(self) -> "Game":
        """The same game from the opponent's side."""
        if self.is_symmetric:
            return self
        others = None if self.other_tremble is None else self.tremble
        return self.but(seat=3 - self.seat, tremble=self.other.tremble, other_tremble=others)

    def without_distant_end(self) -> "Game":
        """The game with no last round, if the last is so far off that no score can tell the two apart."""
        far = self.rounds and self.rounds > _DISTANT and self.discount**self.rounds < NEGLIGIBLE
        return self.but(rounds=None) if far else self

    @cached_property
    def _sides(self) -> list[Side]:
        payoffs = {name: getattr(self, name) for name in TwoByTwo.model_fields}
        stage = self.stage or TwoByTwo(**payoffs).stage(DILEMMA)
        errors = np.array([[1 - self.error_d, self.error_d], [self.error_c, 1 - self.error_c]])
        signals = [errors] * 2 if self.takes_errors else stage.signal_tables()
        tables, (cooperation, defection) = stage.payoff_tables(), stage.roles()
        trembles = self.tremble, self.tremble if self.other_tremble is None else self.other_tremble
        return [
            Side(stage.both_actions[p], tables[p], signals[p], tremble, cooperation[p], defection[p])
            for p, tremble in zip((self.seat - 1, 2 - self.seat), trembles, strict=True)
        ]

    @cached_property
    def own(self) -> Side:
        return self._sides[0]

    @cached_property
    def other(self) -> Side:
        return self._sides[1]

    @property
    def actions(self) -> tuple[str, ...]:
        return self.own.actions

    @property
    def payoffs(self) -> np.ndarray:
        """payoffs[own action, other's action]"""
        return self.own.payoffs

    @property
    def sights(self) -> int:
        """The pairs of actions that a round can show."""
        return self.payoffs.size

    @cached_property
    def is_symmetric(self) -> bool:
        return all(map(np.array_equal, *(_settings_of(side) for side in self._sides)))

    @property
    def has_letters(self) -> bool:
        """Whether each player has just the actions C and D, as in the dilemma."""
        return not self.stage or self.stage.both_actions == (LETTERS, LETTERS)

    @property
    def takes_errors(self) -> bool:
        return self.has_letters and not (self.stage and (self.stage.signals or self.stage.second_signals))

    @property
    def horizon(self) -> int:
        """The number of rounds that count."""
        return self.rounds or math.ceil(math.log(NEGLIGIBLE) / math.log(self.discount))

    @property
    def weights(self) -> np.ndarray:
        """Each round's share in the score, which is thus a discounted mean payoff."""
        weights = self.discount ** np.arange(self.horizon)
        return weights / weights.sum()

    def remark(self) -> str | None:
        """Why these payoffs are no prisoner's dilemma, if they are none."""
        if self.stage:
            return None
        if not self.temptation > self.reward > self.punishment > self.sucker:
            condition = "temptation > reward > punishment > sucker"
        elif not 2 * self.reward > self.temptation + self.sucker:
            condition = "2 * reward > temptation + sucker"
        else:
            return None
        return f"These payoffs are no prisoner's dilemma, which needs {condition}. The results still hold."

    def describe(self) -> str:
        length = f"{self.rounds:,} round{'s' * (self.rounds > 1)}" if self.rounds else "no last round"
        parts = [length, f"discount {self.discount:g}"]
        if self.stage:
            counts = " and ".join(dict.fromkeys(str(len(actions)) for actions in self.stage.both_actions))
            parts += [f"the game {self.stage.name} with {counts} actions"]
        else:
            parts += [
                f"payoffs R={self.reward:g} S={self.sucker:g} T={self.temptation:g} P={self.punishment:g}"
            ]
        if not self.stage or self.error_d or self.error_c:
            parts += [
                f"C seen as D with chance {self.error_d:g}",
                f"D seen as C with chance {self.error_c:g}",
            ]
        elif self.own.errors or self.other.errors:
            parts += ["noisy signals"]
        if any(trembles := dict.fromkeys(side.tremble for side in self._sides)):
            parts += [f"trembles with chance {' and '.join(f'{tremble:g}' for tremble in trembles)}"]
        return ", ".join(parts)


def _settings_of(side: Side) -> list[Any]:
    return [getattr(side, field.name) for field in fields(side)]
