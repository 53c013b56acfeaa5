"""The final score of a policy. Nothing is learned or chosen from these games."""

from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.matches import exact_match
from econflow.games.planning import action_values
from econflow.games.players import Player, affordable
from econflow.games.simulation import BATCH, Moves, estimate, record, sight, simulate
from econflow.games.table import Table

MAX_ERROR = 0.001
_RECORDED_ROUNDS = 20_000_000  # held at once, in some 200 MB


class Score(NamedTuple):
    mean: float
    standard_error: float


def evaluate(policy: Player, opponent: Player, game: Game, seed: int, max_error: float = MAX_ERROR) -> Score:
    """Exact between tables, and otherwise simulated until the standard error is at most `max_error`."""
    games = max(100, round(2 / max_error))
    if not isinstance(opponent, Table):
        outcome = simulate(policy, opponent, game, affordable(10 * games, opponent) + 100, seed, max_error)
        return Score(outcome.scores[0], outcome.errors[0])
    if isinstance(policy, Table) and (exact := exact_match(policy, opponent, game)):
        return Score(exact.scores[0], 0.0)
    regret, rng = Regret(opponent, game), np.random.default_rng(seed)
    batch = max(2, min(affordable(BATCH, policy), _RECORDED_ROUNDS // game.horizon))
    mean, error, _ = estimate(
        lambda count: regret.of(record(policy, opponent, game, count, rng))[None], games, batch, max_error
    )
    return Score(regret.optimum - mean[0], error[0])


class Regret:
    """Any policy's score is the optimum less its expected sum of V - Q, which luck hardly touches.

    This is the performance difference lemma of Kakade and Langford, "Approximately Optimal Approximate
    Reinforcement Learning".
    """

    def __init__(self, opponent: Table, game: Game) -> None:
        self.opponent, self.game = opponent, game
        self.losses = {}  # V - Q, by the action that is played
        steady = np.linalg.pinv(game.own.trembles)
        for turn, values in action_values(opponent, game):
            self.losses[turn] = (values.max(axis=0) - steady @ values).astype(np.float32)
        self.optimum = float(values[:, 0].max() * game.weights[0])

    def of(self, moves: Moves) -> np.ndarray:
        """In each of some whole games."""
        states = self.opponent.visits(sight(moves.other_seen, moves.own_seen, self.game.own))
        played, regret = moves.own.view(np.uint8), np.zeros(len(states))
        for turn, weight in enumerate(self.game.weights):
            regret += weight * self.losses[turn if self.game.rounds else 0][played[:, turn], states[:, turn]]
        return regret
