"""A mix of opponents, of which one is drawn unseen, as a single strategy.

By Kuhn's theorem it plays as a strategy that acts by its own posterior over which member it is. The public
history decides that posterior, so the best answer to that strategy is the best answer to the mix.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from econflow.errors import InputError
from econflow.games.game import Game
from econflow.games.opponents import Opponent, listed
from econflow.games.side import whole
from econflow.games.strategy import IMPOSSIBLE, Rules
from econflow.games.table import Table

# Log likelihoods are whole multiples of this, so the order of the evidence makes no new states.
_UNIT = 2.0**-36
# The round, and for each member that is still possible its number, state and log likelihood.
_State = tuple[int, tuple[tuple[int, int, int], ...]]


class _Posterior:
    def __init__(self, tables: list[Table], weights: Sequence[float], game: Game) -> None:
        self.tables, self.weights, self.game = tables, weights, game
        self.last_change = max(len(table.chances) for table in tables) - 1
        self.start: _State = 0, tuple((member, 0, 0) for member in range(len(tables)))
        self.plays = cache(self._plays)

    def _plays(self, member: int, turn: int, state: int) -> tuple[np.ndarray, list[int | None]]:
        """The chances of its actions, and the evidence of each signal."""
        chances = self.tables[member].row(turn)[:, [state]].astype(float)
        shown = self.game.own.shown(chances)[:, 0].tolist()
        return whole(chances)[:, 0], [round(math.log(p) / _UNIT) if p > IMPOSSIBLE else None for p in shown]

    def act(self, state: _State) -> dict[str, float]:
        turn, members = state
        odds = [self.weights[member] * math.exp(evidence * _UNIT) for member, _, evidence in members]
        mixed = np.dot(odds, [self.plays(member, turn, own)[0] for member, own, _ in members]).clip(0)
        return dict(zip(self.game.actions, (mixed / mixed.sum()).tolist(), strict=True))

    def update(self, state: _State, own: str, other: str) -> _State:
        (turn, members), seen = state, self.game.actions.index(own)
        sight = seen * self.game.other.count + self.game.other.actions.index(other)
        moved = [(member, int(self.tables[member].after[at, sight]), sum_) for member, at, sum_ in members]
        news = [self.plays(member, turn, at)[1][seen] for member, at, _ in members]
        # What no member would have shown tells nothing about which it is.
        left = [
            (m, at, sum_ + new) for (m, at, sum_), new in zip(moved, news, strict=True) if new is not None
        ]
        most = max(evidence for *_, evidence in left or moved)
        return min(turn + 1, self.last_change), tuple((m, at, sum_ - most) for m, at, sum_ in left or moved)


def mix(members: Sequence[Opponent], game: Game, weights: Sequence[float] | None = None) -> Opponent:
    """Each member is drawn with a chance in proportion to its weight. The default is equal chances."""
    weights = [1.0] * len(members) if weights is None else weights
    if len(weights) != len(members) or not all(0 < weight < math.inf for weight in weights):
        raise InputError(f"Give a weight above 0 for each of the {len(members)} opponents.")
    if len(members) == 1:
        return members[0]
    tables = [member.player for member in members if isinstance(member.player, Table)]
    if unlisted := [member.name for member in members if not isinstance(member.player, Table)]:
        raise InputError(
            f"The states of {' and '.join(unlisted)} cannot be listed, so a mix with that cannot be solved. "
            "Use `econflow games learn`, which answers any mix."
        )
    names, own_side = [member.name for member in members], game.swapped()
    rules = Rules(f"a mix of {', '.join(names)}", _Posterior(tables, weights, own_side), own_side)
    found = listed(rules, min(member.max_states for member in members))
    return replace(found, load=partial(_in_game, members, weights), is_mix=True)


def _in_game(members: Sequence[Opponent], weights: Sequence[float], game: Game) -> Opponent:
    return mix([member.in_game(game) for member in members], game, weights)
