"""The best answer to an opponent, and how much it gains over the opponent's own play."""

import math
from dataclasses import dataclass
from typing import Any

from econflow.games.approximation import candidate_answers, upper_bound
from econflow.games.game import NEGLIGIBLE, Game
from econflow.games.matches import match
from econflow.games.opponents import Opponent
from econflow.games.planning import best_plan
from econflow.games.players import Player, affordable
from econflow.games.simulation import Outcome, simulate
from econflow.games.table import Table

# Simulated rounds: to choose among answers, and then, in new games, to score the chosen one.
_CHOOSING_ROUNDS, _SCORING_ROUNDS = 600_000, 9_000_000


@dataclass(frozen=True)
class Solution:
    """Unless `exact`, `best_answer` is the simulated score of `answer`, and the optimum may be higher."""

    answer: Table
    best_answer: float
    standard_error: float
    upper_bound: float
    exact: bool
    method: str
    against_itself: Outcome
    stand_in: Table | None = None  # for an opponent that is no table

    @property
    def self_play(self) -> float:
        return sum(self.against_itself.scores) / 2

    @property
    def exploitability(self) -> float:
        """Never below 0, since the strategy itself is one of the answers."""
        return excess(self.best_answer, self.self_play)

    @property
    def is_equilibrium(self) -> bool:
        """Proven, up to the weight of the rounds that a listing with no last round leaves out."""
        scale = max(1, abs(self.best_answer))
        return self.exact and self.against_itself.exact and self.exploitability <= 100 * NEGLIGIBLE * scale

    def summary(self) -> dict[str, Any]:
        return {
            "best_answer": self.best_answer,
            "self_play": self.self_play,
            "exploitability": self.exploitability,
            "equilibrium": self.is_equilibrium,
            "exact": self.exact,
            "standard_error": self.standard_error,
            "upper_bound": self.upper_bound,
            "self_play_error": max(self.against_itself.errors),
            "states": self.answer.states,
            "method": self.method,
        }


def excess(score: float, other: float) -> float:
    """How much higher `score` is: 0 if it is lower, or higher by a rounding error only."""
    return 0.0 if math.isclose(score, other, rel_tol=1e-12) else max(0.0, score - other)


def solve(opponent: Opponent, game: Game, seed: int = 0) -> Solution:
    player = opponent.player
    games = _games(_SCORING_ROUNDS, player, game)
    against_itself = match(player, player, game, max(2, games // 3), seed)
    if isinstance(player, Table):
        plan = best_plan(player, game)
        method = "backward induction" if game.rounds else "policy iteration"
        answer = player.answered_by(plan.defect)
        return Solution(answer, plan.score, 0.0, plan.score, True, method, against_itself)
    trials = _games(_CHOOSING_ROUNDS, player, game)
    method, answer, stand_in = max(
        candidate_answers(opponent, game),
        key=lambda found: simulate(found.answer, player, game, trials, seed + 1).scores[0],
    )
    outcome = simulate(answer, player, game, games, seed + 2)
    bound = upper_bound(opponent, game)
    score = min(outcome.scores[0], bound)
    return Solution(answer, score, outcome.errors[0], bound, False, method, against_itself, stand_in)


def _games(rounds: int, player: Player, game: Game) -> int:
    return max(10, affordable(rounds // max(game.horizon, 60), player))
