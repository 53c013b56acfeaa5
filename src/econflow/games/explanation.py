"""An answer in terms that a person can follow: a few states or a few rules, and a sample game."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player, affordable
from econflow.games.rules_in_words import rules_in_words
from econflow.games.simulation import Moves, record
from econflow.games.strategy import ACTIONS
from econflow.games.table import Table

MAX_DIAGRAM_STATES = 7
_SAMPLED_ROUNDS, _SHOWN_ROUNDS = 120_000, 60
_ENDLESS_ROUNDS = 2000  # watched at most, of a game with no last round
# A diagram may miss this much of the answer's play, which leaves room for the endgame.
_DIAGRAM_MISSES = 0.03


class State(NamedTuple):
    action: str
    moves: dict[int, str]  # next state: when, in words


@dataclass(frozen=True)
class Explanation:
    """Either `states`, starting with the first, or else `rules`."""

    states: list[State]
    rules: list[str]
    agreement: float  # the share of the answer's moves that they get right, weighted as in the score
    defects_from: int | None  # the round from which it defects in every state
    sample: dict[str, str]

    def lines(self) -> Iterator[str]:
        if len(self.states) == 1:
            yield f"Always play {self.states[0].action}."
            return
        for number, state in enumerate(self.states):
            moves = "; ".join(f"go to {target + 1} {when}" for target, when in state.moves.items())
            yield f"State {number + 1}{' (start)' * (number == 0)}: play {state.action}; {moves}."
        yield from self.rules

    @property
    def caveat(self) -> str:
        share = np.floor(self.agreement * 1000 + 1e-6) / 1000
        ending = f" From round {self.defects_from} on, it always defects." if self.defects_from else ""
        return f"In simulated games this gives {share:.1%} of the answer's discounted moves.{ending}"


def explain(answer: Table, opponent: Player, game: Game, seed: int = 0) -> Explanation:
    game = game.but(rounds=game.rounds or min(game.horizon, _ENDLESS_ROUNDS))
    games = affordable(_SAMPLED_ROUNDS // game.horizon, opponent)
    moves = record(answer, opponent, game, games, np.random.default_rng(seed))
    weights = np.broadcast_to(game.weights / games, moves.own.shape)
    states, agreement = _diagram(answer, moves, weights)
    rules: list[str] = []
    if not states or agreement < 1 - _DIAGRAM_MISSES:
        states, (rules, agreement) = [], rules_in_words(moves, weights)
    cooperating = np.flatnonzero(~answer.defect.all(axis=1))
    has_endgame = len(cooperating) and cooperating[-1] + 1 < len(answer.defect)
    return Explanation(
        states, rules, agreement, int(cooperating[-1]) + 2 if has_endgame else None, _sample(moves)
    )


def _diagram(answer: Table, moves: Moves, weights: np.ndarray) -> tuple[list[State], float]:
    """Give each state its usual action, and merge the states that then behave alike."""
    seen, visits = moves.seen, np.zeros(moves.own.shape, np.intp)
    for turn in range(1, seen.shape[1]):
        visits[:, turn] = answer.after[visits[:, turn - 1], seen[:, turn - 1]]
    usual = np.bincount(visits.ravel(), (weights * (moves.own - 0.5)).ravel(), answer.states) > 0
    as_usual = usual[visits] == moves.own
    agreement = float(weights[as_usual].sum())
    occurs = np.zeros((answer.states, 4), bool)
    occurs[visits[as_usual], seen[as_usual]] = True
    usual |= ~occurs.any(axis=1) & answer.defect[0].astype(bool)
    groups = _equivalent_states(usual, answer.after)
    if groups is None:
        return [], 0.0
    order = list(dict.fromkeys(groups[visits.T.ravel()].tolist()))
    if len(order) > MAX_DIAGRAM_STATES:
        return [], 0.0
    states = []
    for group in order:
        member, possible = int(np.argmax(groups == group)), occurs[groups == group].any(axis=0)
        targets: dict[int, set[int]] = {}
        for sight in np.flatnonzero(possible).tolist():
            if (target := groups[answer.after[member, sight]]) in order:
                targets.setdefault(order.index(target), set()).add(sight)
        every = set().union(*targets.values())
        when = {target: _when(sights, every) for target, sights in sorted(targets.items())}
        states.append(State(ACTIONS[int(usual[member])], when))
    return states, agreement


def _equivalent_states(actions: np.ndarray, after: np.ndarray) -> np.ndarray | None:
    """Moore's partition refinement, given up once it is far beyond a diagram's size."""
    groups, count = actions.astype(np.intp), 0
    while count <= 10 * MAX_DIAGRAM_STATES:
        keys = np.column_stack([groups, groups[after]]) @ (groups.max() + 1) ** np.arange(5)
        distinct, groups = np.unique(keys, return_inverse=True)
        if len(distinct) == count:
            return groups
        count = len(distinct)
    return None


def _when(sights: set[int], possible: set[int]) -> str:
    if sights == possible:
        return "always"
    for who, shift in (("I am", 1), ("they are", 0)):
        for action in (0, 1):
            if sights == {sight for sight in possible if sight >> shift & 1 == action}:
                return f"if {who} seen as {ACTIONS[action]}"
    pairs = " or ".join(ACTIONS[sight >> 1] + ACTIONS[sight & 1] for sight in sorted(sights))
    return f"if I and they are seen as {pairs}"


def _sample(moves: Moves) -> dict[str, str]:
    """The first game. A small letter is an action that was seen as its opposite."""

    def letters(played: np.ndarray, seen: np.ndarray) -> str:
        return "".join("CcdD"[2 * int(a) + int(b)] for a, b in zip(played[0], seen[0], strict=True))[
            :_SHOWN_ROUNDS
        ]

    return {"answer": letters(moves.own, moves.own_seen), "opponent": letters(moves.other, moves.other_seen)}
