"""An answer in terms that a person can follow: a few states or a few rules, and a sample game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player, affordable
from econflow.games.rule_search import best_rules
from econflow.games.side import Side, pure, whole
from econflow.games.simulation import Moves, record, simulate
from econflow.games.table import Table

MAX_DIAGRAM_STATES = 7
_SAMPLED_ROUNDS = 120_000
_SHOWN_LETTERS, _SHOWN_NAMES = 60, 12  # rounds of the sample game, which fill a line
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
    legend: str  # of the sample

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
        decimals = 2 if self.tolerance > 0.02 else 4
        ours, entire = (f"{score:z.{decimals}f}" for score in (self.score, self.answer_score))
        text = f"In simulated games this scores {ours}, and the whole answer {entire}."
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
    enough, (states, summary) = trial(answer) - _HARMLESS * span, _diagram(answer, moves, weights, game)
    summaries: list[tuple[list[State], list[str], Player]] = [(states, [], summary)] if states else []
    if (not states or trial(summary) < enough) and game.has_letters:
        trials = _TRIALS_TIMES_ROUNDS // game.horizon if isinstance(stand_in or opponent, Table) else 0
        found = best_rules(moves, weights, trial, enough, _PRICE * span, trials)
        summaries.append(([], found.lines(), found))
    elif not states or trial(summary) < enough:
        summaries += [([], *_replies(moves, weights, game, mine)) for mine in (False, True)]
    states, rules, player = max(summaries, key=lambda option: trial(option[2]))
    cooperating = np.flatnonzero(~answer.chances.all(axis=(1, 2)))
    has_endgame = game.has_letters and len(cooperating) and cooperating[-1] + 1 < len(answer.chances)
    defects_from = int(cooperating[-1]) + 2 if has_endgame else None
    scores = score(player), score(answer)
    return Explanation(states, rules, *scores, _CLOSE * span, defects_from, *_sample(moves, game))


def _usual(states: np.ndarray, count: int, moves: Moves, weights: np.ndarray, game: Game) -> np.ndarray:
    """Each state's weightiest action, or -1 if it was never visited."""
    cells = (states * game.own.count + moves.own).ravel()
    totals = np.bincount(cells, weights.ravel(), count * game.own.count).reshape(count, -1)
    return np.where(totals.any(axis=1), totals.argmax(axis=1), -1)


def _replies(moves: Moves, weights: np.ndarray, game: Game, mine: bool) -> tuple[list[str], Table]:
    """The usual reply to how the opponent was seen in the last round, or if `mine`, the player itself."""
    side, who = (game.own, "I am") if mine else (game.other, "they are")
    after = np.tile(1 + np.indices(game.payoffs.shape)[int(not mine)].ravel(), (side.count + 1, 1))
    usual = _usual(
        Table(np.zeros((1, len(after))), after).visits(moves.seen(game)), len(after), moves, weights, game
    )
    lines = [f"Begin with {game.actions[usual[0]]}."]
    for action in np.unique(usual[1:][usual[1:] >= 0]):
        seen = _either(side, np.flatnonzero(usual[1:] == action))
        lines.append(f"After {who} seen as {seen}, play {game.actions[action]}.")
    lines += [f"Otherwise play {game.actions[usual[0]]}."] * bool((usual < 0).any())
    return lines, Table(pure(np.where(usual < 0, usual[0], usual), game.own.count)[None], after)


def _diagram(answer: Table, moves: Moves, weights: np.ndarray, game: Game) -> tuple[list[State], Table]:
    """Give each state its usual action, and merge the states that then behave alike."""
    seen = moves.seen(game)
    visits = answer.visits(seen)
    usual = _usual(visits, answer.states, moves, weights, game)
    usual = np.where(usual < 0, whole(answer.row(0).astype(np.float32)).argmax(axis=0), usual)
    # A tremble is no departure from the usual.
    as_usual = (usual[visits] == moves.own) | bool(game.own.tremble)
    occurs = np.zeros(answer.after.shape, bool)
    occurs[visits[as_usual], seen[as_usual]] = True
    summary = Table(pure(usual, game.own.count)[None], answer.after)
    if (groups := _equivalent_states(usual, answer.after)) is None:
        return [], summary
    order = list(dict.fromkeys(groups[visits.T.ravel()].tolist()))
    if len(order) > MAX_DIAGRAM_STATES:
        return [], summary
    states = []
    for group in order:
        member, possible = int(np.argmax(groups == group)), occurs[groups == group].any(axis=0)
        targets: dict[int, set[tuple[int, int]]] = {}
        for sight in np.flatnonzero(possible).tolist():
            if (target := groups[answer.after[member, sight]]) in order:
                targets.setdefault(order.index(target), set()).add(divmod(sight, game.other.count))
        every = set().union(*targets.values())
        when = {target: _when(sights, every, game) for target, sights in sorted(targets.items())}
        states.append(State(game.actions[usual[member]], when))
    return states, summary


def _equivalent_states(actions: np.ndarray, after: np.ndarray) -> np.ndarray | None:
    """Moore's partition refinement, given up once it is far beyond a diagram's size."""
    groups, count = actions.astype(np.intp), 0
    hashing = np.random.default_rng(0).integers(2**62, size=after.shape[1] + 1)
    while count <= 10 * MAX_DIAGRAM_STATES:
        distinct, groups = np.unique(np.column_stack([groups, groups[after]]) @ hashing, return_inverse=True)
        if len(distinct) == count:
            return groups
        count = len(distinct)
    return None


def _when(sights: set[tuple[int, int]], possible: set[tuple[int, int]], game: Game) -> str:
    if sights == possible:
        return "always"
    for place, (who, side) in enumerate([("I am", game.own), ("they are", game.other)]):
        actions = {sight[place] for sight in sights}
        if sights == {sight for sight in possible if sight[place] in actions}:
            return f"if {who} seen as {_either(side, sorted(actions))}"
    if len(sights) > max(3, len(possible) / 2):
        return "otherwise"
    between = "" if game.has_letters else "/"
    pairs = [game.actions[own] + between + game.other.actions[other] for own, other in sorted(sights)]
    return f"if I and they are seen as {' or '.join(pairs)}"


def _either(side: Side, actions: Iterable[int]) -> str:
    names = [side.actions[action] for action in actions]
    others = [name for name in side.actions if name not in names]
    return f"anything but {' or '.join(others)}" if 0 < len(others) < len(names) - 1 else " or ".join(names)


def _sample(moves: Moves, game: Game) -> tuple[dict[str, str], str]:
    """The first game, and how to read it."""
    width = 1 + max(map(len, game.actions + game.other.actions))

    def line(side: Side, played: np.ndarray, seen: np.ndarray) -> str:
        rounds = [(side.actions[int(a)], a != b) for a, b in zip(played[0], seen[0], strict=True)]
        if game.has_letters:
            return "".join(name.lower() if is_wrong else name for name, is_wrong in rounds[:_SHOWN_LETTERS])
        return " ".join(
            (name + "*" * int(is_wrong)).ljust(width) for name, is_wrong in rounds[:_SHOWN_NAMES]
        ).rstrip()

    sample = {
        "answer": line(game.own, moves.own, moves.own_seen),
        "opponent": line(game.other, moves.other, moves.other_seen),
    }
    if game.has_letters:
        return sample, "a small letter was seen as its opposite"
    return sample, "an action with a star was seen as another"
