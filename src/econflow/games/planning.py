"""Optimal play against a table: a Markov decision problem over the opponent's states.

    Q[a, s] = reward[a, s] + discount * sum over sights o of P(o | s, a) * V[after[s, o]]

See Puterman, "Markov Decision Processes", chapters 4 and 6.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

import numpy as np

from econflow.games.game import Game
from econflow.games.side import whole
from econflow.games.table import Table

# Changes the rewards[action, state] of one round, as for states that are not known.
Adjustment = Callable[[np.ndarray], np.ndarray]
_DENSE_STATES, _DIRECT_SOLVE_STATES = 150, 2000  # up to which each kind of solver is quickest


@dataclass(frozen=True)
class Plan:
    score: float
    chances: np.ndarray  # [turn, action, state], with one turn if there is no last round


def best_plan(opponent: Table, game: Game, adjust: Adjustment | None = None) -> Plan:
    """The best score against the table, and the actions that reach it. Ties go to the earlier action."""
    chances = np.empty((game.rounds or 1, game.own.count - 1, opponent.states), bool)
    least = tolerance(game)
    for turn, values in action_values(opponent, game, adjust):
        row = chances[turn]
        for place, best in enumerate(accumulate(values[:-1], np.maximum)):
            np.greater(values[place + 1], best + least, out=row[place])
            if place:
                row[:place] &= ~row[place]
    return Plan(float(values[:, 0].max() * first_weight(game)), chances)


def first_weight(game: Game) -> float:
    """What turns a discounted sum of payoffs into a score."""
    return float(game.weights[0]) if game.rounds else 1 - game.discount


def action_values(
    opponent: Table, game: Game, adjust: Adjustment | None = None, own: Table | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """Each round's Q[action, state], from the last round to the first.

    Later rounds are played optimally, or else as by `own`, whose states are the opponent's.
    """
    after = np.ascontiguousarray(opponent.after.T)
    stage, value = _Round(opponent.row(game.horizon - 1), after, game, adjust), np.zeros(opponent.states)
    if game.rounds is None:
        yield (
            0,
            stage.back_up(stage.evaluate(whole(own.row(0)), value))
            if own
            else _policy_iteration(stage, game),
        )
        return
    for turn in reversed(range(game.rounds)):
        if len(opponent.chances) > 1:
            stage = _Round(opponent.row(turn), after, game, adjust)
        values = stage.back_up(value)
        value = value_of(own.row(turn), values) if own else reduce(np.maximum, values)
        yield turn, values


def value_of(chances: np.ndarray, values: np.ndarray) -> np.ndarray:
    """V[state] of a mixed action, from Q[action, state]."""
    return values[0] + (chances * (values[1:] - values[0])).sum(axis=0)


class _Round:
    """One round against the opponent, in all of its states. An action is one that is meant."""

    def __init__(self, chances: np.ndarray, after: np.ndarray, game: Game, adjust: Adjustment | None) -> None:
        played, self.shown = game.other.played_and_shown(chances)
        rewards = game.own.trembles @ game.payoffs @ played
        self.rewards = adjust(rewards) if adjust else rewards
        self.after = after.reshape(game.other.count, game.own.count, -1)
        self.sight = game.discount * game.own.sightings  # [my action, how I am seen]

    def back_up(self, value: np.ndarray) -> np.ndarray:
        return self.rewards + self.sight @ np.einsum("os,oms->ms", self.shown, value.take(self.after))

    def evaluate(self, policy: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """Solve V = r + discount * P V for fixed chances policy[action, state] of every action."""
        states, chances = len(guess), self.shown[:, None] * (self.sight.T @ policy)
        rewards, occurs = (self.rewards * policy).sum(axis=0), np.nonzero(chances)
        origins, targets = occurs[2], self.after[occurs]
        if states <= _DENSE_STATES:
            moves = np.bincount(origins * states + targets, chances[occurs], states**2)
            return np.linalg.solve(np.eye(states) - moves.reshape(states, states), rewards)
        from scipy import sparse
        from scipy.sparse import linalg

        moves = sparse.csr_array((chances[occurs], (origins, targets)), shape=(states, states))
        system = sparse.eye_array(states, format="csr") - moves
        # Factorising fills a large, well connected table in; iterating is slow only on thin ones.
        if states > _DIRECT_SOLVE_STATES:
            value, failed = linalg.gmres(system, rewards, guess, rtol=1e-13, restart=30, maxiter=30)
            if not failed:
                return value
        return linalg.spsolve(system, rewards)


def _policy_iteration(stage: _Round, game: Game) -> np.ndarray:
    actions = stage.rewards.argmax(axis=0)
    value, states = np.zeros(len(actions)), np.arange(len(actions))
    least = tolerance(game) / (1 - game.discount)
    while True:
        value = stage.evaluate(np.equal.outer(np.arange(game.own.count), actions), value)
        values = stage.back_up(value)
        if (values.max(axis=0) <= values[actions, states] + least).all():
            return values
        # Looking further ahead is cheap, and saves solves along chains of states.
        for _ in range(20):
            values = stage.back_up(values.max(axis=0))
        actions = values.argmax(axis=0)


def tolerance(game: Game) -> float:
    """A difference in payoffs that is only a rounding error."""
    return 1e-11 * float(np.abs(game.payoffs).max())
