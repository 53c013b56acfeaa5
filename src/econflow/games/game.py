"""The repeated game: payoffs, observation errors, discount and length."""

import math
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from econflow.settings import Settings

MAX_ROUNDS = 100_000
MAX_ENDLESS_DISCOUNT = 0.9999
# With no last round, we look ahead until all later rounds together weigh less than this.
NEGLIGIBLE = 1e-9
_DISTANT = 2000  # rounds, up to which planning each of them is quick

Probability = Annotated[float, Field(ge=0, le=1)]
Payoff = Annotated[float, Field(ge=-1e12, le=1e12)]


class Game(Settings):
    """Payoffs follow what is played. Both players see the same, possibly wrong, pair of actions."""

    reward: Payoff = 1.0
    sucker: Payoff = -1.0
    temptation: Payoff = 2.0
    punishment: Payoff = 0.0
    error_d: Probability = 0.15  # a cooperation is seen as a defection
    error_c: Probability = 0.0  # a defection is seen as a cooperation
    discount: float = Field(0.95, gt=0, le=1)
    rounds: int | None = Field(60, ge=1, le=MAX_ROUNDS)  # None: no last round

    @model_validator(mode="after")
    def _endless_games_discount(self) -> Self:
        if self.rounds is None and self.discount > MAX_ENDLESS_DISCOUNT:
            raise ValueError(
                f"A game with no last round needs a discount of at most {MAX_ENDLESS_DISCOUNT}. "
                "Lower it, or give a number of rounds."
            )
        return self

    def but(self, **changes: Any) -> "Game":
        return Game(**{**self.model_dump(), **changes})

    def without_distant_end(self) -> "Game":
        """The game with no last round, if the last is so far off that no score can tell the two apart."""
        far = self.rounds and self.rounds > _DISTANT and self.discount**self.rounds < NEGLIGIBLE
        return self.but(rounds=None) if far else self

    @property
    def payoffs(self) -> np.ndarray:
        """payoffs[own action, other's action]"""
        return np.array([[self.reward, self.sucker], [self.temptation, self.punishment]])

    @property
    def horizon(self) -> int:
        """The number of rounds that count."""
        return self.rounds or math.ceil(math.log(NEGLIGIBLE) / math.log(self.discount))

    @property
    def weights(self) -> np.ndarray:
        """Each round's share in the score, which is thus a discounted mean payoff."""
        weights = self.discount ** np.arange(self.horizon)
        return weights / weights.sum()

    def seen_defecting(self, defect: Any) -> Any:
        """The chance to be seen defecting, given the chance to defect."""
        return defect * (1 - self.error_c) + (1 - defect) * self.error_d

    def remark(self) -> str | None:
        """Why these payoffs are no prisoner's dilemma, if they are none."""
        if not self.temptation > self.reward > self.punishment > self.sucker:
            condition = "temptation > reward > punishment > sucker"
        elif not 2 * self.reward > self.temptation + self.sucker:
            condition = "2 * reward > temptation + sucker"
        else:
            return None
        return f"These payoffs are no prisoner's dilemma, which needs {condition}. The results still hold."

    def describe(self) -> str:
        length = f"{self.rounds:,} round{'s' * (self.rounds > 1)}" if self.rounds else "no last round"
        return (
            f"{length}, discount {self.discount:g}, payoffs R={self.reward:g} S={self.sucker:g} "
            f"T={self.temptation:g} P={self.punishment:g}, C seen as D with chance {self.error_d:g}, "
            f"D seen as C with chance {self.error_c:g}"
        )
