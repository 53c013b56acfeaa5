"""A small deterministic automaton that agrees with every recorded action, if there is one.

Start from the tree of all histories, and merge its nodes where no action contradicts that, preferring
merges that many actions confirm. This is the blue-fringe method of Lang, Pearlmutter and Price,
"Results of the Abbadingo One DFA Learning Competition".
"""

import numpy as np
from numba import njit

from econflow.games.game import Game
from econflow.games.side import pure
from econflow.games.table import Table, with_gaps_filled

_MAX_STATES = 300
_COMPARED = 16  # the most visited nodes of the fringe, among which each merge is chosen


def is_deterministic(seen: np.ndarray, actions: np.ndarray, game: Game) -> bool:
    """Whether the same history has always led to the same action."""
    return len(_history_tree(seen, actions, game.sights)[1]) > 0


def fit_automaton(seen: np.ndarray, actions: np.ndarray, game: Game) -> Table | None:
    """From seen[game, turn], and all on the opponent's side. None if its play is random or too intricate."""
    best, room = None, _MAX_STATES
    # First suppose that it ignores how it is seen itself: that takes far fewer moves a state.
    for letters in (game.other.count, game.sights):
        children, labels, visits = _history_tree(seen % letters, actions, letters)
        if len(labels) and len(states := _merge(children, labels, visits, room)):
            best, room = _as_table(children, labels, states, game), len(states) // 2
    return best


def _as_table(children: np.ndarray, labels: np.ndarray, states: np.ndarray, game: Game) -> Table:
    numbers = np.full(len(labels) + 1, -1)
    numbers[states] = np.arange(len(states))
    after = with_gaps_filled(np.tile(numbers[children[states]], game.sights // children.shape[1]), game)
    after = np.where(after < 0, np.arange(len(states))[:, None], after)  # a move never recorded stays
    return Table(pure(labels[states], game.own.count)[None].astype(float), after)


@njit(cache=True)
def _history_tree(
    seen: np.ndarray, actions: np.ndarray, letters: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's children, action and visits. No nodes at all if one history had two actions."""
    children = np.full((seen.size + 1, letters), -1, np.int32)
    labels, visits = np.zeros(seen.size + 1, np.uint8), np.zeros(seen.size + 1, np.int32)
    nodes = 1
    for game in range(seen.shape[0]):
        node = 0
        for turn in range(seen.shape[1]):
            if turn:
                if children[node, seen[game, turn - 1]] < 0:
                    children[node, seen[game, turn - 1]] = nodes
                    nodes += 1
                node = children[node, seen[game, turn - 1]]
            if visits[node] and labels[node] != actions[game, turn]:
                return children[:0], labels[:0], visits[:0]
            labels[node] = actions[game, turn]
            visits[node] += 1
    return children[:nodes], labels[:nodes], visits[:nodes]


@njit(cache=True)
def _merge(children: np.ndarray, labels: np.ndarray, visits: np.ndarray, room: int) -> np.ndarray:
    """Merge in place, and return the nodes that remain as states: none if more than `room` would."""
    states, count = np.zeros(room + 1, np.int32), 1
    is_state = np.zeros(len(labels), np.bool_)
    is_state[0] = True
    pairs, grafts = np.empty((2, len(labels) + 1, 2), np.int32)
    while count <= room:
        fringe = [
            (-visits[children[state, move]], state, move)
            for state in states[:count]
            for move in range(children.shape[1])
            if children[state, move] >= 0 and not is_state[children[state, move]]
        ]
        if not fringe:
            return states[:count]
        most, choice = 0, (0, 0, 0)
        for _, parent, move in sorted(fringe)[:_COMPARED]:
            node, fits = children[parent, move], False
            for state in states[:count]:
                children[parent, move] = state
                evidence = _fold(children, labels, visits, state, node, False, pairs, grafts)
                fits |= evidence > 0
                if evidence > most:
                    most, choice = evidence, (parent, move, state)
            children[parent, move] = node
            if not fits:
                states[count], is_state[node], most = node, True, 0
                count += 1
                break
        if most:
            parent, move, state = choice
            node, children[parent, move] = children[parent, move], state
            _fold(children, labels, visits, state, node, True, pairs, grafts)
    return states[:0]


@njit(cache=True)
def _fold(
    children: np.ndarray,
    labels: np.ndarray,
    visits: np.ndarray,
    state: int,
    node: int,
    keep: bool,
    pairs: np.ndarray,
    grafts: np.ndarray,
) -> int:
    """Lay the tree below `node` onto `state`. Returns how many actions agree, or 0 if one does not."""
    pairs[0, 0], pairs[0, 1] = state, node
    done, queued, grafted = 0, 1, 0
    while done < queued:
        state, node = pairs[done, 0], pairs[done, 1]
        if labels[state] != labels[node]:
            done = 0
            break
        done += 1
        if keep:
            visits[state] += visits[node]
        for move in range(children.shape[1]):
            if children[node, move] < 0:
                continue
            if children[state, move] < 0:
                children[state, move] = children[node, move]
                grafts[grafted, 0], grafts[grafted, 1] = state, move
                grafted += 1
            else:
                pairs[queued, 0], pairs[queued, 1] = children[state, move], children[node, move]
                queued += 1
    for graft in range(0 if keep else grafted):
        children[grafts[graft, 0], grafts[graft, 1]] = -1
    return done
