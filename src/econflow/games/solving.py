"""The best answer to an opponent, and how much it gains over the opponent's own play."""

import math
from dataclasses import dataclass, replace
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
    against_partner: Outcome | None  # from the partner's side; None if the strategy plays one side only
    stand_in: Table | None = None  # for an opponent that is no table
    reverse: "Solution | None" = None  # the best answer to the partner, unless that is the opponent's twin

    @property
    def self_play(self) -> float | None:
        """The score that the best answer is measured against."""
        if self.against_partner is None:
            return None
        return self.against_partner.scores[0] if self.reverse else sum(self.against_partner.scores) / 2

    @property
    def exploitability(self) -> float | None:
        """Never below 0, since the partner is one of the answers."""
        return None if self.self_play is None else excess(self.best_answer, self.self_play)

    @property
    def partner_exploitability(self) -> float | None:
        """What the opponent's side gains by its own best answer."""
        if self.reverse and self.against_partner:
            return excess(self.reverse.best_answer, self.against_partner.scores[1])
        return self.exploitability

    @property
    def is_equilibrium(self) -> bool:
        """Proven, up to the weight of the rounds that a listing with no last round leaves out."""
        reverse, outcome = self.reverse or self, self.against_partner
        if not (self.exact and reverse.exact and outcome and outcome.exact):
            return False
        scale = max(1, abs(self.best_answer), abs(reverse.best_answer))
        return max(self.exploitability or 0, self.partner_exploitability or 0) <= 100 * NEGLIGIBLE * scale

    def summary(self) -> dict[str, Any]:
        return {
            "best_answer": self.best_answer,
            "self_play": self.self_play,
            "exploitability": self.exploitability,
            "partner_exploitability": self.partner_exploitability,
            "equilibrium": self.is_equilibrium,
            "exact": self.exact,
            "standard_error": self.standard_error,
            "upper_bound": self.upper_bound,
            "self_play_error": max(self.against_partner.errors) if self.against_partner else None,
            "states": self.answer.states,
            "method": self.method,
        }


def excess(score: float, other: float) -> float:
    """How much higher `score` is: 0 if it is lower, or higher by a rounding error only."""
    return 0.0 if math.isclose(score, other, rel_tol=1e-12) else max(0.0, score - other)


def solve(opponent: Opponent, game: Game, seed: int = 0, partner: Opponent | None = None) -> Solution:
    """The answer takes the place of the `partner`, which by default follows the opponent's own strategy."""
    solution, partner = best_answer(opponent, game, seed), partner or opponent.as_partner(game)
    if partner is None:
        return solution
    games = min(_games(_SCORING_ROUNDS, each.player, game) for each in (opponent, partner))
    outcome = match(partner.player, opponent.player, game, max(2, games // 3), seed)
    reverse = None if partner is opponent else best_answer(partner, game.swapped(), seed)
    return replace(solution, against_partner=outcome, reverse=reverse)


def best_answer(opponent: Opponent, game: Game, seed: int) -> Solution:
    player = opponent.player
    if isinstance(player, Table):
        plan = best_plan(player, game)
        method = "backward induction" if game.rounds else "policy iteration"
        answer = player.answered_by(plan.chances)
        return Solution(answer, plan.score, 0.0, plan.score, True, method, None)
    trials = _games(_CHOOSING_ROUNDS, player, game)
    method, answer, stand_in = max(
        candidate_answers(opponent, game),
        key=lambda found: simulate(found.answer, player, game, trials, seed + 1).scores[0],
    )
    outcome = simulate(answer, player, game, _games(_SCORING_ROUNDS, player, game), seed + 2)
    bound = upper_bound(opponent, game)
    score = min(outcome.scores[0], bound)
    return Solution(answer, score, outcome.errors[0], bound, False, method, None, stand_in)


def _games(rounds: int, player: Player, game: Game) -> int:
    return max(10, affordable(rounds // max(game.horizon, 60), player))
