"""A table that behaves much like any player, found by merging histories that look alike.

A history's signature is what the player goes on to do in a fixed set of probing continuations, as in
Angluin, "Learning Regular Sets from Queries and Counterexamples". Each round adds the likeliest new
signatures as states; every other history moves to the state with the nearest signature.
"""

import numpy as np

from econflow.games.game import Game
from econflow.games.players import Player
from econflow.games.strategy import IMPOSSIBLE
from econflow.games.table import Table, with_gaps_filled

_PROBES, _PROBE_ROUNDS = 16, 14
_MAX_DEPTH = 60


def lookalike_table(player: Player, game: Game, max_states: int) -> Table:
    """`game` is told from the player's own side."""
    depth, sights = min(game.horizon, _MAX_DEPTH), game.sights
    histories, weights = np.zeros((1, 0), np.intp), np.ones(1)
    signatures = _signatures(player, game, histories)
    after: list[np.ndarray] = []
    for turn in range(1, depth):
        shown = game.own.shown(_first_action(signatures[-len(histories) :]))
        flows = np.repeat(np.where(shown > IMPOSSIBLE, weights * shown, 0).T, game.other.count)
        parents, seen = np.divmod(np.flatnonzero(flows > 0), sights)
        children = np.column_stack([histories[parents], seen])
        found = _signatures(player, game, children)
        # Early rounds weigh most, so each round may take a fifth of the states that are left.
        room = -(-(max_states - len(signatures)) // 5)
        new, weights = _likeliest_new(found, flows[flows > 0], signatures, room)
        signatures = np.concatenate([signatures, found[new]])
        targets = np.full((len(histories), sights), -1)
        targets[parents, seen] = _nearest(found, signatures)[0]
        after.append(with_gaps_filled(targets, game))
        histories = children[new]
        if not len(new) or turn == depth - 1:
            break
    loops = np.arange(len(signatures) - len(histories), len(signatures))
    moves = np.concatenate([*after, np.repeat(loops[:, None], sights, 1)])
    return Table(_first_action(signatures)[None], moves)


def _signatures(player: Player, game: Game, histories: np.ndarray) -> np.ndarray:
    """The chances [history, round of the probe, action, probe], which are 0 beyond the game's end."""
    rng, own, other = np.random.default_rng(0), game.own, game.other
    strays = rng.random((_PROBE_ROUNDS, _PROBES)) < np.linspace(0, 1, _PROBES)
    luck = rng.random((_PROBE_ROUNDS, _PROBES))
    others = (other.cooperation + strays * rng.integers(1, other.count, strays.shape)) % other.count
    count, length = histories.shape
    memory = player.start(count * _PROBES, rng)
    for turn in range(length):
        player.act(memory, turn)
        seen = np.repeat(histories[:, turn], _PROBES)
        memory = player.update(memory, seen, seen // other.count)
    signatures = np.zeros((count, _PROBE_ROUNDS, own.count - 1, _PROBES), np.float32)
    for step in range(min(_PROBE_ROUNDS, game.horizon - length)):
        chances = np.atleast_2d(player.act(memory, length + step))
        signatures[:, step] = chances.reshape(-1, count, _PROBES).swapaxes(0, 1)
        shown = (np.tile(luck[step], count) < own.shown(chances)[:0:-1].cumsum(axis=0)).sum(axis=0)
        memory = player.update(memory, other.count * shown + np.tile(others[step], count), shown)
    return signatures


def _first_action(signatures: np.ndarray) -> np.ndarray:
    return signatures[:, 0].mean(axis=2, dtype=float).T


def _likeliest_new(
    found: np.ndarray, flows: np.ndarray, known: np.ndarray, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where the likeliest signatures not yet known first stand in `found`, and their weights."""
    _, first, group = np.unique(found.reshape(len(found), -1), axis=0, return_index=True, return_inverse=True)
    weights = np.bincount(group, flows)
    new = np.flatnonzero(_nearest(found[first], known)[1] > 1e-9)
    chosen = new[np.argsort(-weights[new], kind="stable")[:room]]
    return first[chosen], weights[chosen]


def _nearest(found: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest known signature, in which the next rounds count most, and the squared distance."""
    weights = 0.8 ** np.arange(_PROBE_ROUNDS)[:, None, None]
    these, those = ((part * weights).reshape(len(part), -1) for part in (found, known))
    nearest = ((those**2).sum(axis=1) - 2 * these @ those.T).argmin(axis=1)
    return nearest, ((these - those[nearest]) ** 2).sum(axis=1)
