"""The expected result of a match: exact between two tables, simulated otherwise."""

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player
from econflow.games.side import whole
from econflow.games.simulation import Outcome, results_table, simulate
from econflow.games.table import Table

# Pairs of states, summed over the rounds, with two actions. Beyond it, simulating is quicker.
MAX_PAIRS = 5_000_000
# Dropping pairs less likely than this changes a score by less than MAX_PAIRS times as much.
_UNLIKELY = 1e-16
_SETTLED = 1e-10  # the most that the distribution may still move, for it to stand for all later rounds


def match(
    first: Player, second: Player, game: Game, games: int, seed: int = 0, max_error: float | None = None
) -> Outcome:
    """The exact outcome where possible; the last three arguments are those of `simulate`."""
    tables = isinstance(first, Table) and isinstance(second, Table)
    outcome = exact_match(first, second, game) if tables else None  # type: ignore[arg-type]
    return outcome or simulate(first, second, game, games, seed, max_error)


def exact_match(first: Table, second: Table, game: Game) -> Outcome | None:
    """Carry the distribution over pairs of states forward. None if there are too many pairs."""
    size, own, other = second.states, game.own, game.other
    first_after, second_after = first.after * size, second.after_swapped
    pairs, chances = np.zeros(1, np.intp), np.ones(1)
    shares, visited = np.zeros(game.payoffs.shape), 0
    weights, last_change = game.weights, max(len(first.chances), len(second.chances)) - 1
    for turn, weight in enumerate(weights):
        visited += len(pairs)
        if max(visited * (own.count + other.count), len(pairs) * game.sights) > 4 * MAX_PAIRS:
            return None
        mine, theirs = np.divmod(pairs, size)
        my_acts, their_acts = first.row(turn).take(mine, axis=1), second.row(turn).take(theirs, axis=1)
        # The chance of each pair of states and of actions that are meant, and then of signals.
        meant = (whole(my_acts) * chances) @ whole(their_acts).T
        shares += weight * meant
        flows = (own.shown(my_acts) * chances)[:, None] * other.shown(their_acts)
        targets = first_after.take(mine, axis=0) + second_after.take(theirs, axis=0)
        next_pairs, next_chances = _add_up(targets.T.ravel(), flows.ravel(), first.states * size)
        # Under fixed rules, no later round moves the distribution further than this one did.
        comparable = turn >= last_change and np.array_equal(pairs, next_pairs)
        if comparable and np.abs(next_chances - chances).sum() * (len(weights) - turn) < _SETTLED:
            shares += weights[turn + 1 :].sum() * meant
            break
        pairs, chances = next_pairs, next_chances
    results = ((own.trembles.T @ shares @ other.trembles).ravel() @ results_table(game)).tolist()
    return Outcome((results[0], results[1]), (results[2], results[3]))


def _add_up(targets: np.ndarray, flows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    if size <= 20 * len(targets) + 10_000:
        totals = np.bincount(targets, flows)
        pairs = np.flatnonzero(totals > _UNLIKELY)
        return pairs, totals[pairs]
    likely = flows > _UNLIKELY
    pairs, place = np.unique(targets[likely], return_inverse=True)
    return pairs, np.bincount(place, flows[likely])
