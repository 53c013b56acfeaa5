"""What holds a strategy and its partner to their play, as far as that can be told."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from econflow.errors import InputError
from econflow.games.game import Game
from econflow.games.opponents import Opponent
from econflow.games.perfection import (
    MAX_PAIR_MOVES,
    Deviation,
    Pair,
    best_deviation,
    is_best_answer,
    is_perfect,
    joined,
    sustaining_discounts,
)
from econflow.games.solving import Solution
from econflow.games.table import Table, list_states

_MAX_STATES = 20_000  # of one strategy: more hardly ever make few enough pairs
_MAX_SWEPT_MOVES = 100_000  # pairs times sights, for which some fifty discounts are solved in seconds
_SHOWN_ROUNDS = 6
_TOO_MANY = "Its states after every history are too many to list."

Range = tuple[float, float]


@dataclass(frozen=True)
class Incentives:
    perfect: bool | None
    deviation: Deviation | None = None
    discounts: Range | None = None  # for which it is an equilibrium, in a game with no last round
    perfect_discounts: Range | None = None
    unjudged: str | None = None  # why some of these are not known

    def summary(self) -> dict[str, Any]:
        values: dict[str, Any] = {
            "perfect": self.perfect,
            "deviation": self.deviation and self.deviation._asdict(),
        }
        for name, ends in (("discount", self.discounts), ("perfect_discount", self.perfect_discounts)):
            values |= dict(zip((f"least_{name}", f"greatest_{name}"), ends or (None, None), strict=True))
        return values | {"unjudged": self.unjudged}


def incentives(
    opponent: Opponent, game: Game, solution: Solution, partner: Opponent | None = None
) -> Incentives:
    if not (partner := partner or opponent.as_partner(game)):
        return Incentives(None, unjudged="It plays only one side of this game, and has no partner.")
    try:
        pair = _pair(partner, opponent, game)
    except InputError as error:
        return Incentives(False if _is_exploited(solution) else None, unjudged=str(error))
    sides = [(pair, game)] + [(pair.swapped(), game.swapped())] * (partner is not opponent)
    seats = game.seat, 3 - game.seat
    deviations = [best_deviation(*side, seat) for side, seat in zip(sides, seats, strict=False)]
    deviation = max(filter(None, deviations), key=lambda found: found.gain, default=None)
    if game.rounds:
        return Incentives(not deviation, deviation)
    if pair.own.after.size > _MAX_SWEPT_MOVES:
        return Incentives(not deviation, deviation, unjudged="It has too many states to try other discounts.")

    def discounts(test: Callable[[Pair, Game], bool]) -> Range | None:
        return sustaining_discounts(
            lambda discount: all(test(each, its.but(discount=discount)) for each, its in sides), game.discount
        )

    return Incentives(not deviation, deviation, discounts(is_best_answer), discounts(is_perfect))


def in_words(summary: dict[str, Any], game: Game) -> list[str]:
    """What the summary of a solution and its incentives says about being an equilibrium."""
    if summary["perfect"]:
        lines = ["It is an equilibrium after every history."]
    elif summary["equilibrium"]:
        caveat = ", but not after every history" if summary["deviation"] else ""
        lines = [f"It is an equilibrium{caveat}."]
    else:
        lines = []
    if deviation := summary["deviation"]:
        history = [f"({own}, {other})" for own, other in deviation["history"]]
        shown = " ".join(history if len(history) <= _SHOWN_ROUNDS else ["...", *history[-_SHOWN_ROUNDS:]])
        when = f"in round {len(history) + 1}" + f", after (own, other) = {shown}" * bool(history)
        who = "a player" if game.is_symmetric else f"player {deviation['seat']}"
        lines.append(
            f"One deviation pays most {when}: {who} gains {deviation['gain']:.4g} by playing "
            f"{deviation['action']} in place of {deviation['instead_of']}."
        )
    if summary["unjudged"]:
        return [*lines, f"Not every history and discount is judged. {summary['unjudged']}"]
    if not game.rounds:
        for name, what in (("discount", "an equilibrium"), ("perfect_discount", "one after every history")):
            least, greatest = summary[f"least_{name}"], summary[f"greatest_{name}"]
            if least is None:
                return [*lines, f"No discount makes it {what}."]
            span = f"discounts from {least:.4g} " + ("up" if greatest == 1 else f"to {greatest:.4g}")
            lines.append(f"It is {what} for {'every discount' if (least, greatest) == (0, 1) else span}.")
    return lines


def _is_exploited(solution: Solution) -> bool:
    """Beyond doubt, also if the scores are simulated."""
    outcome = solution.against_partner
    errors = solution.standard_error + (max(outcome.errors) if outcome else 0)
    return not solution.is_equilibrium and (solution.exploitability or 0) > 5 * errors + 1e-7


def _pair(partner: Opponent, opponent: Opponent, game: Game) -> Pair:
    theirs = _after_every_history(opponent)
    if (
        pair := joined(theirs if partner is opponent else _after_every_history(partner), theirs, game)
    ) is None:
        raise InputError(_TOO_MANY)
    return pair


def _after_every_history(opponent: Opponent) -> Table:
    """Also after those in which it has left its own strategy."""
    rules, player = opponent.rules, opponent.player
    if not isinstance(player, Table):
        raise InputError(_TOO_MANY)
    if opponent.is_mix:
        raise InputError("A mix is no single strategy, with a play for every history.")
    if rules is None:
        return player
    room = min(_MAX_STATES, MAX_PAIR_MOVES // rules.game.sights)
    if player.states > room or not (listing := list_states(rules, room, straying=True)).complete:
        raise InputError(_TOO_MANY)
    return listing.table
