"""The expected result of a match: exact between two tables, simulated otherwise."""

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player
from econflow.games.simulation import Outcome, results_from, simulate
from econflow.games.table import SWAP, Table

# Pairs of states, summed over the rounds. Beyond it, simulating is quicker.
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
    size = second.states
    first_after, second_after = first.after * size, second.after[:, SWAP]
    pairs, chances = np.zeros(1, np.intp), np.ones(1)
    shares, visited = np.zeros(3), 0
    weights, last_change = game.weights, max(len(first.defect), len(second.defect)) - 1
    for turn, weight in enumerate(weights):
        visited += len(pairs)
        if visited > MAX_PAIRS:
            return None
        mine, theirs = np.divmod(pairs, size)
        own, other = first.row(turn).take(mine), second.row(turn).take(theirs)
        defections = np.array([chances @ own, chances @ other, (chances * own) @ other])
        shares += weight * defections
        own_seen, other_seen = chances * game.seen_defecting(own), game.seen_defecting(other)
        flows = np.empty((len(pairs), 4))
        flows[:, 1], flows[:, 3] = (chances - own_seen) * other_seen, own_seen * other_seen
        flows[:, 0], flows[:, 2] = chances - own_seen - flows[:, 1], own_seen - flows[:, 3]
        targets = first_after.take(mine, axis=0) + second_after.take(theirs, axis=0)
        next_pairs, next_chances = _add_up(targets.ravel(), flows.ravel(), first.states * size)
        # Under fixed rules, no later round moves the distribution further than this one did.
        comparable = turn >= last_change and np.array_equal(pairs, next_pairs)
        if comparable and np.abs(next_chances - chances).sum() * (len(weights) - turn) < _SETTLED:
            shares += weights[turn + 1 :].sum() * defections
            break
        pairs, chances = next_pairs, next_chances
    results = results_from(shares[0], shares[1], shares[2], game).tolist()
    return Outcome((results[0], results[1]), (results[2], results[3]))


def _add_up(targets: np.ndarray, flows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    if size <= 20 * len(targets) + 10_000:
        totals = np.bincount(targets, flows)
        pairs = np.flatnonzero(totals > _UNLIKELY)
        return pairs, totals[pairs]
    likely = flows > _UNLIKELY
    pairs, place = np.unique(targets[likely], return_inverse=True)
    return pairs, np.bincount(place, flows[likely])
