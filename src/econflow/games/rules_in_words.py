"""A few rules that imitate recorded play: the leaves of a small decision tree over public facts."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from econflow.games.simulation import Moves

_MAX_RULES = 5
_MIN_GAIN = 0.005  # in weighted Gini impurity

_Bounds = dict[str, tuple[int | None, int | None]]  # each fact's lowest and highest value


class _Leaf(NamedTuple):
    rows: np.ndarray
    bounds: _Bounds


def rules_in_words(moves: Moves, weights: np.ndarray) -> tuple[list[str], float]:
    """The rules, and the weighted share of the first player's moves that they get right."""
    facts = {name: fact.ravel() for name, fact in _facts(moves).items()}
    weight, defecting = weights.ravel(), (weights * moves.own).ravel()
    leaves = [_Leaf(np.arange(weight.size), {})]
    while len(leaves) < _MAX_RULES:
        splits = [
            (*_best_split(fact[leaf.rows], weight[leaf.rows], defecting[leaf.rows]), place, name)
            for place, leaf in enumerate(leaves)
            for name, fact in facts.items()
        ]
        gain, limit, place, name = max(splits, key=lambda split: round(split[0], 9))
        if gain < _MIN_GAIN:
            break
        rows, bounds = leaves[place]
        (low, high), below = bounds.get(name, (None, None)), facts[name][rows] <= limit
        leaves[place : place + 1] = [
            _Leaf(rows[below], {**bounds, name: (low, limit)}),
            _Leaf(rows[~below], {**bounds, name: (limit + 1, high)}),
        ]
    margins = [2 * defecting[leaf.rows].sum() - weight[leaf.rows].sum() for leaf in leaves]
    agreement = float(1 + np.abs(margins).sum()) / 2
    defects = [leaf.bounds for leaf, margin in zip(leaves, margins, strict=True) if margin > 0]
    if len(defects) in (0, len(leaves)):
        return ["Defect." if defects else "Cooperate."], agreement
    conditions = (
        " and ".join(_between(name, *ends) for name, ends in bounds.items()) for bounds in _joined(defects)
    )
    return [*(f"Defect if {condition}." for condition in conditions), "Otherwise cooperate."], agreement


def _joined(rules: list[_Bounds]) -> list[_Bounds]:
    """Make one rule of any two that differ only in adjacent ranges of one fact."""
    for first, second in permutations(rules, 2):
        differing = [name for name in first | second if first.get(name) != second.get(name)]
        if len(differing) > 1:
            continue
        [name] = differing
        (low, end), (start, high) = first[name], second[name]
        if end is not None and end + 1 == start:
            both = {fact: ends for fact, ends in {**first, name: (low, high)}.items() if ends != (None, None)}
            return _joined([both if rule is first else rule for rule in rules if rule is not second])
    return rules


def _facts(moves: Moves) -> dict[str, np.ndarray]:
    """What is public before each round."""
    own, other = (np.pad(seen[:, :-1], ((0, 0), (1, 0))).astype(int) for seen in moves[2:])
    turn = np.broadcast_to(np.arange(own.shape[1]), own.shape)
    mine, theirs = own.cumsum(axis=1), other.cumsum(axis=1)
    return {
        "my current run of seen Ds": turn - np.maximum.accumulate(turn * (1 - own), axis=1),
        "my current run of seen Cs": turn - np.maximum.accumulate(turn * own, axis=1),
        "their current run of seen Ds": turn - np.maximum.accumulate(turn * (1 - other), axis=1),
        "my count of seen Ds": mine,
        "the lead of my seen Cs over my seen Ds": turn - 2 * mine,
        "the lead of my seen Ds over theirs": mine - theirs,
        "my percentage of seen Ds": 100 * mine // np.maximum(turn, 1),
        "the round": turn + 1,
    }


def _best_split(fact: np.ndarray, weight: np.ndarray, defecting: np.ndarray) -> tuple[float, int]:
    """The fall in impurity from the best test `fact <= limit`, and that limit."""
    total, hits = (np.bincount(fact - fact.min(), part).cumsum() for part in (weight, defecting))
    left = hits**2 / np.maximum(total, 1e-300)
    right = (hits[-1] - hits) ** 2 / np.maximum(total[-1] - total, 1e-300)
    gains = 2 * (left + right - left[-1])
    return float(gains.max()), int(gains.argmax() + fact.min())


def _between(name: str, low: int | None, high: int | None) -> str:
    if low == high or (high == 0 and "lead" not in name):
        return f"{name} is {high}"
    if low is None or high is None:
        return f"{name} is at most {high}" if low is None else f"{name} is at least {low}"
    return f"{name} is from {low} to {high}"
