"""Strategies that are named by their parameters."""

import math
from dataclasses import dataclass

import numpy as np

from econflow.errors import InputError
from econflow.games.game import Game

_ROUNDING = 1e-12


@dataclass(frozen=True)
class MemoryOne:
    """Its state is its chance to cooperate."""

    after: tuple[float, ...]  # CC, CD, DC and DD, as seen and with its own action first
    start: float

    def act(self, cooperate: float) -> dict[str, float]:
        return {"C": cooperate, "D": 1 - cooperate}

    def update(self, cooperate: float, own: str, other: str) -> float:
        return self.after[2 * (own == "D") + (other == "D")]


def memory_one(parameters: str) -> MemoryOne:
    usage = (
        "Write memory-one:1,0,1,0 with the chances to cooperate after CC, CD, DC and DD, each from 0 to 1. "
        "A fifth is the chance in the first round."
    )
    chances = _numbers(parameters, (4, 5), usage)
    if not all(0 <= chance <= 1 for chance in chances):
        raise InputError(usage)
    return MemoryOne(tuple(chances[:4]), [*chances, 1.0][4])


def zero_determinant(parameters: str, game: Game) -> MemoryOne:
    """In the long run and without noise, its score less the baseline is `factor` times the other's.

    See Press and Dyson, "Iterated Prisoner's Dilemma contains strategies that dominate any evolutionary
    opponent". The default baseline, the payoff of mutual defection, makes it their extortion.
    """
    usage = "Write zero-determinant:FACTOR, and if you like add ,BASELINE and then ,PHI."
    factor, *more = _numbers(parameters, (1, 2, 3), usage)
    own, other = ([side.cooperation, side.defection] for side in (game.own, game.other))
    mine, theirs = (table[np.ix_(own, other)].ravel() for table in (game.payoffs, game.other.payoffs.T))
    own_baseline, other_baseline = (more[0], more[0]) if more else (mine[-1], theirs[-1])
    pull, repeating = (mine - own_baseline) - factor * (theirs - other_baseline), np.array([1, 1, 0, 0])
    changes = pull * (1 - 2 * repeating)  # the chances to change its action, for a phi of 1
    if changes.min() < -_ROUNDING or changes.max() <= 0:
        raise InputError(
            f"No strategy enforces zero-determinant:{parameters} in this game. In a dilemma, take a factor "
            "of at least 1, and a baseline between the payoffs of mutual defection and mutual cooperation."
        )
    highest = 1 / changes.max()
    if not 0 < (phi := more[1] if len(more) > 1 else highest / 2) <= highest + _ROUNDING:
        raise InputError(f"For zero-determinant:{parameters}, phi must be above 0 and at most {highest:.6g}.")
    return MemoryOne(tuple(np.clip(repeating + phi * pull, 0, 1).tolist()), 1.0)


def _numbers(parameters: str, counts: tuple[int, ...], usage: str) -> list[float]:
    """Decimals, or fractions such as 11/13."""
    try:
        numbers = [
            float(a) / float(b or 1) for a, _, b in (part.partition("/") for part in parameters.split(","))
        ]
    except (ValueError, ZeroDivisionError):
        raise InputError(usage) from None
    if len(numbers) not in counts or not all(map(math.isfinite, numbers)):
        raise InputError(usage)
    return numbers
