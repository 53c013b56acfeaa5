"""The final score of a policy. Nothing is learned or chosen from these games."""

from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.matches import exact_match
from econflow.games.planning import action_values
from econflow.games.players import Player, affordable
from econflow.games.simulation import BATCH, Games, estimate, simulate
from econflow.games.table import Table

MAX_ERROR = 0.001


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
    return _optimum_less_regret(policy, opponent, game, games, np.random.default_rng(seed), max_error)


def _optimum_less_regret(
    policy: Player, opponent: Table, game: Game, games: int, rng: np.random.Generator, max_error: float
) -> Score:
    """Any policy's score is the optimum less its expected sum of V - Q, which luck hardly touches.

    This is the performance difference lemma of Kakade and Langford, "Approximately Optimal Approximate
    Reinforcement Learning".
    """
    advantages = {}  # of defecting
    for turn, values in action_values(opponent, game):
        advantages[turn] = (values[1] - values[0]).astype(np.float32)
    optimum = float(values[:, 0].max() * game.weights[0])

    def sample(games: int) -> np.ndarray:
        batch, memory, regret = Games(opponent, game, games, rng), policy.start(games, rng), np.zeros(games)
        for turn, weight in enumerate(game.weights):
            advantage, defect = advantages[turn if game.rounds else 0][batch.memory], policy.act(memory, turn)
            regret += weight * (np.maximum(advantage, 0) - defect * advantage)
            moves = batch.step(defect)
            memory = policy.update(memory, moves.seen, moves.own)
        return regret[None]

    mean, error, _ = estimate(sample, games, affordable(BATCH, policy), max_error)
    return Score(optimum - mean[0], error[0])
