"""All that a report says of one opponent."""

from typing import Any, NamedTuple

from econflow.games.explanation import Explanation, explain
from econflow.games.game import MAX_ENDLESS_DISCOUNT, Game
from econflow.games.opponents import Opponent, load_opponent
from econflow.games.solving import Solution, solve
from econflow.games.table import Table


class Answer(NamedTuple):
    name: str
    summary: dict[str, Any]  # of the solution
    explanation: Explanation
    endless: dict[str, Any] | None  # the same with no last round


def described(opponent: Opponent, game: Game, solution: Solution, seed: int = 0) -> Answer:
    explanation = explain(solution.answer, opponent.player, game, seed, solution.stand_in)
    endless = _without_last_round(opponent, game, seed)
    return Answer(opponent.name, solution.summary(), explanation, endless.summary() if endless else None)


def _without_last_round(opponent: Opponent, game: Game, seed: int) -> Solution | None:
    """The solution if this game had no end. None if it has none already, or the states cannot be listed.

    Defecting in a known last round always pays, so only here can a cooperative strategy be an equilibrium.
    """
    if game.rounds is None or game.discount > MAX_ENDLESS_DISCOUNT or not isinstance(opponent.player, Table):
        return None
    opponent = load_opponent(opponent.name, game := game.but(rounds=None), opponent.max_states)
    return solve(opponent, game, seed) if isinstance(opponent.player, Table) else None
