"""Answers to an opponent whose states cannot all be listed. Each is a table, planned on a stand-in."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import astuple, is_dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.lookalikes import lookalike_table
from econflow.games.opponents import Opponent
from econflow.games.planning import best_plan
from econflow.games.players import affordable
from econflow.games.strategies.registry import built_in
from econflow.games.strategy import IMPOSSIBLE, Rules
from econflow.games.table import Listing, Table, list_states

_LOOKALIKE_MOVES = 6000  # states times sights
_SIMPLE_ANSWERS = ("always.cooperate", "always.defect", "tit.for.tat", "answer.i")


class Candidate(NamedTuple):
    method: str
    answer: Table
    stand_in: Table | None = None  # on which it was planned


def candidate_answers(opponent: Opponent, game: Game) -> Iterator[Candidate]:
    """Only playing them can tell which is best."""
    rules, listing, budget = opponent.rules, opponent.listing, opponent.max_states
    merged = list_states(rules, budget, rules.coarse) if rules and rules.has_hint else None
    if merged:
        yield _cautious("states merged by the strategy's hint", merged, game)
    if rules and not (merged and merged.complete) and (rounded := _finest_rounding(rules, budget)):
        yield _cautious("states merged by rounding", rounded, game)
    if listing:
        yield _cautious("the states that fit the budget", listing, game)
    room = max(affordable(_LOOKALIKE_MOVES // game.sights, opponent.player), game.own.count)
    table = lookalike_table(opponent.player, game.swapped(), min(budget, room))
    yield Candidate("histories merged by behaviour", table.answered_by(best_plan(table, game).chances), table)
    for name in _SIMPLE_ANSWERS:
        yield Candidate(
            f"the simple rule {name}", list_states(Rules(name, built_in(name, game), game), 2).table
        )


def upper_bound(opponent: Opponent, game: Game) -> float:
    """The best score if every state that is not listed paid the highest payoff for ever."""
    listing, highest = opponent.listing, float(game.payoffs.max())
    if listing is None:
        return highest
    unknown = np.arange(listing.table.states) >= listing.known
    return best_plan(listing.table, game, lambda rewards: np.where(unknown, highest, rewards)).score


def _cautious(method: str, listing: Listing, game: Game) -> Candidate:
    table = listing.table
    penalty = np.ptp(game.payoffs) * (np.arange(table.states) >= listing.known)
    plan = best_plan(table, game, lambda rewards: rewards - penalty)
    return Candidate(method, table.answered_by(plan.chances), table)


def _finest_rounding(rules: Rules, budget: int) -> Listing | None:
    """The listing on the finest grid for the state's floats that fits the budget."""
    own, other = rules.game.own, rules.game.other
    shown = own.shown(np.array(rules.chances(rules.start))[:, None])[:, 0]
    state = rules.after(rules.start, np.flatnonzero(shown > IMPOSSIBLE)[-1] * other.count + other.defection)
    if _on_grid(state, 1) == _on_grid(state, 0):
        return None
    finest = None
    for cells in (4, 16, 64, 256, 1024):
        listing = list_states(rules, budget, partial(_on_grid, cells=cells))
        if not listing.complete:
            break
        finest = listing
    return finest


def _on_grid(state: Hashable, cells: int) -> Hashable:
    """Replace each float by its cell: absolute precision near 0, and relative precision far from it."""
    if isinstance(state, float) and math.isfinite(state):
        return cells, math.floor(cells * math.asinh(state / 4))
    if isinstance(state, tuple):
        return tuple([_on_grid(part, cells) for part in state])
    if is_dataclass(state) and not isinstance(state, type):
        return _on_grid(astuple(state), cells)
    return state
