"""Two softmax reinforcement learners in a repeated game of two actions.

Each player scores an action by the payoffs that it has earned, weighting the round s rounds ago by
memory^s. Only the difference matters. With x = sensitivity * (score of C - score of D),

    P(C) = 1 / (1 + exp(-x)),        x <- memory * (x + increment of the outcome).
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, field_validator

from econflow.settings import Settings

Array = NDArray[Any]

OUTCOMES = ("cc", "cd", "dc", "dd")
MAX_MAGNITUDE = 1e9


def _for_each_player(value: Any) -> Any:
    values = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if len(values) not in (1, 2):
        raise ValueError("Give one value for both players, or one for each.")
    try:
        if all(math.isfinite(float(each)) for each in values):
            return values[0], values[-1]
    except (TypeError, ValueError):
        pass
    raise ValueError(f"Give finite numbers, not {', '.join(map(str, values))}.")


def _four_payoffs(value: Any) -> Any:
    if not isinstance(value, list | tuple | np.ndarray) or len(value) != 4:
        raise ValueError("Give four numbers: reward, sucker's payoff, temptation and punishment.")
    return value


Pair = Annotated[tuple[float, float], BeforeValidator(_for_each_player)]
Payoffs = Annotated[tuple[float, float, float, float], BeforeValidator(_four_payoffs)]


class Learners(Settings):
    """The players and their game. `memory` and `sensitivity` take one value, or one for each player.

    Payoffs are a player's own, after CC, CD, DC and DD with that player's action first (R, S, T, P).
    The second player has the same ones unless `second_payoffs` is given. The defaults are the paper's.
    """

    memory: Pair
    sensitivity: Pair = (0.5, 0.5)
    payoffs: Payoffs = (1.0, -2.0, 2.0, 0.0)
    second_payoffs: Payoffs | None = None

    @field_validator("memory")
    @classmethod
    def _memory_is_a_share(cls, pair: tuple[float, float]) -> tuple[float, float]:
        for value in pair:
            if not 0 <= value <= 1:
                raise ValueError(f"Give a value from 0 to 1, not {value:g}.")
        return pair

    @field_validator("sensitivity")
    @classmethod
    def _sensitivity_is_not_negative(cls, pair: tuple[float, float]) -> tuple[float, float]:
        if min(pair) < 0:
            raise ValueError(f"Give 0 or more, not {min(pair):g}.")
        return pair

    @field_validator("sensitivity", "payoffs", "second_payoffs")
    @classmethod
    def _scores_stay_finite(cls, values: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if values and max(map(abs, values)) > MAX_MAGNITUDE:
            raise ValueError(f"Give values of at most {MAX_MAGNITUDE:g} in size.")
        return values

    @property
    def increments(self) -> Array:
        """What each outcome adds to each player's score difference, as [player, outcome]."""
        signs = np.array([1, 1, -1, -1])
        first = signs * self.payoffs
        second = (signs * (self.second_payoffs or self.payoffs))[[0, 2, 1, 3]]
        return np.array([first, second]) * np.array(self.sensitivity)[:, None] + 0.0

    def letters(self) -> tuple[Array, Array]:
        """Merge the outcomes that both players remember alike, as CD and DC in the paper's game.

        Returns the increments as [player, letter], and the 0/1 matrix [outcome, letter].
        """
        increments, letter = np.unique(self.increments, axis=1, return_inverse=True)
        return increments, np.eye(increments.shape[1])[letter.ravel()]


def outcome_chances(first: Array, second: Array) -> Array:
    """The chances of CC, CD, DC and DD, on a new last axis, at these score differences."""
    # D gets its own logistic: 1 - P(C) would round a rare defection to none.
    with np.errstate(over="ignore"):
        mine, theirs = ([1 / (1 + np.exp(-x)), 1 / (1 + np.exp(x))] for x in (first, second))
    chances = np.empty((*np.broadcast_shapes(np.shape(first), np.shape(second)), 4))
    for outcome in range(4):
        np.multiply(mine[outcome // 2], theirs[outcome % 2], out=chances[..., outcome])
    return chances
