"""An answer in terms that a person can follow: a few states or a few rules, and a sample game."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player, affordable
from econflow.games.rule_search import best_rules
from econflow.games.simulation import Moves, record, simulate
from econflow.games.strategy import ACTIONS
from econflow.games.table import Table

MAX_DIAGRAM_STATES = 7
_SAMPLED_ROUNDS, _SHOWN_ROUNDS = 120_000, 60
_ENDLESS_ROUNDS = 2000  # watched at most, of a game with no last round
_SCORING_ROUNDS = 900_000
_TRIAL_ROUNDS = 60_000  # simulated for each set of rules that is tried
_TRIALS_TIMES_ROUNDS = 90_000  # so longer games get fewer trials
# In shares of the payoffs' span, which is 3 in the thesis's game: a loss of score that counts as none, the
# most that a summary should lose, and what a rule's condition must add.
_HARMLESS, _CLOSE, _PRICE = 0.01 / 3, 0.05 / 3, 0.003 / 3


class State(NamedTuple):
    action: str
    moves: dict[int, str]  # next state: when, in words


@dataclass(frozen=True)
class Explanation:
    """Either `states`, starting with the first, or else `rules`."""

    states: list[State]
    rules: list[str]
    score: float  # of playing by them, in simulated games
    answer_score: float  # of the whole answer, with the same luck
    tolerance: float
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
    def is_close(self) -> bool:
        return self.score >= self.answer_score - self.tolerance

    @property
    def caveat(self) -> str:
        ours, whole = (f"{score:z.2f}" for score in (self.score, self.answer_score))
        text = f"In simulated games this scores {ours}, and the whole answer {whole}."
        if not self.is_close:
            text += f" No short rule was found that comes within {self.tolerance:.2g} of it."
        return text + (
            f" The answer always defects from round {self.defects_from}." if self.defects_from else ""
        )


def explain(
    answer: Table, opponent: Player, game: Game, seed: int = 0, stand_in: Table | None = None
) -> Explanation:
    """Rules are tried out on a slow opponent's `stand_in`, and scored on the opponent itself."""
    game = game.but(rounds=game.rounds or min(game.horizon, _ENDLESS_ROUNDS))
    games, span = affordable(_SAMPLED_ROUNDS // game.horizon, opponent), float(np.ptp(game.payoffs))
    moves = record(answer, opponent, game, games, np.random.default_rng(seed))
    weights = np.broadcast_to(game.weights / games, moves.own.shape)

    def played(player: Player, rival: Player, rounds: int, seed: int) -> float:
        return simulate(player, rival, game, affordable(rounds // max(game.horizon, 60), rival), seed).scores[
            0
        ]

    trial = partial(played, rival=stand_in or opponent, rounds=_TRIAL_ROUNDS, seed=seed + 1)
    score = partial(played, rival=opponent, rounds=_SCORING_ROUNDS, seed=seed + 2)
    enough, (states, summary) = trial(answer) - _HARMLESS * span, _diagram(answer, moves, weights)
    summaries: list[tuple[list[State], list[str], Player]] = [(states, [], summary)] if states else []
    if not states or trial(summary) < enough:
        trials = _TRIALS_TIMES_ROUNDS // game.horizon if isinstance(stand_in or opponent, Table) else 0
        found = best_rules(moves, weights, trial, enough, _PRICE * span, trials)
        summaries.append(([], found.lines(), found))
    states, rules, player = max(summaries, key=lambda option: trial(option[2]))
    cooperating = np.flatnonzero(~answer.defect.all(axis=1))
    has_endgame = len(cooperating) and cooperating[-1] + 1 < len(answer.defect)
    defects_from = int(cooperating[-1]) + 2 if has_endgame else None
    return Explanation(
        states, rules, score(player), score(answer), _CLOSE * span, defects_from, _sample(moves)
    )


def _diagram(answer: Table, moves: Moves, weights: np.ndarray) -> tuple[list[State], Table]:
    """Give each state its usual action, and merge the states that then behave alike."""
    seen, visits = moves.seen, np.zeros(moves.own.shape, np.intp)
    for turn in range(1, seen.shape[1]):
        visits[:, turn] = answer.after[visits[:, turn - 1], seen[:, turn - 1]]
    usual = np.bincount(visits.ravel(), (weights * (moves.own - 0.5)).ravel(), answer.states) > 0
    as_usual = usual[visits] == moves.own
    occurs = np.zeros((answer.states, 4), bool)
    occurs[visits[as_usual], seen[as_usual]] = True
    usual |= ~occurs.any(axis=1) & answer.defect[0].astype(bool)
    summary, groups = Table(usual[None], answer.after), _equivalent_states(usual, answer.after)
    if groups is None:
        return [], summary
    order = list(dict.fromkeys(groups[visits.T.ravel()].tolist()))
    if len(order) > MAX_DIAGRAM_STATES:
        return [], summary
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
    return states, summary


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
