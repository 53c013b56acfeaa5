"""Is a pair of strategies an equilibrium after every history, and for which discounts?

It is after every public history just if no single deviation pays after any: this is the one-shot deviation
principle (Mailath and Samuelson, "Repeated Games and Reputations", chapters 2 and 7).
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from econflow.games.game import MAX_ENDLESS_DISCOUNT, Game
from econflow.games.planning import action_values, first_weight, tolerance, value_of
from econflow.games.side import whole
from econflow.games.table import Table

# Of pairs of states times sights: in all, and over the rounds of a game with a last one.
MAX_PAIR_MOVES, MAX_PAIR_ROUNDS = 1_000_000, 12_000_000
# The discounts that are tried first. None is round, where a strategy may hold on a knife's edge only.
_DISCOUNTS = [1e-6, *np.arange(0.0314, 0.97, 0.0491).tolist(), 0.98, 0.993, 0.998, MAX_ENDLESS_DISCOUNT]
_PRECISION = 1e-7


class Deviation(NamedTuple):
    seat: int  # of the player who gains
    history: list[tuple[str, str]]  # that player's action and the other's, as seen in each round before
    action: str
    instead_of: str  # the strategy's likeliest action
    gain: float  # in score, as if that round were the first


class Pair(NamedTuple):
    """Two strategies on one set of states: the pairs of theirs that some history leads to."""

    own: Table
    other: Table

    def swapped(self) -> "Pair":
        return Pair(self.other, self.own)


def joined(own: Table, other: Table, game: Game) -> Pair | None:
    """None if there are too many pairs."""
    room = min(MAX_PAIR_MOVES, MAX_PAIR_ROUNDS // (game.rounds or 1)) // game.sights
    visible = _visible(game)

    def following(pairs: np.ndarray) -> np.ndarray:
        mine, theirs = np.divmod(pairs, other.states)
        return own.after[mine] * other.states + other.after_swapped[theirs]

    known, new = {0}, {0}
    for _ in range((game.rounds or room + 2) - 1):
        new = set(following(np.fromiter(new, np.intp))[:, visible].ravel().tolist()) - known
        known |= new
        if len(known) > room:
            return None
        if not new:
            break
    pairs = np.sort(np.fromiter(known, np.intp))
    # A move to a pair that is not listed comes after the last round or cannot occur, so any pair will do.
    after = np.searchsorted(pairs, following(pairs)).clip(max=len(pairs) - 1)
    mine, theirs = np.divmod(pairs, other.states)
    first = Table(own.chances[..., mine], after)
    return Pair(first, first.answered_by(other.chances[..., theirs]))


def one_shot_gains(pair: Pair, game: Game) -> dict[int, np.ndarray]:
    """By round, gains[action, state] in score from one deviation of the game's own player."""
    weight = first_weight(game)
    return {
        turn: weight * (values - value_of(pair.own.row(turn), values))
        for turn, values in action_values(pair.other, game, own=pair.own)
    }


def best_deviation(pair: Pair, game: Game, seat: int) -> Deviation | None:
    """The single deviation of the game's own player that pays most, after the shortest such history."""
    gains, steps = one_shot_gains(pair, game), _ways(pair.own, game)
    peaks = [gains[turn if game.rounds else 0][:, states].max() for turn, (states, _) in enumerate(steps)]
    if (most := max(peaks)) <= least_gain(game):
        return None
    turn = int(np.argmax(np.array(peaks) >= most - least_gain(game)))
    found = gains[turn if game.rounds else 0][:, steps[turn][0]].T
    place, action = np.argwhere(found >= most - least_gain(game))[0]
    usual = whole(pair.own.row(turn)[:, [steps[turn][0][place]]].astype(float))[:, 0]
    usual[action] = -1
    history = []
    for _, origins in steps[turn:0:-1]:
        place, sight = divmod(origins[place], game.sights)
        own, other = divmod(sight, game.other.count)
        history.append((game.actions[own], game.other.actions[other]))
    return Deviation(seat, history[::-1], game.actions[action], game.actions[usual.argmax()], float(most))


def is_perfect(pair: Pair, game: Game) -> bool:
    """For the game's own player, with no last round."""
    return bool(one_shot_gains(pair, game)[0].max() <= least_gain(game))


def is_best_answer(pair: Pair, game: Game) -> bool:
    """For the game's own player, with no last round."""
    [(_, best)], [(_, own)] = action_values(pair.other, game), action_values(pair.other, game, own=pair.own)
    gain = best[:, 0].max() - value_of(pair.own.row(0), own)[0]
    return bool(first_weight(game) * gain <= least_gain(game))


def sustaining_discounts(holds: Callable[[float], bool], discount: float) -> tuple[float, float] | None:
    """The range of discounts around the game's for which a strategy holds, or else the lowest such range."""
    holds, tried = cache(holds), sorted({*_DISCOUNTS, discount})
    if (inside := next(filter(holds, [discount, *tried]), None)) is None:
        return None

    def edge(outwards: list[float], limit: float) -> float:
        good = inside
        for bad in outwards:
            if holds(bad):
                good = bad
                continue
            while abs(good - bad) > _PRECISION:
                middle = (good + bad) / 2
                good, bad = (middle, bad) if holds(middle) else (good, middle)
            return round(good, 6)
        return limit

    place = tried.index(inside)
    return edge(tried[:place][::-1], 0.0), edge(tried[place + 1 :], 1.0)


def least_gain(game: Game) -> float:
    """Well above the rounding errors of a score."""
    return 10 * tolerance(game)


def _visible(game: Game) -> np.ndarray:
    """The sights that some pair of actions can show."""
    return np.flatnonzero(np.outer(game.own.sightings.sum(axis=0), game.other.sightings.sum(axis=0)))


def _ways(table: Table, game: Game) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each round, the states that can occur, and for each `place in the round before * sights + sight`.

    With no last round, a state stands only in the first round in which it can occur.
    """
    visible, first = _visible(game), np.zeros(1, np.intp)
    steps, is_new = [(first, first)], np.arange(table.states) > 0
    while len(steps) != game.rounds:
        states, places = np.unique(table.after[steps[-1][0]][:, visible], return_index=True)
        if not game.rounds:
            states, places = states[is_new[states]], places[is_new[states]]
            is_new[states] = False
        if not len(states):
            break
        steps.append((states, places // len(visible) * game.sights + visible[places % len(visible)]))
    return steps
