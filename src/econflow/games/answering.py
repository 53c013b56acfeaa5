"""All that a report says of one opponent."""

from typing import Any, NamedTuple

from econflow.errors import InputError
from econflow.games.explanation import Explanation, explain
from econflow.games.game import MAX_ENDLESS_DISCOUNT, Game
from econflow.games.incentives import incentives
from econflow.games.opponents import Opponent
from econflow.games.solving import Solution, solve
from econflow.games.table import Table


class Answer(NamedTuple):
    name: str
    summary: dict[str, Any]  # of the solution and the incentives
    explanation: Explanation
    endless: dict[str, Any] | None  # the same with no last round


def judged(
    opponent: Opponent, game: Game, solution: Solution, partner: Opponent | None = None
) -> dict[str, Any]:
    return solution.summary() | incentives(opponent, game, solution, partner).summary()


def described(
    opponent: Opponent, game: Game, solution: Solution, seed: int = 0, partner: Opponent | None = None
) -> Answer:
    explanation = explain(solution.answer, opponent.player, game, seed, solution.stand_in)
    endless = _without_last_round(opponent, game, seed, partner) if solution.against_partner else None
    return Answer(opponent.name, judged(opponent, game, solution, partner), explanation, endless)


def _without_last_round(
    opponent: Opponent, game: Game, seed: int, partner: Opponent | None
) -> dict[str, Any] | None:
    """The summary if this game had no end. None if it has none already, or it cannot be solved exactly.

    Defecting in a known last round always pays, so only here can a cooperative strategy be an equilibrium.
    """

    def are_tables() -> bool:
        return all(isinstance(each.player, Table) for each in (opponent, partner or opponent))

    if game.rounds is None or game.discount > MAX_ENDLESS_DISCOUNT or not are_tables():
        return None
    game = game.but(rounds=None)
    try:
        opponent, partner = opponent.in_game(game), partner and partner.in_game(game.swapped())
    except InputError:  # as for a strategy that counts on a last round
        return None
    return judged(opponent, game, solve(opponent, game, seed, partner), partner) if are_tables() else None
