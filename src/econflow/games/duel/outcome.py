"""Where a run's two policies lead, and what either player could gain against the other's."""

from typing import NamedTuple

import numpy as np

from econflow.games.duel.learners import Run
from econflow.games.game import Game
from econflow.games.perfection import Pair, least_gain
from econflow.games.planning import action_values, first_weight, value_of
from econflow.games.side import pure
from econflow.games.table import Table

RESPONSE_ROUNDS = 15  # that are followed from a forced deviation on


class Ending(NamedTuple):
    """Gains are the most for either player, from any state of the cycle."""

    rounds: int
    converged: bool
    cycle: list[int]  # its states, which are the pairs of actions that it goes through
    profits: tuple[float, float]  # mean payoffs a round
    one_deviation_gain: float
    exploitability: float
    exploitability_share: float  # of the player's own score; NaN unless all scores are above 0
    response: list[int]  # the pairs of actions in the round before a forced deviation, and from it on
    returns: bool  # to the cycle after that


def cycle_of(run: Run, game: Game) -> list[int]:
    """The states that the policies come to repeat, if nothing goes wrong."""
    following, visited = _following(run, game), {run.state: 0}
    state = following[run.state]
    while state not in visited:
        visited[state], state = len(visited), following[state]
    return list(visited)[visited[state] :]


def final_pair(run: Run, game: Game) -> Pair:
    """Both policies as tables, which start on their cycle. State s of the run is their state s + 1."""
    states = np.append(cycle_of(run, game)[0], np.arange(game.sights))
    after = np.broadcast_to(1 + np.arange(game.sights), (len(states), game.sights))
    first = Table(pure(run.policies[0, states], game.own.count)[None], after)
    return Pair(first, first.answered_by(pure(run.policies[1, states], game.other.count)[None]))


def ending(run: Run, game: Game) -> Ending:
    cycle, pair = cycle_of(run, game), final_pair(run, game)
    # Each [player, state of the cycle].
    scores, once, best = np.stack(
        [_scores(*side)[:, 1 + np.array(cycle)] for side in ((pair, game), (pair.swapped(), game.swapped()))],
        1,
    )
    once, best = (np.where(part - scores > least_gain(game), part - scores, 0) for part in (once, best))
    response = _response(run, game, cycle[0])
    return Ending(
        rounds=run.rounds,
        converged=run.converged,
        cycle=cycle,
        profits=tuple(scores.mean(axis=1).tolist()),
        one_deviation_gain=float(once.max()),
        exploitability=float(best.max()),
        exploitability_share=float((best / scores).max()) if scores.min() > least_gain(game) else np.nan,
        response=response,
        returns=bool(cycle_of(run._replace(state=response[-1]), game)[0] in cycle),
    )


def _scores(pair: Pair, game: Game) -> np.ndarray:
    """From each state: the policy's own score, that with the best single deviation, and the best answer's."""
    [(_, own)], [(_, best)] = action_values(pair.other, game, own=pair.own), action_values(pair.other, game)
    return first_weight(game) * np.array([value_of(pair.own.row(0), own), own.max(axis=0), best.max(axis=0)])


def _following(run: Run, game: Game) -> list[int]:
    return (run.policies[0].astype(int) * game.other.count + run.policies[1]).tolist()


def _response(run: Run, game: Game, state: int) -> list[int]:
    """The first player is made to play what pays most in one round. Then both follow their policies."""
    following, rival = _following(run, game), int(run.policies[1, state])
    path = [state, int(game.payoffs[:, rival].argmax()) * game.other.count + rival]
    while len(path) <= RESPONSE_ROUNDS:
        path.append(following[path[-1]])
    return path
