"""The expected result of a match: exact between two tables, simulated otherwise."""

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player
from econflow.games.simulation import Outcome, simulate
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
    first_after, second_after = (first.after * size).T.copy(), second.after_swapped.T.copy()
    pairs, chances = np.zeros(1, np.intp), np.ones(1)
    shares, visited, is_unchanged = np.zeros(game.payoffs.shape), 0, False
    weights, last_change = game.weights, max(len(first.chances), len(second.chances)) - 1
    for turn, weight in enumerate(weights):
        visited += len(pairs)
        if max(visited * (own.count + other.count), len(pairs) * shares.size) > 4 * MAX_PAIRS:
            return None
        if not is_unchanged:
            mine = pairs // size  # several times as quick as divmod
            theirs = pairs - mine * size
            played, shown = own.played_and_shown(first.row(turn).take(mine, axis=1))
            other_played, other_shown = other.played_and_shown(second.row(turn).take(theirs, axis=1))
            targets = (first_after.take(mine, axis=1) + second_after.take(theirs, axis=1)).ravel()
        now = np.dot(played * chances, other_played.T)
        shares += weight * now
        flows = (shown * chances)[:, None] * other_shown
        next_pairs, next_chances = _add_up(targets, flows.ravel(), first.states * size)
        is_unchanged = turn >= last_change and len(pairs) == len(next_pairs) and (pairs == next_pairs).all()
        # Under fixed rules, no later round moves the distribution further than this one did.
        if is_unchanged and np.abs(next_chances - chances).sum() * (len(weights) - turn) < _SETTLED:
            shares += weights[turn + 1 :].sum() * now
            break
        pairs, chances = next_pairs, next_chances
    scores = float((shares * own.payoffs).sum()), float((shares * other.payoffs.T).sum())
    return Outcome(scores, (float(shares[own.cooperation].sum()), float(shares[:, other.cooperation].sum())))


def _add_up(targets: np.ndarray, flows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    if size <= 20 * len(targets) + 10_000:
        totals = np.bincount(targets, flows)
        pairs = (totals > _UNLIKELY).nonzero()[0]
        return pairs, totals[pairs]
    likely = flows > _UNLIKELY
    pairs, place = np.unique(targets[likely], return_inverse=True)
    return pairs, np.bincount(place, flows[likely])
