"""Strategies as tables, and the search that lists a strategy's reachable states."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from econflow.games.game import Game
from econflow.games.strategy import IMPOSSIBLE, Chances, Rules

_REMEMBERED_ACTIONS = 1000  # most strategies have only a few different mixed actions


@dataclass(frozen=True, eq=False)
class Table:
    """An automaton that starts in state 0.

    chances[turn, action, state] is its mixed action; a single turn serves all rounds. With two actions, it
    may be given without their axis. after[state, sight] is the next state.
    """

    chances: np.ndarray
    after: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "chances", self.chances.reshape(len(self.chances), -1, self.states))

    @property
    def states(self) -> int:
        return len(self.after)

    @cached_property
    def after_swapped(self) -> np.ndarray:
        """`after`, by the sights of the other player."""
        by_actions = self.after.reshape(self.states, self.chances.shape[1] + 1, -1)
        return np.ascontiguousarray(by_actions.swapaxes(1, 2)).reshape(self.after.shape)

    @cached_property
    def _rows(self) -> np.ndarray:
        """As `act` returns them. A plan stays one byte a state."""
        rows = self.chances[:, 0] if self.chances.shape[1] == 1 else self.chances
        return rows if rows.dtype == bool else rows.astype(np.float32)

    def row(self, turn: int) -> np.ndarray:
        return self.chances[min(turn, len(self.chances) - 1)]

    def start(self, games: int, rng: np.random.Generator) -> np.ndarray:
        return np.zeros(games, np.intp)

    def act(self, memory: np.ndarray, turn: int) -> np.ndarray:
        return (
            self._rows[min(turn, len(self.chances) - 1)].take(memory, axis=-1).astype(np.float32, copy=False)
        )

    def update(self, memory: np.ndarray, seen: np.ndarray, played: np.ndarray) -> np.ndarray:
        return self.after.take(self.after.shape[1] * memory + seen)

    def visits(self, seen: np.ndarray) -> np.ndarray:
        """Its states [game, turn] in games that showed seen[game, turn]."""
        states = np.zeros(seen.shape, np.intp)
        for turn in range(1, seen.shape[1]):
            states[:, turn] = self.after[states[:, turn - 1], seen[:, turn - 1]]
        return states

    def answered_by(self, chances: np.ndarray) -> "Table":
        """The player that tracks this one's state from the other side, and acts on it by `chances`."""
        return Table(chances, self.after_swapped)


def with_gaps_filled(after: np.ndarray, game: Game) -> np.ndarray:
    """A move that is -1 goes as it does when the player itself is seen otherwise, if that is known."""
    moves = after.reshape(len(after), *game.payoffs.shape)
    return np.where(moves < 0, moves.max(axis=1, keepdims=True), moves).reshape(after.shape)


def plan_for(plan: np.ndarray, game: Game) -> np.ndarray:
    """Fit a plan with one row a round to a game of another length, by the number of rounds left."""
    if game.rounds is None or len(plan) == 1:
        return plan[:1]
    return plan[np.maximum(np.arange(game.rounds) + len(plan) - game.rounds, 0)]


@dataclass(frozen=True)
class Listing:
    """The first `known` states of `table` are right in every round that counts; the others loop."""

    table: Table
    known: int

    @property
    def complete(self) -> bool:
        return self.known == self.table.states


def list_states(
    rules: Rules, max_states: int, key: Callable[[Hashable], Hashable] | None = None, straying: bool = False
) -> Listing:
    """Search breadth first, as deep as the game is long. States with the same `key` count as one.

    A strategy is asked about a sight of itself that cannot occur only if `straying`, which also lists
    beyond the rounds that count in a game with no last round.
    """
    game, states, depths = rules.game, [rules.start], [1]
    numbers = {key(rules.start) if key else rules.start: 0}
    acts: list[Chances] = []
    after: list[int] = []
    horizon = game.rounds if straying else game.horizon

    @lru_cache(_REMEMBERED_ACTIONS)
    def possible(chances: Chances) -> tuple[list[int], list[int] | None]:
        """The sights to ask about, and unless that is all, which of them stands for each."""
        own = game.own
        shown = own.sightings.any(axis=0) if straying else own.shown(np.array(chances)[:, None])[:, 0]
        occurs, others = shown > IMPOSSIBLE, np.arange(game.other.count)
        asked, stand_ins = (
            np.add.outer(len(others) * places, others).ravel().tolist()
            for places in (np.flatnonzero(occurs), np.maximum(occurs.cumsum() - 1, 0))
        )
        return asked, None if occurs.all() else stand_ins

    for state, depth in zip(states, depths, strict=True):
        if depth == horizon:
            break
        chances, row = rules.chances(state), []
        asked, stand_ins = possible(chances)
        for seen in asked:
            following = rules.after(state, seen)
            number = numbers.setdefault(key(following) if key else following, len(states))
            if number == len(states):
                states.append(following)
                depths.append(depth + 1)
            row.append(number)
        if len(states) > max_states:
            del states[max(after, default=0) + 1 :]
            break
        acts.append(chances)
        after += [row[place] for place in stand_ins] if stand_ins else row
    expanded = len(acts)
    acts += map(rules.chances, states[expanded:])
    loops = np.repeat(np.arange(expanded, len(states)), game.sights)
    moves = np.concatenate([np.array(after, np.intp), loops]).reshape(-1, game.sights)
    rows = np.fromiter(chain.from_iterable(acts), float).reshape(len(states), -1)
    finished = expanded == len(states) or depths[expanded] == horizon
    return Listing(Table(np.ascontiguousarray(rows.T)[None], moves), len(states) if finished else expanded)
