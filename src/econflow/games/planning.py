"""Optimal play against a table: a Markov decision problem over the opponent's states.

    Q[a, s] = reward[a, s] + discount * sum over sights o of P(o | s, a) * V[after[s, o]]

See Puterman, "Markov Decision Processes", chapters 4 and 6.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from econflow.games.game import Game
from econflow.games.table import Table

# Changes the rewards[action, state] of one round, as for states that are not known.
Adjustment = Callable[[np.ndarray], np.ndarray]
_DIRECT_SOLVE_STATES = 2000


@dataclass(frozen=True)
class Plan:
    score: float
    defect: np.ndarray  # [turn, state], with one row if there is no last round


def best_plan(opponent: Table, game: Game, adjust: Adjustment | None = None) -> Plan:
    """The best score against the table, and the actions that reach it. Ties go to cooperation."""
    defect = np.empty((game.rounds or 1, opponent.states), bool)
    tolerance = _tolerance(game)
    for turn, values in action_values(opponent, game, adjust):
        np.greater(values[1], values[0] + tolerance, out=defect[turn])
    scale = game.weights[0] if game.rounds else 1 - game.discount
    return Plan(float(values[:, 0].max() * scale), defect)


def action_values(
    opponent: Table, game: Game, adjust: Adjustment | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """Each round's optimal Q[action, state], from the last round to the first."""
    after = np.ascontiguousarray(opponent.after.T)
    stage = _Stage(opponent.row(game.horizon - 1), after, game, adjust)
    if game.rounds is None:
        yield 0, _policy_iteration(stage, game)
        return
    value = np.zeros(opponent.states)
    for turn in reversed(range(game.rounds)):
        if len(opponent.defect) > 1:
            stage = _Stage(opponent.row(turn), after, game, adjust)
        values = stage.back_up(value)
        value = np.maximum(values[0], values[1])
        yield turn, values


class _Stage:
    """One round against the opponent, in all of its states."""

    def __init__(self, defect: np.ndarray, after: np.ndarray, game: Game, adjust: Adjustment | None) -> None:
        defect = defect.astype(float)
        rewards = game.payoffs @ np.stack([1 - defect, defect])
        self.rewards = adjust(rewards) if adjust else rewards
        self.after = after
        self.shown = game.seen_defecting(defect)
        mine = game.seen_defecting(np.arange(2.0))
        self.sight = game.discount * np.stack([1 - mine, mine], axis=1)  # [my action, how I am seen]

    def back_up(self, value: np.ndarray) -> np.ndarray:
        later = value.take(self.after)
        return self.rewards + self.sight @ (later[:2] + self.shown * (later[2:] - later[:2]))

    def evaluate(self, actions: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """Solve V = r + discount * P V for a fixed action in each state."""
        from scipy import sparse
        from scipy.sparse import linalg

        states = np.arange(len(actions))
        mine = self.sight[actions].T
        chances = np.concatenate([(1 - self.shown) * mine, self.shown * mine])
        places = (np.tile(states, 4), self.after.ravel())
        moves = sparse.csr_array((chances.ravel(), places), shape=(len(states), len(states)))
        system, rewards = sparse.eye_array(len(states), format="csr") - moves, self.rewards[actions, states]
        # Factorising fills a large, well connected table in; iterating is slow only on thin ones.
        if len(states) > _DIRECT_SOLVE_STATES:
            value, failed = linalg.gmres(system, rewards, guess, rtol=1e-13, restart=30, maxiter=30)
            if not failed:
                return value
        return linalg.spsolve(system, rewards)


def _policy_iteration(stage: _Stage, game: Game) -> np.ndarray:
    value = np.zeros(len(stage.shown))
    actions = stage.rewards.argmax(axis=0)
    states = np.arange(len(actions))
    tolerance = _tolerance(game) / (1 - game.discount)
    while True:
        value = stage.evaluate(actions, value)
        values = stage.back_up(value)
        if (values.max(axis=0) <= values[actions, states] + tolerance).all():
            return values
        # Looking further ahead is cheap, and saves solves along chains of states.
        for _ in range(20):
            values = stage.back_up(values.max(axis=0))
        actions = values.argmax(axis=0)


def _tolerance(game: Game) -> float:
    return 1e-11 * float(np.abs(game.payoffs).max())
