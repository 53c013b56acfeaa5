"""A small automaton whose actions may be random, found by simulated annealing over its moves."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from econflow.games.game import Game
from econflow.games.table import Table

_STATES = 16
_TRIES, _SEARCHED_ROUNDS = 20_000, 6000
_FINAL_TRIES = 1500
_TALLIES = 4  # neighbouring games are counted apart, so that none waits for another's sum


class _Record(NamedTuple):
    seen: np.ndarray  # [turn, game]
    actions: np.ndarray
    own: int  # each player's number of actions
    others: int


def anneal_automaton(
    seen: np.ndarray, actions: np.ndarray, last: Table | None, game: Game, rng: np.random.Generator
) -> Table:
    """All is from the opponent's side. The search sees a sample of seen[game, turn], and the choice all."""

    def by_turn(games: np.ndarray, turns: int | None = None) -> _Record:
        sights, played = (np.ascontiguousarray(part[games, :turns].T, np.uint16) for part in (seen, actions))
        return _Record(sights, played, game.own.count, game.other.count)

    sample = by_turn(rng.permutation(len(seen))[: _SEARCHED_ROUNDS // 30], 30)
    start = last.after if last else np.zeros((_STATES, game.sights), np.intp)
    found = _anneal(start, sample, sample.seen.size / rng.uniform(100, 600), _TRIES, rng)
    record = by_turn(np.arange(len(seen)))
    better = max((start, found), key=lambda after: _evidence(_count(after, record), record))
    after = _anneal(better, record, 1.0, _FINAL_TRIES, rng)
    counts = _count(after, record)
    return Table(((counts[:, 1:].T + 0.01) / (counts.sum(axis=1) + 0.01 * game.own.count))[None], after)


@njit(cache=True)
def _anneal(
    after: np.ndarray, record: _Record, heat: float, tries: int, rng: np.random.Generator
) -> np.ndarray:
    counts = _count(after, record)
    score = _evidence(counts, record)
    best, best_score = after, score
    for attempt in range(tries):
        used = np.flatnonzero(counts.sum(axis=1))
        trial, state = after.copy(), used[int(rng.random() * len(used))]
        sight, target = int(rng.random() * after.shape[1]), int(rng.random() * _STATES)
        if not counts[target].any():
            trial[target] = trial[trial[state, sight]]  # a new state starts as a copy of the one it replaces
        kind = rng.random()
        if kind < 0.1:
            trial = np.where(trial == after[state, sight], target, trial)
        elif kind < 0.4 and record.others > 2:  # with many actions, most of them are answered alike
            trial[state] = np.where(trial[state] == after[state, sight], target, trial[state])
        trial[state, sight] = target
        if kind > 0.6:  # many strategies ignore how they are seen themselves
            trial[state, sight % record.others :: record.others] = target
        trial_counts = _count(trial, record)
        trial_score = _evidence(trial_counts, record)
        if trial_score > score + heat * (1 - attempt / tries) ** 2 * math.log(1 - rng.random()):
            after, counts, score = trial, trial_counts, trial_score
            if score > best_score:
                best, best_score = after, score
    return best


@njit(cache=True)
def _count(after: np.ndarray, record: _Record) -> np.ndarray:
    """counts[state, action]"""
    seen, actions, sights = record.seen, record.actions, np.uint64(after.shape[1])
    counts, moves = np.zeros((_TALLIES, _STATES, record.own), np.int32), after.ravel().astype(np.uint8)
    states = np.zeros(seen.shape[1], np.uint8)
    for turn in range(seen.shape[0]):
        for game in range(seen.shape[1]):
            counts[game & (_TALLIES - 1), states[game], actions[turn, game]] += 1
            states[game] = moves[sights * np.uint64(states[game]) + np.uint64(seen[turn, game])]
    return counts.sum(axis=0)


@njit(cache=True)
def _evidence(counts: np.ndarray, record: _Record) -> float:
    """The actions' log marginal likelihood under Jeffreys' prior, less the cost of naming each move."""
    total, prior = 0.0, record.own / 2
    for state in range(_STATES):
        visits = counts[state].sum()
        for action in range(record.own * (visits > 0)):
            total += math.lgamma(counts[state, action] + 0.5) - math.log(math.pi) / 2
        if visits:
            total -= math.lgamma(visits + prior) - math.lgamma(prior)
            total -= (record.own + record.others - 1) * math.log(_STATES)
    return total
