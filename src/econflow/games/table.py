"""Strategies as tables, and the search that lists a strategy's reachable states."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from econflow.games.game import Game
from econflow.games.strategy import Rules

# What a round showed, from the other player's side.
SWAP = np.array([0, 2, 1, 3])


@dataclass(frozen=True, eq=False)
class Table:
    """An automaton that starts in state 0.

    defect[turn, state] is the chance to defect; a single row serves all rounds.
    after[state, 2 * own + other] is the next state.
    """

    defect: np.ndarray
    after: np.ndarray

    @property
    def states(self) -> int:
        return len(self.after)

    def row(self, turn: int) -> np.ndarray:
        return self.defect[min(turn, len(self.defect) - 1)]

    def start(self, games: int, rng: np.random.Generator) -> np.ndarray:
        return np.zeros(games, np.intp)

    def act(self, memory: np.ndarray, turn: int) -> np.ndarray:
        return self.row(turn).take(memory).astype(np.float32)

    def update(self, memory: np.ndarray, seen: np.ndarray, played: np.ndarray) -> np.ndarray:
        return self.after.take(4 * memory + seen)

    def answered_by(self, defect: np.ndarray) -> "Table":
        """The player that tracks this one's state from the other side, and acts on it by `defect`."""
        return Table(defect, np.ascontiguousarray(self.after[:, SWAP]))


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
    rules: Rules, game: Game, max_states: int, key: Callable[[Hashable], Hashable] | None = None
) -> Listing:
    """Search breadth first, as deep as the game is long. States with the same `key` count as one."""
    states, depths = [rules.start], [1]
    numbers = {key(rules.start) if key else rules.start: 0}
    defects: list[float] = []
    after: list[int] = []
    horizon = game.horizon
    for state, depth in zip(states, depths, strict=True):
        if depth == horizon:
            break
        defect = rules.defect(state)
        shown = game.seen_defecting(defect)
        row = []
        # A strategy is never asked about a sight of itself that cannot occur.
        for seen in (0, 1) if shown == 0 else (2, 3) if shown == 1 else (0, 1, 2, 3):
            following = rules.after(state, seen)
            number = numbers.setdefault(key(following) if key else following, len(states))
            if number == len(states):
                states.append(following)
                depths.append(depth + 1)
            row.append(number)
        if len(states) > max_states:
            del states[max(after, default=0) + 1 :]
            break
        defects.append(defect)
        after += row if len(row) == 4 else row * 2
    expanded = len(defects)
    defects += [rules.defect(state) for state in states[expanded:]]
    loops = np.repeat(np.arange(expanded, len(states)), 4)
    table = Table(np.array([defects]), np.concatenate([np.array(after, np.intp), loops]).reshape(-1, 4))
    finished = expanded == len(states) or depths[expanded] == horizon
    return Listing(table, table.states if finished else expanded)
