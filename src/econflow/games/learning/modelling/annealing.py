"""A small automaton whose actions may be random, found by simulated annealing over its moves."""

import math

import numpy as np
from numba import njit

from econflow.games.table import Table

_STATES = 16
_TRIES, _SEARCHED_ROUNDS = 20_000, 6000
_FINAL_TRIES = 1500


def anneal_automaton(
    seen: np.ndarray, actions: np.ndarray, last: Table | None, rng: np.random.Generator
) -> Table:
    """From arrays [game, turn] on the opponent's side. The search sees a sample, and the choice all."""

    def by_turn(games: np.ndarray, turns: int | None = None) -> list[np.ndarray]:
        return [np.ascontiguousarray(part[games, :turns].T, np.uint8) for part in (seen, actions)]

    sample = by_turn(rng.permutation(len(seen))[: _SEARCHED_ROUNDS // 30], 30)
    start = last.after if last else np.zeros((_STATES, 4), np.intp)
    heat = sample[0].size / rng.uniform(100, 600)
    found = _anneal(start, sample[0], sample[1], heat, _TRIES, rng)
    sights, defects = by_turn(np.arange(len(seen)))
    better = max((start, found), key=lambda after: _evidence(_count(after, sights, defects)))
    after = _anneal(better, sights, defects, 1.0, _FINAL_TRIES, rng)
    counts = _count(after, sights, defects).sum(axis=1)
    return Table(((counts[:, 1] + 0.01) / (counts.sum(axis=1) + 0.02))[None], after)


@njit(cache=True)
def _anneal(
    after: np.ndarray,
    seen: np.ndarray,
    actions: np.ndarray,
    heat: float,
    tries: int,
    rng: np.random.Generator,
) -> np.ndarray:
    counts = _count(after, seen, actions)
    score = _evidence(counts)
    best, best_score = after, score
    for attempt in range(tries):
        used = np.flatnonzero(counts.sum(axis=2).sum(axis=1))
        trial, state = after.copy(), used[int(rng.random() * len(used))]
        sight, target = int(rng.random() * 4), int(rng.random() * _STATES)
        if not counts[target].any():
            trial[target] = trial[trial[state, sight]]  # a new state starts as a copy of the one it replaces
        kind = rng.random()
        if kind < 0.1:
            replaced = after[state, sight]
            trial = np.where(trial == replaced, target, trial)
        trial[state, sight] = target
        if kind > 0.6:
            trial[state, sight ^ 2] = target  # many strategies ignore how they are seen themselves
        trial_counts = _count(trial, seen, actions)
        trial_score = _evidence(trial_counts)
        if trial_score > score + heat * (1 - attempt / tries) ** 2 * math.log(1 - rng.random()):
            after, counts, score = trial, trial_counts, trial_score
            if score > best_score:
                best, best_score = after, score
    return best


@njit(cache=True)
def _count(after: np.ndarray, seen: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """counts[state, sight, action], from arrays [turn, game]."""
    counts, moves = np.zeros(8 * _STATES, np.int32), after.ravel().astype(np.uint8)
    states = np.zeros(seen.shape[1], np.uint8)
    for turn in range(seen.shape[0]):
        for game in range(seen.shape[1]):
            move = np.uint64(4 * states[game] + seen[turn, game])
            counts[move + move + np.uint64(actions[turn, game])] += 1
            states[game] = moves[move]
    return counts.reshape(_STATES, 4, 2)


@njit(cache=True)
def _evidence(counts: np.ndarray) -> float:
    """The actions' log marginal likelihood under Jeffreys' prior, less the cost of naming each move."""
    total = 0.0
    for state in range(_STATES):
        cooperations, defections = counts[state, :, 0].sum(), counts[state, :, 1].sum()
        if cooperations + defections:
            total += math.lgamma(cooperations + 0.5) + math.lgamma(defections + 0.5) - math.log(math.pi)
            total -= math.lgamma(cooperations + defections + 1) + 3 * math.log(_STATES)
    return total
